#pragma once

#include <functional>
#include <string>

#include "daemon/base/stream_info.h"
#include "isp/calibration/capture.h"

namespace ispd {

/// Where a calibration takes its frames from: a file, a camera of its own, or the running service's.
class CalibrationCamera {
public:
  /// The level of the subject's brightest part, where white is 1.
  using Meter = std::function<float(const calibration::Capture&)>;

  virtual ~CalibrationCamera() = default;

  virtual const StreamInfo& stream() const = 0;
  /// Whether the exposure is ispd's to choose.
  bool setsExposure() const { return stream().exposure && settings().mode == ExposureSettings::Mode::Auto; }

  /// Waits for the camera's own AE to converge. If ispd does not set the exposure, the next two do only that.
  void letSettle();
  /// A long exposure at a high gain, which brings out hot pixels and lifts read noise above rounding.
  void exposeForDarkness();
  void exposeFor(const Meter& meter);

  /// Changes the exposure by a factor, and waits until that acts.
  void scaleExposure(float factor);

  /// Averages this many frames, or as many as a file has.
  calibration::Capture capture(uint64_t frames);
  /// What to set, for a message about a bad exposure.
  std::string exposureAdvice() const;

protected:
  virtual const ExposureSettings& settings() const = 0;
  /// Whether there is a sensor behind it that may run its own AE.
  virtual bool isCamera() const = 0;
  /// How the user sets the exposure by hand, as in "with ...". Empty for a file.
  virtual std::string manualExposure() const = 0;
  virtual void requestExposure(const ExposureRequest& request) = 0;
  /// Valid until the next call. Nothing at the end of a file.
  virtual std::optional<FrameView> next() = 0;
  /// Marks what privacy masks have blanked in the frames that were just taken.
  virtual void hideMasks(calibration::Capture& /*capture*/) {}

private:
  void skip(int frames);

  float total_ = 10;  ///< In milliseconds times gain.
  FrameMetadata last_;
};

}  // namespace ispd
