#include "daemon/cli/calibrate_source.h"

#include <algorithm>

#include "daemon/settings/day_night_section.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/privacy.h"
#include "daemon/settings/setup.h"
#include "isp/base/log.h"

namespace ispd::cli {

CalibrationSource::CalibrationSource(const config::Config& config)
    : CalibrationSource(config, config::makeSource(config.source, config.sensor)) {}

CalibrationSource::CalibrationSource(const config::Config& config, std::unique_ptr<Source> source)
    : exposure_(config::makeExposureSettings(config.exposure)),
      live_(config.source.type != "file"),
      source_(source.get()),
      stream_(config::withOrigin(config.source.origin, [&] { return source->open(); })),
      feed_(nullptr, std::move(source), stream_, manual_, ""),
      frame_(stream_.format.byteSize()) {
  // The IR-cut filter may have been left out for the night. If it cannot be put in, no colour can be trusted.
  if (live_)
    nightHardware_.emplace(DayNightSection::from(config.dayNight).wiring, NightHardware::State{},
                           requestGpioLine);
  const FocusSettings focus = makeFocusSettings(config.focus);
  if (source_->autofocus())
    feed_.setFocus(focus);
  else if (stream_.lensPosition && focus.position)
    source_->moveLens(*focus.position);
  else if (stream_.lensPosition)
    log::info("the lens stays at {:.2f}; if a chart is blurred there, set focus.position",
              *stream_.lensPosition);
}

void CalibrationSource::applyMasks(const config::Section& privacy) {
  checkMasksFit(privacy, stream_);
  masked_ = MaskedArea(PrivacySettings::of(privacy).masks, stream_.format.size);
}

std::optional<FrameView> CalibrationSource::next() {
  // The feed would hold any other source to its frame rate.
  std::optional<FrameMetadata> metadata = source_->isCamera() ? std::nullopt : source_->read(frame_);
  while (!metadata && source_->isCamera()) {
    const std::optional<Feed::Frame> frame = feed_.next([this] { return std::span(frame_); });
    // Calibration reads a frame several times, and a camera's buffer may be uncached.
    if (frame && frame->pages)
      std::ranges::copy(frame->pages->bytes().first(frame_.size()), frame_.begin());
    metadata = frame ? std::optional(frame->metadata) : std::nullopt;
  }
  if (!metadata)
    return std::nullopt;
  masked_.blank(stream_.format, frame_);
  return FrameView{&stream().format, frame_, *metadata};
}

}  // namespace ispd::cli
