#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "daemon/devices/device_node.h"

namespace ispd {

/// A V4L2 control that holds one number. Its range can change with the format and with other controls.
struct Control {
  uint32_t id = 0;
  std::string name;
  int64_t minimum = 0;
  int64_t maximum = 0;
  int64_t step = 1;
  int64_t defaultValue = 0;
  bool isWide = false;  ///< 64 bits.
  bool isReadOnly = false;

  /// The nearest value that it can hold.
  int64_t nearest(double value) const;
};

std::optional<Control> findControl(const DeviceNode& node, uint32_t id);
std::vector<Control> listControls(const DeviceNode& node);

/// Nothing if the control is absent or cannot be read.
std::optional<int64_t> readControl(const DeviceNode& node, uint32_t id);
/// Returns the value that the driver took. Throws Error.
int64_t writeControl(const DeviceNode& node, const Control& control, double wanted);
/// Returns false if the control is absent or read-only.
bool writeControlIfPresent(const DeviceNode& node, uint32_t id, double value);

}  // namespace ispd
