#pragma once

#include <optional>
#include <string>

#include "daemon/devices/controls.h"

namespace ispd {

/// A focus motor's V4L2 sub-device, which has power for as long as it is open. Positions are from 0 to 1.
class Lens {
public:
  /// Nothing if there is no such node. If it cannot be used, that is logged, and the camera goes on without.
  static std::optional<Lens> open(const std::optional<std::string>& node);

  float position() const;
  /// Throws Error.
  void moveTo(float position) const;

private:
  Lens(DeviceNode node, Control focus) : node_(std::move(node)), focus_(std::move(focus)) {}

  double travel() const { return static_cast<double>(focus_.maximum - focus_.minimum); }

  DeviceNode node_;
  Control focus_;
};

}  // namespace ispd
