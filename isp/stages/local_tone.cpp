// Local tone mapping (LTM, or digital WDR) on a bilateral grid, after Chen, Paris and Durand. A pixel's gain
// comes from the mean of the pixels near it that are about as bright. So texture keeps its contrast, and a
// window does not darken the wall beside it, which is what a halo is. One gain serves all three channels of
// linear light, so hues stay. The WDR algorithm decides how much gain there is.

#include <algorithm>

#include "isp/control/wdr.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace kernel {
#include "cl_kernels/local_tone_params.h"
}
namespace {

constexpr int kCellsAcross = 30;

class LocalTone final : public Stage {
public:
  Params params() override {
    return {
        {"strength",
         &strength_,
         {0, 2},
         "How far shadows are opened, and highlights kept, in a scene that needs it. 0 turns it off, and so "
         "do a fixed `tone.gain` and any `tone.curve` but `camera`."}};
  }

  void plan(Planner& planner) override {
    planner.requireDemosaiced();
    planner.requireSceneReferred();
    planner.useStatistics();
    planner.convertToRoot();
    Picture& picture = planner.picture();
    // Without black_level there is no telling a shadow from the pedestal.
    planned_ = picture.color.transfer == ColorState::Transfer::Root;
    if (!planned_)
      return;
    planner.convertToYuv();

    const Size size = picture.size();
    const auto nodes = [&](int side) {
      return 1 + std::max(kCellsAcross * side / std::max(size.width, size.height), 2);
    };
    const Size grid{nodes(size.width), nodes(size.height)};
    grid_ = {grid.width, grid.height};
    const bool mono = picture.model == ColorModel::Mono;
    lookup_ = {grid.width,
               grid.height,
               {(grid.width - 1.0f) / size.width, (grid.height - 1.0f) / size.height},
               1,
               {mono ? 1 : 0.299f, mono ? 0 : 0.587f, mono ? 0 : 0.114f}};

    const Plane luma = picture.halvedLuma ? picture.halvedLuma : picture.image.main;
    Plane gains = planner.addPlane({4 * grid.width * kernel::TONE_BINS, grid.height}, 2);
    gains.at.setEncoding(4096, 0);
    planner.addPass({.kernel = "tone_grid",
                     .work = {.items = grid, .groupForEachItem = true, .hasLanes = true},
                     .src = {luma},
                     .dst = {gains},
                     .params = KernelValue::live(grid_)});

    planner.convertToLinear();
    planner.clipHighlights();
    planner.addFunction(
        {"local_tone", "local_tone", "LocalToneParams", KernelValue::live(lookup_), -1, gains});
  }

  void configure(ChainSettings& settings) const override {
    if (planned_)
      settings.localToneStrength = strength_;
  }

  void prepare(FrameState& frame) override {
    // A step of this many stops is wholly an edge, and one of half as many is mostly texture.
    constexpr float kEdgeStops = 5.5f;
    const float gainStops = std::log2(frame.digitalGain);
    grid_.lift = frame.lift;
    // The bins reach as far down as there is any gain to give.
    grid_.bin_stops =
        std::max((gainStops + kPivotStops + frame.mostOpening + 4) / int{kernel::TONE_BINS}, 0.8f);
    grid_.pivot = gainStops + kPivotStops;
    grid_.compression = frame.compression;
    grid_.most = frame.mostOpening;
    grid_.falloff = 1 / (kEdgeStops * kEdgeStops);
    lookup_.bins_per_stop = 1 / grid_.bin_stops;
  }

private:
  float strength_ = 1;

  bool planned_ = false;
  kernel::ToneGridParams grid_{};
  kernel::LocalToneParams lookup_{};
};

}  // namespace

std::unique_ptr<Stage> makeLocalTone() {
  return std::make_unique<LocalTone>();
}

}  // namespace ispd
