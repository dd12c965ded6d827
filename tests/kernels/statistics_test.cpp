#include "tests/reference/statistics.h"

#include <cmath>
#include <cstring>
#include <random>

#include "isp/control/noise_estimate.h"
#include "tests/kernels/harness.h"

namespace ispd::test {
namespace {

/// The share of the counts that lie in another bin.
template <typename Actual, typename Model>
double misplaced(const Actual& actual, const Model& model) {
  double difference = 0;
  double total = 0;
  for (size_t bin = 0; bin < model.size(); ++bin) {
    difference += std::abs(static_cast<double>(actual[bin]) - model[bin]);
    total += model[bin];
  }
  return difference / std::max(2 * total, 1.0);
}

template <typename Bins>
std::vector<unsigned> cellsOf(const Bins& bins) {
  std::vector<unsigned> cells;
  for (const auto& bin : bins)
    cells.push_back(bin.cells);
  return cells;
}

void expectTotals(const kernel::StatisticsTotals& totals, const reference::Statistics& model) {
  for (size_t i = 0; i < model.zones.size(); ++i) {
    const reference::Statistics::Zone& zone = model.zones[i];
    ASSERT_EQ(totals.zones[i].cells, zone.cells) << "zone " << i;
    ASSERT_EQ(totals.zones[i].clipped_cells, zone.clippedCells) << "zone " << i;
    for (size_t c = 0; c < 3; ++c)
      ASSERT_NEAR(totals.zones[i].sums[c] / double{kernel::LEVEL_UNIT}, zone.sums[c], 1e-4) << "zone " << i;
  }
  EXPECT_LE(misplaced(totals.histogram, model.histogram), 0.001);
  EXPECT_LE(misplaced(cellsOf(totals.darkest), model.darkest), 0.001);
  EXPECT_LE(misplaced(cellsOf(totals.brightest), model.brightest), 0.001);
  for (size_t c = 0; c < 3; ++c) {
    double sum = 0;
    for (const kernel::DarkBin& bin : totals.darkest)
      sum += bin.sums[c] / double{kernel::BIN_LEVEL_UNIT};
    EXPECT_NEAR(sum, model.darkSums[c], 0.002 * model.darkSums[c]);
  }
}

/// A ramp from dark to bright, with noise of the given variance.
Planes noisyRamp(Size size, SensorNoise noise) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  return {Raster::of(size.width, size.height, 1, [&](int x, int, int) {
    const float level = 0.1f + 0.6f * x / size.width;
    return level + std::sqrt(noise.variance(level)) * normal(random);
  })};
}

KERNEL_SUITE(Measuring, Target::Cpu, Target::Gpu, Target::GpuAligned);

TEST_P(Measuring, AgreesOnTheFirstFrameAndThenOnTheOneThreeBack) {
  for (const Size size : awkwardSizes()) {
    std::vector<kernel::StatisticsTotals> seen;
    const Job job{.input = formatOf("SGRBG10P", size),
                  .stages = {"black_level level=20", "demosaic"},
                  .output = "RGB24",
                  .after = [&](FrameState& frame) {
                    seen.resize(frame.framesBefore + 1);
                    seen.back() = frame.statistics->totals;
                  }};
    std::vector<Planes> clip = sceneClip(job.input, 6);
    // One frame is dark enough to count among the darkest.
    for (double& sample : clip[1].main.samples)
      sample = std::round(sample * 100) / 1023;
    run(job, clip);
    ASSERT_EQ(seen.size(), clip.size());
    for (int i = 0; i < 6; ++i) {
      SCOPED_TRACE(fmt::format("frame {} at {}", i, toString(size)));
      expectTotals(seen[i], reference::measure(clip[std::max(i - 3, 0)].main, "GRBG", 20 / 1023.0));
    }
  }
}

TEST_P(Measuring, FindsTheCountsOfASensorThatFillsWordsFromTheTop) {
  for (const int step : {1, 16, 64}) {
    Planes frame = noisyRamp({96, 64}, {.read = 1e-6f});
    // An offset changes nothing, and nor does a white that is no multiple of the step.
    for (double& sample : frame.main.samples)
      sample = sample > 0.6 ? 1 : (std::round(sample * 65535 / step) * step + 3) / 65535;
    int found = 0;
    run({.input = formatOf("SGRBG16", {96, 64}),
         .stages = {"black_level level=20", "demosaic"},
         .output = "RGB24",
         .after = [&](FrameState& state) { found = state.statistics->codesPerCount(); }},
        frame);
    EXPECT_EQ(found, step);
  }
}

KERNEL_SUITE(Measurements, Target::Cpu);

TEST_P(Measurements, SeesOnlyWhatTheCropKeepsAndClipsAtTheTrueWhite) {
  ispd::Statistics seen;
  const Raster frame = Raster::of(64, 64, 1, [](int x, int y, int) {
    return y < 16 ? 0.0 : x < 32 ? 0.25 : 0.5;
  });
  run({.input = formatOf("SGRBG10P", {64, 64}),
       .stages = {"black_level level=0 white=512", "crop y=16", "demosaic"},
       .output = "RGB24",
       .after = [&](FrameState& state) { seen = *state.statistics; }},
      Planes{frame});
  EXPECT_EQ(seen.window, (std::array{0.0f, 0.25f, 1.0f, 0.75f}));
  EXPECT_NEAR(seen.percentile(0.01f), 0.25, 0.01);
  // The left half of 8x6 cells.
  EXPECT_EQ(seen.cells(), 24);
}

/// Measures the picture where it stands in the chain, and notes the level of the first cell.
class Gauge final : public Stage {
public:
  Gauge(int delay, std::vector<int>& levels)
      : measurement_{sizeof(kernel::StatisticsTotals), delay}, levels_(levels) {}

