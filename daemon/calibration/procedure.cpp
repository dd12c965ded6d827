#include "daemon/calibration/procedure.h"

#include <fmt/ranges.h>

#include "isp/base/log.h"

namespace ispd {
namespace {

using namespace calibration;

class Procedure {
public:
  Procedure(const CalibrationRequest& request, CalibrationCamera& camera, const SensorProfile& known)
      : request_(request), camera_(camera), known_(known) {}

  Calibration dark() {
    camera_.exposeForDarkness();
    Capture capture = take();
    capture.hideBlanked();
    return calibrateDark(capture, known_);
  }

  Calibration flat() {
    camera_.exposeFor([&](const Capture& capture) { return flatHighlight(capture, known_); });
    Capture capture = take();
    capture.hideBlanked();
    return calibrateFlat(capture, known_, request_.kelvin);
  }

  Calibration chartAt(const ChartCorners& corners) try {
    exposeForChart(corners);
    return calibrateChart(take(), known_, corners, request_.kelvin);
  } catch (const BadCorners& error) {
    throw InputError("{}; give the centres of dark skin, bluish green, black and white, in that order",
                     error.what());
  }

  Calibration chartAnywhere() try {
    if (camera_.setsExposure())
      exposeForChart(searchExposures());
    else
      camera_.letSettle();
    // It is looked for in the very frames that are measured, since a hand may be holding it.
    const Capture capture = take();
    const ChartCorners corners = required(findChart(capture, known_));
    Calibration result = calibrateChart(capture, known_, corners, request_.kelvin);
    std::vector<std::string> places;
    for (const auto& [x, y] : corners)
      places.push_back(fmt::format("{:.6g},{:.6g}", x, y));
    result.findings.insert(result.findings.begin(),
                           fmt::format("chart found at: {}", fmt::join(places, ",")));
    return result;
  } catch (const BadCorners& error) {
    throw InputError("a chart was found, but {}; keep it still, flat, uncovered and free of glare",
                     error.what());
  }

private:
  Capture take() {
    Capture capture = camera_.capture(request_.frames);
    capture.gain = request_.gain ? request_.gain : capture.gain;
    log::info("measuring {} of {}",
              capture.frames() == 1 ? "1 frame" : fmt::format("{} frames", capture.frames()),
              capture.format().describe());
    return capture;
  }

  void exposeForChart(const ChartCorners& corners) {
    camera_.exposeFor([&](const Capture& capture) { return chartHighlight(capture, known_, corners); });
  }

  /// The chart may be far darker or brighter than the rest of the scene.
  ChartCorners searchExposures() {
    constexpr uint64_t kFrames = 2;
    camera_.exposeFor([&](const Capture& capture) { return sceneHighlight(capture, known_); });
    std::optional<ChartCorners> corners = findChart(camera_.capture(kFrames), known_);
    for (const float factor : {1 / 5.0f, 30.0f}) {
      if (corners)
        break;
      camera_.scaleExposure(factor);
      corners = findChart(camera_.capture(kFrames), known_);
    }
    return required(corners);
  }

  static ChartCorners required(const std::optional<ChartCorners>& corners) {
    if (!corners)
      throw InputError(
          "no chart was found; show all 24 patches, at least 100 pixels across, well lit, in focus and not "
          "clipped. If it is there, check the Bayer order, or give its corners to 'ispd calibrate "
          "--corners'");
    return *corners;
  }

  const CalibrationRequest& request_;
  CalibrationCamera& camera_;
  const SensorProfile& known_;
};

}  // namespace

Calibration measureSubject(const CalibrationRequest& request, CalibrationCamera& camera,
                           const SensorProfile& known) try {
  using enum CalibrationRequest::Subject;
  Procedure procedure(request, camera, known);
  Calibration result = request.subject == Dark   ? procedure.dark()
                       : request.subject == Flat ? procedure.flat()
                       : request.corners         ? procedure.chartAt(*request.corners)
                                                 : procedure.chartAnywhere();
  // It was measured on codes, and a profile's noise is that of linear samples.
  if (known.decompanding)
    result.found.noise.reset();
  return result;
} catch (const BadExposure& error) {
  throw InputError("{}{}", error.what(), camera.exposureAdvice());
}

}  // namespace ispd
