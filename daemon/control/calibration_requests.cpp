#include "daemon/control/calibration_requests.h"

#include <nlohmann/json.hpp>

#include "daemon/base/stream_json.h"

namespace ispd {
namespace {

constexpr std::array kSubjectNames{"dark", "flat", "chart"};

}  // namespace

CalibrationRequest calibrationRequestOf(const nlohmann::json& request) {
  CalibrationRequest result;
  const Params params{{"subject", &result.subject, Choices(kSubjectNames.begin(), kSubjectNames.end()), ""},
                      {"temperature", &result.kelvin, CalibrationRequest::kKelvins, ""}};
  for (const Param& param : params) {
    if (const auto value = request.find(param.name()); value != request.end())
      config::withOrigin(param.name(),
                         [&] { param.set(value->is_string() ? value->get<std::string>() : value->dump()); });
  }
  if (request.contains("corners"))
    result.corners = request.at("corners").get<calibration::ChartCorners>();
  return result;
}

nlohmann::json calibrationReport(const LiveCalibration& outcome) {
  const calibration::Calibration& result = outcome.result;
  return {{"subject", kSubjectNames.at(static_cast<size_t>(outcome.subject))},
          {"findings", result.findings},
          {"warnings", result.warnings},
          {"error_name", result.errorName},
          {"before", result.errorBefore},
          {"after", result.errorAfter},
          {"file", outcome.file},
          {"overriding", outcome.overriding},
          {"picture", toJson(result.picture.format)},
          {"bytes", result.picture.bytes.size()}};
}

nlohmann::json profileReport(const ModelProfile& profile) {
  return {
      {"text", profile.text},
      {"calibrated", {{"dark", profile.hasDark}, {"flat", profile.hasFlat}, {"chart", profile.hasChart}}}};
}

}  // namespace ispd