  Params params() override { return {}; }
  void plan(Planner& planner) override {
    planner.addPass(
        {.kernel = "statistics",
         .defines = {{"MOSAIC", 0}, {"RED_X", 0}, {"RED_Y", 0}, {"WHOLE_QUADS", 1}},
         .work = {.items = {1, 1}},
         .src = {planner.picture().image.main},
         .writes = {{"totals", planner.addMeasurement(measurement_)}},
         .params = KernelValue::fixed(kernel::StatisticsParams{.size = {8, 8}, .cells = {1, 1}, .clip = 1})});
  }
  void prepare(FrameState& /*frame*/) override {
    kernel::Zone zone{};
    if (!measurement_.values.empty())
      std::memcpy(&zone, measurement_.values.data(), sizeof zone);
    levels_.push_back(static_cast<int>(std::lround(255 * zoneMean(zone, 0)[1])));
  }

private:
  Measurement measurement_;
  std::vector<int>& levels_;
};

TEST_P(Measurements, AStageMeasuresAtItsTapWithTheDelayThatItStates) {
  const FrameFormat format = formatOf("GREY", {8, 8});
  for (const auto& [delay, expected] :
       {std::pair{1, std::vector{0, 20, 40, 60, 80}}, {3, {0, 0, 0, 20, 40}}}) {
    std::vector<int> levels;
    Chain chain = chainOf({"tone gain=2"});
    chain.push_back({"gauge", std::make_unique<Gauge>(delay, levels)});
    Plan plan(format, {}, std::move(chain));
    plan.addOutput({format});
    Pipeline pipeline(testDevice(), std::move(plan));
    runClip(pipeline, {Bytes(64, 10), Bytes(64, 20), Bytes(64, 30), Bytes(64, 40), Bytes(64, 50)});
    EXPECT_EQ(levels, expected);
  }
}

KERNEL_SUITE(NoiseEstimate, Target::Cpu, Target::Gpu);

TEST_P(NoiseEstimate, FindsWhiteAndShotNoise) {
  constexpr Size kSize{515, 384};
  const SensorNoise white{.read = 4e-4f};
  const SensorNoise shot{.shot = 1e-3f, .read = 1e-5f};
  for (const bool raw : {false, true}) {
    const SensorNoise truth = raw ? shot : white;
    SensorNoise found;
    run({.input = formatOf(raw ? "SGRBG10P" : "GREY", kSize),
         .stages = raw ? Stages{"black_level level=0", "demosaic"} : Stages{},
         .output = raw ? "RGB24" : "Y16",
         .after = [&](FrameState& frame) { found = estimateNoise(*frame.statistics, raw); }},
        noisyRamp(kSize, truth));
    for (const float level : {0.15f, 0.6f})
      EXPECT_NEAR(std::sqrt(found.variance(level) / truth.variance(level)), 1, 0.1) << "raw " << raw;
  }
}

}  // namespace
}  // namespace ispd::test
