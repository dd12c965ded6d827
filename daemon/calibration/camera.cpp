#include "daemon/calibration/camera.h"

#include <algorithm>
#include <cmath>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd {

void CalibrationCamera::exposeForDarkness() {
  constexpr float kGain = 8;
  const std::optional<ExposureLimits>& limits = stream().exposure;
  if (!limits || !setsExposure())
    return letSettle();
  total_ = std::min(limits->longestMs, settings().maxShutterMs.value_or(limits->longestMs));
  scaleExposure(kGain);
}

void CalibrationCamera::exposeFor(const Meter& meter) {
  constexpr float kTarget = 0.7f;
  constexpr int kMostSteps = 8;
  if (!setsExposure())
    return letSettle();
  float factor = 1;
  for (int step = 0; step < kMostSteps; ++step) {
    scaleExposure(factor);
    const float level = meter(capture(1));
    log::debug("{:.3g} ms at gain {:.3g} gives {:.0f}% of full scale", last_.exposureMs, last_.analogueGain,
               100 * level);
    if (std::abs(level - kTarget) < 0.1f)
      return;
    // A clipped frame does not say how far over it is.
    factor = level > 0.95f ? 0.2f : kTarget / std::max(level, 0.03f);
  }
}

void CalibrationCamera::scaleExposure(float factor) {
  // Longer than any sensor's delay.
  constexpr int kDelayFrames = 8;
  if (const std::optional<ExposureLimits>& limits = stream().exposure) {
    const ExposureRequest request = splitExposure(total_ * factor, *limits, settings());
    total_ = request.total();
    requestExposure(request);
  }
  skip(kDelayFrames);
}

calibration::Capture CalibrationCamera::capture(uint64_t frames) {
  std::optional<FrameView> frame = next();
  if (!frame)
    throw InputError("the input holds no frames");
  last_ = frame->metadata;
  calibration::Capture capture(*frame);
  for (uint64_t taken = 1; taken < frames && (frame = next()); ++taken)
    capture.add(*frame);
  hideMasks(capture);
  return capture;
}

std::string CalibrationCamera::exposureAdvice() const {
  const std::string manual = manualExposure();
  if (manual.empty())
    return "";
  const std::string taken =
      last_.exposureMs > 0 ? fmt::format("{:.3g} ms at gain {:.3g}", last_.exposureMs, last_.analogueGain)
                           : "";
  if (setsExposure())
    return fmt::format(" by changing the light, since the camera went as far as {}",
                       taken.empty() ? "it can" : taken);
  return fmt::format(" with {}, or by changing the light{}", manual,
                     taken.empty() ? "" : "; this was " + taken);
}

void CalibrationCamera::skip(int frames) {
  for (int i = 0; i < frames; ++i)
    next();
}

void CalibrationCamera::letSettle() {
  // Time for libcamera's or the sensor's own AE to converge.
  constexpr int kSettlingFrames = 30;
  skip(isCamera() ? kSettlingFrames : 0);
}

}  // namespace ispd
