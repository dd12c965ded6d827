// Autofocus (AF) by contrast. A search moves the lens, lets it come to rest, measures, and goes on until it
// has found the peak. Continuous AF then leaves the lens alone until the view has changed and is steady
// again. No search starts by itself unless the region has detail that stands out of the noise, so the lens
// stays where it is in the dark and before a blank wall.

#include <algorithm>
#include <cmath>
#include <memory>

#include "isp/control/algorithm.h"
#include "isp/control/focus_search.h"

namespace ispd {
namespace {

bool hasDetail(const Sharpness& view) {
  // Lens shading on a blank wall stays under this.
  constexpr float kLeastContrast = 2e-4f;
  return view.coarse > std::max(kLeastContrast, 6 * view.coarseError);
}

/// Whether the contrast, or the layout of light and dark, differs by more than noise and `tolerance`.
bool viewsDiffer(const Sharpness& a, const Sharpness& b, float tolerance) {
  float moved = 0;
  for (size_t i = 0; i < a.layout.size(); ++i)
    moved += std::abs(a.layout[i] - b.layout[i]) / a.layout.size();
  return moved > 0.7f * tolerance ||
         std::abs(a.contrast - b.contrast) >
             tolerance * std::max(a.contrast, b.contrast) + 4 * std::hypot(a.error, b.error);
}

/// Blur takes the fine detail first. Other light, such as a car's, changes the coarse detail with it.
bool looksSofter(const Sharpness& view, const Sharpness& settled) {
  return view.contrast * settled.coarse < 0.9f * settled.contrast * view.coarse;
}

bool exposureJumps(const FrameMetadata& frame, const SensorRequest& request) {
  return request.exposure && frame.exposureMs > 0 &&
         std::abs(std::log2(request.exposure->total() / frame.exposure())) > 1;
}

class Af final : public Algorithm {
public:
  void prepare(const ControlContext& /*context*/, FrameControls& /*frame*/) override {}

  void process(const ControlContext& context, const FrameControls& frame, SensorRequest& request) override {
    const CameraSettings& camera = context.camera;
    // The next frame has been exposed already, and the one after it sees the lens move and ring.
    constexpr float kSettlingMs = 15;
    const int delay = 2 + static_cast<int>(std::ceil(kSettlingMs / camera.frameMs));
    // Frames that were clipped, or much noisier, cannot be compared with those to come.
    const bool jumps = exposureJumps(frame.metadata, request);
    if (jumps)
      framesUntilRest_ = delay + 1;
    if (!camera.lens || camera.lens->state != State::Searching)
      search_.reset();
    else if (jumps && search_)
      search_ = FocusSearch(search_->start());
    if (!camera.lens || !context.statistics->sharpness || --framesUntilRest_ > 0)
      return;
    framesUntilRest_ = 0;
    const Sharpness& view = *context.statistics->sharpness;
    FocusStatus lens = *camera.lens;
    if (lens.state == State::Waiting ? hasDetail(view) : wantsNewSearch(camera, view))
      lens.state = State::Searching;
    if (lens.state != State::Searching)
      return;
    request.lens = advance(lens, view);
    framesUntilRest_ = delay;
  }

private:
  using State = FocusStatus::State;

  static constexpr float kUsualTolerance = 0.25f;

  FocusStatus advance(const FocusStatus& lens, const Sharpness& view) {
    if (!search_) {
      search_.emplace(lens.position);
      settledView_.reset();
    } else if (!search_->hasSamples() && !hasDetail(view)) {
      // The light has gone in the middle of the search.
      return {State::Waiting, search_->start()};
    }
    using enum FocusSearch::Step::Kind;
    const auto [kind, position] = search_->add(lens.position, hasDetail(view) ? view : Sharpness{});
    if (kind == Try)
      return {State::Searching, position};
    // Things that come and go at one distance would otherwise start one needless search after another.
    const bool needless = std::abs(position - search_->start()) < 0.015f;
    tolerance_ = needless ? std::min(tolerance_ + 0.1f, 0.55f) : kUsualTolerance;
    search_.reset();
    return {kind == Found ? State::Focused : State::Failed, position};
  }

  bool wantsNewSearch(const CameraSettings& camera, const Sharpness& view) {
    if (camera.focus.mode != FocusSettings::Mode::Continuous || camera.lens->state == State::Searching)
      return false;
    // As dusk falls, noise takes the fine detail with no help from the lens.
    if (!settledView_ ||
        (view.error > 1.3f * settledView_->error && !viewsDiffer(view, *settledView_, tolerance_)))
      settledView_ = view;
    if (!hasDetail(view) || !viewsDiffer(view, *settledView_, tolerance_) ||
        viewsDiffer(view, newView_, kUsualTolerance / 2)) {
      newView_ = view;
      steadyMs_ = 0;
    }
    steadyMs_ += camera.frameMs;
    // A view that is no softer is probably still in focus, so it must last longer than a passing car.
    const bool urgent = camera.lens->state == State::Failed || looksSofter(view, *settledView_);
    return steadyMs_ > std::max(urgent ? 400.0f : 3000.0f, 2 * camera.frameMs);
  }

  std::optional<FocusSearch> search_;
  int framesUntilRest_ = 0;

  std::optional<Sharpness> settledView_;  ///< What the last search ended with.
  float tolerance_ = kUsualTolerance;
  Sharpness newView_;
  float steadyMs_ = 0;
};

}  // namespace

std::unique_ptr<Algorithm> makeAf() {
  return std::make_unique<Af>();
}

}  // namespace ispd
