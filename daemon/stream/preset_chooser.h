#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/settings/setup.h"
#include "daemon/stream/load_shedder.h"

namespace ispd {

/// Lays night's settings over the user's, and load shedding's over both.
class PresetChooser {
public:
  explicit PresetChooser(bool mayShed) : mayShed_(mayShed) {}

  void choose(std::shared_ptr<const Setup> wanted, bool night);
  /// At the full quality.
  const std::shared_ptr<const Setup>& unshed() const { return unshed_; }
  /// What should run.
  const std::shared_ptr<const Setup>& active() const { return active_; }

  /// As in LoadShedder.
  void addLoad(double load);
  bool sheds() const { return shedder_.steps() > 0; }
  /// Such as "nlm.search=5".
  std::vector<std::string> shedSettings() const;

  // For a preset that cannot be built. Each holds until the settings next change, or day turns to night.
  void stopShedding();
  void giveUpNight();

private:
  void setUnshed(std::shared_ptr<const Setup> setup);
  void followShedder();

  bool mayShed_;
  LoadShedder shedder_;
  bool night_ = false;
  std::shared_ptr<const Setup> wanted_;
  std::shared_ptr<const Setup> unshed_;
  std::shared_ptr<const Setup> active_;
};

}  // namespace ispd
