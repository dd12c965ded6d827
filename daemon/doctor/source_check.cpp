#include <algorithm>
#include <filesystem>
#include <numeric>

#include "daemon/base/clock.h"
#include "daemon/doctor/checks.h"
#include "daemon/files/paths.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "isp/image/raw_samples.h"

namespace ispd::doctor {
namespace {

/// More than any sensor takes to follow its controls.
constexpr int kTrialFrames = 10;

class FrameTaker {
public:
  FrameTaker(Source& source, const FrameFormat& format)
      : source_(source), format_(format), bytes_(format.byteSize()) {}

  /// Nothing at the end of a file.
  std::optional<FrameMetadata> next() {
    constexpr std::chrono::seconds kPatience{5};
    const Clock::time_point deadline = Clock::now() + kPatience;
    while (!source_.waitForFrame(std::chrono::milliseconds(100))) {
      if (Clock::now() > deadline)
        throw Error("it starts, but no frame has come in {} s; check the cable, and what dmesg says",
                    kPatience.count());
    }
    return source_.read(bytes_);
  }

  bool isBlank() const {
    const std::vector<uint16_t> counts = unpackRaw({&format_, bytes_});
    return std::ranges::adjacent_find(counts, std::not_equal_to()) == counts.end();
  }

  /// The mean of a raw frame, as a share of full scale.
  double levelWith(const ExposureRequest& request) {
    source_.requestExposure(request);
    for (int i = 0; i < kTrialFrames; ++i)
      next();
    const std::vector<uint16_t> counts = unpackRaw({&format_, bytes_});
    return std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size()) /
           (1 << format_.pixel.bits);
  }

private:
  Source& source_;
  FrameFormat format_;
  std::vector<uint8_t> bytes_;
};

/// The shortest exposure stands for black.
Finding tryControls(FrameTaker& frames, const ExposureLimits& limits) {
  constexpr double kLeastSignal = 0.0005;
  constexpr double kMostSignalForGain = 0.4;
  if (limits.longestMs < 4 * limits.shortestMs)
    return {Finding::Verdict::Works, "the exposure is fixed"};
  const double black = frames.levelWith({limits.shortestMs, limits.lowestGain});
  float exposureMs = limits.longestMs;
  double signal = frames.levelWith({exposureMs, limits.lowestGain}) - black;
  if (signal < kLeastSignal) {
    return {Finding::Verdict::Fails,
            "a longer exposure is no brighter; uncover the lens and light the scene, and if that does not "
            "help, the sensor's driver ignores its exposure control"};
  }
  if (limits.highestGain < 2 * limits.lowestGain)
    return {Finding::Verdict::Works, "the exposure acts, and the gain is fixed"};
  while (signal > kMostSignalForGain && exposureMs > 8 * limits.shortestMs) {
    exposureMs /= 4;
    signal = frames.levelWith({exposureMs, limits.lowestGain}) - black;
  }
  // Highlights clip, so twice the gain gives less than twice the mean.
  const float gain = std::min(4 * limits.lowestGain, limits.highestGain);
  if (frames.levelWith({exposureMs, gain}) - black < 1.1 * signal) {
    return {Finding::Verdict::Fails,
            "more gain is no brighter; give the sensor's gain law in a profile, as the manual's page on "
            "sensors shows"};
  }
  return {Finding::Verdict::Works, "exposure and gain act"};
}

}  // namespace

bool pathIsStream(const config::Section& section) {
  const config::Setting* path = section.find("path");
  std::error_code absent;
  return path && (path->value == "-" || namesDescriptor(path->value) ||
                  std::filesystem::is_other(path->value, absent));
}

std::unique_ptr<Source> harmlessSource(const config::Config& config) {
  if (config.source.type.empty() || pathIsStream(config.source))
    return nullptr;
  std::unique_ptr<Source> source = config::makeSource(config.source, config.sensor);
  return source->isCamera() ? nullptr : std::move(source);
}

Finding checkOpenSource(Source& source, const StreamInfo& stream) {
  source.start();
  FrameTaker frames(source, stream.format);
  const std::optional<FrameMetadata> first = frames.next();
  if (!first)
    throw InputError("the input holds no frames");
  FrameMetadata last = *first;
  for (int i = 0; i < kTrialFrames; ++i)
    last = frames.next().value_or(last);

  std::string text = stream.format.describe();
  if (!stream.sensorName.empty())
    text = fmt::format("{}, {}", stream.sensorName, text);
  // Sequence numbers also count the frames that were passed over.
  if (const double seconds = 1e-9 * static_cast<double>(last.timestampNs - first->timestampNs); seconds > 0)
    text += fmt::format(" at {:.1f} fps", static_cast<double>(last.sequence - first->sequence) / seconds);
  if (source.isCamera() && stream.format.isRaw() && frames.isBlank()) {
    return {Finding::Verdict::Fails,
            text + ", but all pixels are equal; light the scene, and check the cable and what dmesg says"};
  }
  if (!stream.exposure || !stream.format.isRaw())
    return {Finding::Verdict::Works, text};

  const Finding controls = tryControls(frames, *stream.exposure);
  // A sensor keeps its controls for the next program.
  if (first->exposureMs > 0)
    frames.levelWith({first->exposureMs, first->analogueGain});
  return {controls.verdict, fmt::format("{}; {}", text, controls.text)};
}

Finding checkSource(const config::Config& config, bool mayBeInUse) {
  if (config.source.type.empty())
    throw InputError("'source' is missing; 'ispd devices --print-config' prints one");
  const std::unique_ptr<Source> source = config::makeSource(config.source, config.sensor);
  if (source->isCamera() && mayBeInUse)
    return {Finding::Verdict::Skipped, "a running ispd may need it; stop that to try it"};
  if (pathIsStream(config.source))
    return {Finding::Verdict::Skipped, "a trial would take frames from its pipe"};
  const StreamInfo stream = source->open();
  // Throws if the configuration's chain does not suit the stream.
  planChain(config, stream);
  return checkOpenSource(*source, stream);
}

}  // namespace ispd::doctor
