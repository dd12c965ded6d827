// Defective pixel correction (DPC). Pixels that the profile lists are always replaced, from good neighbours
// of their colour. Any other is replaced on a frame in which it stands out by more than noise and detail
// explain. The stage also removes the sensor's patterns: the profile's column offsets, and the row noise,
// green imbalance and focus pixels that a first pass finds in each frame.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "isp/stages/stage_support.h"

namespace ispd {

namespace kernel {
#include "cl_kernels/defects_params.h"
}

namespace {

constexpr int kHalo = 2;

using Place = std::array<int, 2>;

/// Finds the pixels that stand in for listed ones.
class Donors {
public:
  Donors(const std::vector<Place>& listed, Size frame, int step)
      : listed_(listed.begin(), listed.end()), frame_(frame), step_(step) {}

  bool inFrame(Place place) const {
    return place[0] >= 0 && place[0] < frame_.width && place[1] >= 0 && place[1] < frame_.height;
  }

  /// Two pairs of good pixels of its colour: across and down, or the closer of those twice.
  std::optional<std::array<Place, 4>> of(Place place) const {
    const Pair across = along(place, 0), down = along(place, 1);
    if (std::min(across.reach, down.reach) > kMostSteps)
      return std::nullopt;
    const Pair& first = across.reach <= down.reach ? across : down;
    const Pair& second = down.reach <= across.reach ? down : across;
    return {{first.before, first.after, second.before, second.after}};
  }

private:
  static constexpr int kMostSteps = 16;

  struct Pair {
    Place before;
    Place after;
    int reach;
  };

  /// The nearest good pixel one way, and the steps to it: more than kMostSteps if there is none.
  std::pair<Place, int> nearest(Place place, size_t axis, int sign) const {
    for (int steps = 1; steps <= kMostSteps; ++steps) {
      place[axis] += sign * step_;
      if (inFrame(place) && !listed_.contains(place))
        return {place, steps};
    }
    return {place, kMostSteps + 1};
  }

  Pair along(Place place, size_t axis) const {
    const auto [before, back] = nearest(place, axis, -1);
    const auto [after, on] = nearest(place, axis, 1);
    if (std::max(back, on) <= kMostSteps)
      return {before, after, std::max(back, on)};
    return back < on ? Pair{before, before, back} : Pair{after, after, on};
  }

  std::set<Place> listed_;
  Size frame_;
  int step_;
};

/// For each row from -kHalo on, how many repairs lie above it, and then their count. Then the repairs: a
/// place, and those of its four donors. Empty if there are none.
std::vector<float> repairTable(const std::vector<Place>& listed, Size frame, int step) {
  const Donors donors(listed, frame, step);
  std::map<std::pair<int, int>, std::array<Place, 4>> byRow;
  for (const Place& place : listed) {
    const auto found = donors.inFrame(place) ? donors.of(place) : std::nullopt;
    if (!found)
      continue;
    // The halo around the frame holds mirror images.
    for (const int y : {place[1], -place[1], 2 * (frame.height - 1) - place[1]}) {
      for (const int x : {place[0], -place[0], 2 * (frame.width - 1) - place[0]}) {
        if (x >= -kHalo && x < frame.width + kHalo && y >= -kHalo && y < frame.height + kHalo)
          byRow[{y, x}] = *found;
      }
    }
  }
  if (byRow.empty())
    return {};

  const int starts = frame.height + 2 * kHalo + 1;
  std::vector<float> table(starts);
  for (const auto& [place, from] : byRow) {
    const auto [y, x] = place;
    ++table[y + kHalo + 1];
    for (const Place& entry : {Place{x, y}, from[0], from[1], from[2], from[3]})
      table.insert(table.end(), entry.begin(), entry.end());
  }
  std::partial_sum(table.begin(), table.begin() + starts, table.begin());
  return table;
}

class Defects final : public Stage {
public:
  Params params() override {
    return {
        {"strength",
         &strength_,
         {0, 4},
         "How readily a pixel that stands out is replaced. More catches defects in texture, and costs "
         "glints. At 0 only those in the sensor's profile are."},
        {"row_noise", &rowNoise_, "Removes the offsets that whole rows take on, anew in each frame."},
        {"green_imbalance", &greenImbalance_, "Evens out the greens of red's and blue's rows (Gr and Gb)."}};
  }

