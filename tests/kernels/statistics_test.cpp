#include "tests/reference/statistics.h"

#include <cmath>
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

void expectTotals(const StatisticsTotals& totals, const reference::Statistics& model) {
  for (size_t i = 0; i < model.zones.size(); ++i) {
    const reference::Statistics::Zone& zone = model.zones[i];
    ASSERT_EQ(totals.zones[i].cells, zone.cells) << "zone " << i;
    ASSERT_EQ(totals.zones[i].clippedCells, zone.clippedCells) << "zone " << i;
    for (size_t c = 0; c < 3; ++c)
      ASSERT_NEAR(totals.zones[i].sums[c] / StatisticsTotals::kLevelUnit, zone.sums[c], 1e-4) << "zone " << i;
  }
  EXPECT_LE(misplaced(totals.histogram, model.histogram), 0.001);
  EXPECT_LE(misplaced(totals.darkest, model.darkest), 0.001);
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
    std::vector<StatisticsTotals> seen;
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
