#include "daemon/stream/live_calibration.h"

#include "daemon/calibration/known_levels.h"
#include "daemon/calibration/profile_update.h"
#include "daemon/sensors/live_profile.h"
#include "daemon/sensors/lookup.h"
#include "daemon/sensors/unit_data.h"
#include "daemon/stream/controller.h"
#include "isp/image/masked_area.h"

namespace ispd {
namespace {

using namespace std::chrono_literals;
using Subject = CalibrationRequest::Subject;

/// The stream's raw frames, as any watcher gets them. AE has the sensor back when this is destroyed.
class StreamingCamera final : public CalibrationCamera {
public:
  StreamingCamera(Controller& controller, Subject subject)
      : controller_(controller), watch_(controller.watch({.views = {View::Raw}})) {
    // Until a camera has given a frame, its stream may be a stand-in.
    waitForFrame();
    setup_ = controller.current();
    needsDay_ = subject != Subject::Dark && stream().format.pixel.model != ColorModel::Mono;
  }
  StreamingCamera(const StreamingCamera&) = delete;
  StreamingCamera& operator=(const StreamingCamera&) = delete;
  ~StreamingCamera() override { controller_.holdExposure(std::nullopt); }

  const Setup& setup() const { return *setup_; }
  const StreamInfo& stream() const override { return setup_->stream; }

private:
  const ExposureSettings& settings() const override { return setup_->exposure; }
  bool isCamera() const override { return setup_->config.source.type != "file"; }
  std::string manualExposure() const override {
    return isCamera() ? "source.exposure_ms and source.gain" : "";
  }
  void requestExposure(const ExposureRequest& request) override { controller_.holdExposure(request); }

  std::optional<FrameView> next() override {
    const FrameView frame = waitForFrame();
    if (*frame.format != stream().format || controller_.wanted()->masks != setup_->masks)
      throw InputError("the camera or its privacy masks changed during the calibration; start it again");
    if (needsDay_ && controller_.status().night)
      throw InputError(
          "the camera is in night mode, where infrared would spoil the colours; give it light and wait "
          "for day, or set day_night.mode to day meanwhile");
    return frame;
  }

  void hideMasks(calibration::Capture& capture) override {
    capture.hide(MaskedArea(setup_->masks, capture.size()));
  }

  FrameView waitForFrame() {
    // Waiting for a compiler, or for a long exposure, is no outage.
    constexpr auto kLongestOutage = 15s;
    for (Clock::time_point deadline = Clock::now() + kLongestOutage; !(snapshot_ = watch_->next(200ms));) {
      if (controller_.isClosed())
        throw Error("ispd is stopping");
      const ServiceStatus status = controller_.status();
      if (status.state != "waiting")
        deadline = Clock::now() + kLongestOutage;
      if (Clock::now() > deadline)
        throw Error("there are no frames to calibrate from: {}", status.activity);
    }
    return snapshot_->views.at(0).value().view();
  }

  Controller& controller_;
  std::shared_ptr<Watch> watch_;
  std::shared_ptr<const Setup> setup_;
  std::shared_ptr<const Snapshot> snapshot_;
  bool needsDay_ = false;
};

/// The configuration's profile, with the service's own laid over it.
ProfileFile wholeProfile(const config::Config& config, const LiveProfile& live) {
  ProfileFile whole = config.sensor ? chosenProfile(*config.sensor) : ProfileFile{};
  takeUnitData(whole, {});
  live.layOver(whole);
  return whole;
}

/// Says what in the chain keeps a result from acting.
void noteObstacles(LiveCalibration& outcome, const Setup& setup) {
  struct Use {
    Subject subject;
    std::string_view stage;
    std::string_view param;
  };
  for (const Use& use : {Use{Subject::Dark, "black_level", "level"},
                         {Subject::Dark, "defects", ""},
                         {Subject::Flat, "lens_shading", ""},
                         {Subject::Chart, "white_balance", "gains"},
                         {Subject::Chart, "color_matrix", "matrix"}}) {
    if (use.subject != outcome.subject)
      continue;
    const auto stage = std::ranges::find(setup.topology.nodes, use.stage, &Topology::Node::type);
    if (stage == setup.topology.nodes.end()) {
      outcome.result.warnings.push_back(fmt::format("the chain runs no {} stage to use this", use.stage));
      continue;
    }
    std::string key = fmt::format("{}.{}", stage->name, use.param);
    if (const SectionState::Value* value = setup.value(key); value && value->param.get() != "auto")
      outcome.overriding.push_back(std::move(key));
  }
}

}  // namespace

LiveCalibration calibrateStream(Controller& controller, const CalibrationRequest& request) {
  StreamingCamera camera(controller, request.subject);
  const Setup& setup = camera.setup();
  const std::string& path = setup.config.liveProfile;
  if (path.empty())
    throw Error("there is no state folder to save in; set HOME or XDG_STATE_HOME");
  if (setup.stream.framing && request.subject != Subject::Chart)
    throw InputError("these frames are cropped or turned; run 'ispd calibrate' on their file");
  SensorProfile known = setup.stream.sensor;
  applyLevels(setup.config, setup.stream.format, known);
  LiveCalibration outcome{request.subject, measureSubject(request, camera, known), path};
  calibration::Calibration& result = outcome.result;

  LiveProfile live = LiveProfile::read(path, setup.stream);
  ProfileFile whole = wholeProfile(setup.config, live);
  addToProfile(whole, result, setup.stream);
  live.take(whole, result.found);
  live.parts.model = setup.stream.sensorName;
  if (result.replacesHotPixels) {
    whole.machine = thisMachine();
    takeUnitData(live.unit.emplace(), whole);
  }
  // A profile that the chain refuses would keep the service from starting again.
  Setup trial = setup;
  trial.stream.sensor = whole.over(setup.stream.sensor, setup.stream.format, setup.stream.framing);
  trial.plan();
  live.write(path, result.replacesHotPixels);
  noteObstacles(outcome, *controller.current());
  return outcome;
}

ModelProfile modelProfileOf(const Setup& setup) {
  const LiveProfile live = LiveProfile::read(setup.config.liveProfile, setup.stream);
  ProfileFile whole = wholeProfile(setup.config, live);
  takeUnitData(whole, {});
  return {profileText(whole), live.unit.has_value(), !live.parts.shading.empty(),
          !live.parts.ctCurve.empty()};
}

}  // namespace ispd
