#include "daemon/stream/preset_chooser.h"

#include <utility>

#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {

void PresetChooser::choose(std::shared_ptr<const Setup> wanted, bool night) {
  if (wanted == wanted_ && night == night_)
    return;
  wanted_ = std::move(wanted);
  night_ = night;
  setUnshed(night_ && wanted_->night ? wanted_->night : wanted_);
}

void PresetChooser::setUnshed(std::shared_ptr<const Setup> setup) {
  const bool sameTopology = unshed_ && unshed_->topology == setup->topology;
  unshed_ = std::move(setup);
  if (mayShed_ && !(sameTopology && shedder_.steps() == unshed_->presets.size()))
    shedder_ = LoadShedder(unshed_->presets.size());
  followShedder();
}

void PresetChooser::followShedder() {
  const size_t level = shedder_.level();
  active_ = level == 0 ? unshed_ : std::make_shared<Setup>(unshed_->with(unshed_->presets.at(level - 1)));
}

void PresetChooser::addLoad(double load) {
  const size_t before = shedder_.level();
  shedder_.add(load, Clock::now());
  if (shedder_.level() == before)
    return;
  followShedder();
  const std::string quality = shedder_.level() == 0 ? "the full quality" : join(shedSettings());
  if (shedder_.level() > before)
    log::warning("the device cannot hold the frame rate; going on with {}", quality);
  else
    log::info("the device has time again; going on with {}", quality);
}

std::vector<std::string> PresetChooser::shedSettings() const {
  std::vector<std::string> texts;
  if (shedder_.level() > 0) {
    for (const config::Setting& setting : unshed_->presets.at(shedder_.level() - 1).settings)
      texts.push_back(setting.key + "=" + setting.value);
  }
  return texts;
}

void PresetChooser::stopShedding() {
  shedder_ = LoadShedder();
  followShedder();
}

void PresetChooser::giveUpNight() {
  setUnshed(wanted_);
}

}  // namespace ispd