  void plan(Planner& planner) override {
    requireSensorPixels(planner);
    planner.useStatistics();
    count_ = 1.0f / (1 << planner.input().pixel.bits);
    Picture& picture = planner.picture();
    const bool mosaic = picture.model == ColorModel::Bayer;
    const Defines defines{{"MOSAIC", mosaic}, {"GREEN_FIRST", mosaic && colorAt(picture.order, 0, 0) == 1}};
    planColumnOffsets(planner);
    Pass pass{.kernel = "defects",
              .defines = defines,
              .work = {.halo = kHalo, .layers = 1},
              .reads = planPatterns(planner, defines),
              .params = KernelValue::live(kernel_),
              .fusesLoad = true};
    std::vector<Place> hotPixels;
    for (const auto [column, row] : planner.sensor().hotPixels) {
      const auto [x, y] = picture.mapping.fromSensor({column + 0.5f, row + 0.5f});
      hotPixels.push_back({static_cast<int>(std::floor(x)), static_cast<int>(std::floor(y))});
    }
    repairs_.values = repairTable(hotPixels, picture.size(), mosaic ? 2 : 1);
    if (!repairs_.values.empty()) {
      Plane listed = Plane::floats({static_cast<int>(repairs_.values.size()), 1}, 1);
      listed.buffer = planner.addTable(repairs_);
      pass.reads.push_back({"listed", listed});
    }
    planner.filter(picture.image.main, std::move(pass));
  }

  void prepare(FrameState& frame) override {
    // Row noise stays under a sample's noise at this level. Stronger stripes are the scene's.
    constexpr float kShadows = 0.1f;
    // The frames in each row's running mean.
    constexpr int64_t kMemory = 8;
    // A count of zero lies the whole black level down, and planes end at -0.125.
    constexpr float kBlankDepth = 0.8f;
    constexpr float kDeepestBlank = 0.12f;
    SensorNoise noise = frame.noise.ofSamples();
    noise.read = std::max(noise.read, count_ * count_ / 4);
    const auto earlier = static_cast<float>(std::min(frame.framesBefore, kMemory));
    kernel_ = {.shot = noise.shot,
               .read = noise.read,
               .blank = -std::min(kBlankDepth * frame.black / (frame.white - frame.black), kDeepestBlank),
               .caution = 1 / std::max(strength_, 1e-6f),
               .most_row = noise.variance(kShadows),
               .kept_step = earlier / (earlier + 1),
               .usual_spread = 1 / std::max(earlier, 1.0f),
               .row_noise = rowNoise_,
               .green_imbalance = greenImbalance_,
               .focus_pixels = strength_ > 0,
               .lattice_turn = frame.framesBefore < kMemory
                                   ? -1
                                   : static_cast<int>(frame.framesBefore % kernel::LATTICE_TURNS)};

    // Only a camera says what its gain was.
    const std::optional<float> measuredAt = frame.sensor->columnOffsets.gain;
    const float gain =
        measuredAt && frame.metadata.exposureMs > 0 ? frame.metadata.analogueGain / *measuredAt : 1;
    columnKernel_.scale = gain / (frame.white - frame.black);
  }

private:
  void planColumnOffsets(Planner& planner) {
    const ColumnOffsets& offsets = planner.sensor().columnOffsets;
    if (offsets.levels.empty())
      return;
    const Picture& picture = planner.picture();
    const size_t axis = picture.mapping.sensorAxis(offsets.transposed ? 1 : 0);
    columns_.values.resize(axis == 0 ? picture.size().width : picture.size().height);
    for (size_t i = 0; i < columns_.values.size(); ++i) {
      const auto column =
          static_cast<size_t>(picture.mapping.first[axis] + picture.mapping.step[axis] * (i + 0.5f));
      columns_.values[i] = column < offsets.levels.size() ? offsets.levels[column] : 0;
    }
    columnKernel_ = {.last = static_cast<int>(columns_.values.size()) - 1, .transposed = axis == 1};
    const Planner::Naming naming(planner, "columns");
    planner.addFunction({"column_offsets", "column_offsets", "ColumnOffsetsParams",
                         KernelValue::live(columnKernel_), planner.addTable(columns_)});
  }

  /// Adds the pass that measures the patterns, and returns what it writes.
  std::vector<NamedPlane> planPatterns(Planner& planner, const Defines& defines) {
    const Plane& samples = planner.picture().image.main;
    const int pairs = divideUp(samples.size().height, 2);
    constexpr int kFloats = sizeof(kernel::RowMeasurement) / sizeof(float);
    const Plane rows = planner.allocate(Plane::floats({2 * pairs * kFloats, 1}, 1));
    std::vector<NamedPlane> results{{"rows", rows}, {"totals", planner.addMeasurement(totals_)}};
    const Planner::Naming naming(planner, "patterns");
    planner.addPass({.kernel = "find_patterns",
                     .defines = defines,
                     .work = {.items = {pairs, 1}, .groupForEachItem = true, .hasLanes = true},
                     .src = {samples},
                     .reads = {{"earlier_rows", rows.aged(1)}},
                     .writes = results,
                     .params = KernelValue::live(kernel_),
                     .fusesLoad = true});
    return results;
  }

  float strength_ = 1;
  bool rowNoise_ = true;
  bool greenImbalance_ = true;

  float count_ = 0;
  Table repairs_;
  Table columns_;
  Measurement totals_{.bytes = sizeof(kernel::PatternTotals)};
  kernel::DefectsParams kernel_{};
  kernel::ColumnOffsetsParams columnKernel_{};
};

}  // namespace

std::unique_ptr<Stage> makeDefects() {
  return std::make_unique<Defects>();
}

}  // namespace ispd
