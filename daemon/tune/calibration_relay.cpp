#include "daemon/tune/calibration_relay.h"

#include "daemon/base/stream_json.h"
#include "daemon/files/jpeg.h"

namespace ispd::tune {

nlohmann::json CalibrationRelay::calibrate(ControlClient& client, const nlohmann::json& message) {
  constexpr int kQuality = 92;
  nlohmann::json reply = client.request(message);
  const FrameFormat format = formatFromJson(reply.at("picture"));
  if (client.payload().size() < format.byteSize())
    throw Error("the report's picture is cut short");
  const std::string subject = reply.at("subject");
  const std::lock_guard lock(mutex_);
  jpegs_[subject] = encodeJpeg({&format, client.payload()}, kQuality);
  // A browser would not ask for the same address again.
  reply["picture"] = fmt::format("report?subject={}&number={}", subject, ++count_);
  reply.erase("bytes");
  return reply;
}

Response CalibrationRelay::report(const Fields& query) const {
  const std::lock_guard lock(mutex_);
  const auto jpeg = query.contains("subject") ? jpegs_.find(query.at("subject")) : jpegs_.end();
  if (jpeg == jpegs_.end())
    return {404, "There is no such report.\n"};
  return {200, jpeg->second, "image/jpeg"};
}

Response CalibrationRelay::profile(ControlClient& client) {
  return {200,
          client.request({{"command", "profile"}}).at("text"),
          "application/yaml",
          {{"Content-Disposition", "attachment"}}};
}

}  // namespace ispd::tune
