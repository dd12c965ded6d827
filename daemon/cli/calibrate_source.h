#pragma once

#include "daemon/calibration/camera.h"
#include "daemon/config/config.h"
#include "daemon/devices/gpio/night_hardware.h"
#include "daemon/stream/feed.h"

namespace ispd::cli {

/// The configuration's file or camera, opened for a calibration alone.
class CalibrationSource final : public CalibrationCamera {
public:
  explicit CalibrationSource(const config::Config& config);

  const StreamInfo& stream() const override { return stream_; }
  /// Blanks their area in all later frames. Throws InputError if they do not suit the stream.
  void applyMasks(const config::Section& privacy);

private:
  CalibrationSource(const config::Config& config, std::unique_ptr<Source> source);

  const ExposureSettings& settings() const override { return exposure_; }
  bool isCamera() const override { return source_->isCamera(); }
  std::string manualExposure() const override {
    return live_ ? "--set source.exposure_ms=MS and --set source.gain=GAIN" : "";
  }
  void requestExposure(const ExposureRequest& request) override { source_->requestExposure(request); }
  std::optional<FrameView> next() override;
  void hideMasks(calibration::Capture& capture) override { capture.hide(masked_); }

  ExposureSettings exposure_;
  /// Keeps the feed's AE off, since it would meter the whole scene and not the subject.
  ExposureSettings manual_{.mode = ExposureSettings::Mode::Manual};
  bool live_;
  Source* source_;  ///< The feed owns it.
  StreamInfo stream_;
  Feed feed_;
  std::optional<NightHardware> nightHardware_;
  MaskedArea masked_;
  std::vector<uint8_t> frame_;
};

}  // namespace ispd::cli
