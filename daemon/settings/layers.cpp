#include "daemon/settings/layers.h"

#include <filesystem>

namespace ispd {

void Layers::read() {
  files = readFiles();
  saved = store.read();
}

config::Config Layers::merged() const {
  config::Config config = files;
  config.savedTuning = store.path();
  for (const config::Setting& setting : saved)
    config.set(setting);
  applyCommandLine(config);
  for (const config::Setting& setting : live)
    config.set(setting);
  // A configuration is often tried on the simulated camera first, and its colours would spoil a real one's.
  if (!store.path().empty())
    config.liveProfile = std::filesystem::path(store.path()).replace_extension(".calibration") /
                         (config.source.type == "simulated" ? "simulated.yaml" : "sensor.yaml");
  return config;
}

void putSetting(Layers::Settings& settings, const config::Setting& setting) {
  std::erase_if(settings, [&](const config::Setting& old) { return old.key == setting.key; });
  settings.push_back(setting);
}

}  // namespace ispd
