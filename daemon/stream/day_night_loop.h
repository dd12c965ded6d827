#pragma once

#include <optional>
#include <string>

#include "daemon/base/retry.h"
#include "daemon/settings/day_night_section.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// Takes the light of a service's frames to a DayNightSwitch, and its decision to the filter and the lamp.
/// The picture goes on without them if their lines fail, and they are tried again.
class DayNightLoop {
public:
  DayNightLoop(const DayNightSection& section, NightHardware::LineRequester requestLine);

  bool isNight() const { return switch_.isNight(); }
  bool isAutomatic() const { return switch_.isAutomatic(); }
  bool looksLikeNight() const { return switch_.looksLikeNight(); }
  /// Why the filter and the lamp do not follow; empty if they do.
  const std::string& problem() const { return retry_.problem(); }

  void configure(const DayNightSettings& settings) { switch_.configure(settings); }
  /// Before each frame is taken. The filter stays in until the pipeline is `ready` with night's settings, and
  /// AE has made room for the lamp. Returns whether it is out.
  bool drive(bool ready);
  /// For CameraSettings.
  std::optional<float> lightStep() const;
  void observe(const AmbientLight& light, const FrameMetadata& frame);
  /// The camera is off, and so is the lamp until the next drive().
  void pause();

private:
  void setHardware(NightHardware::State state);

  NightWiring wiring_;
  NightHardware::LineRequester requestLine_;
  DayNightSwitch switch_;
  std::optional<NightHardware> hardware_;
  Retry retry_{"IR-cut filter and lamp"};
  bool drivenToNight_ = false;
  bool streaming_ = false;
  int framesMakingRoom_ = 0;
  int framesUntilSteady_ = 0;  ///< After the filter and the lamp were switched.
};

/// The light in a frame that a clip is about to start with, so that a start in the dark shows no day. The
/// pipeline must hold no frames. It is left ready for a new clip, with this frame in its input.
AmbientLight rehearse(Pipeline& pipeline, std::span<const uint8_t> frame, const FrameMetadata& metadata);

}  // namespace ispd
