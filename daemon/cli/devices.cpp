#include "isp/compute/devices.h"

#include "daemon/cli/commands.h"

namespace ispd::cli {

void devices() {
  const compute::DeviceList list = compute::listDevices();
  fmt::print("Compute devices{}\n", list.devices.empty() ? ": none" : " (* is the automatic choice):");
  for (const compute::DeviceInfo& device : list.devices) {
    fmt::print("{} {}\n    {} MiB, driver {}\n", &device == list.devices.data() ? '*' : ' ',
               device.describe(), device.memoryBytes >> 20, device.driver);
  }
  if (!list.problems.empty())
    fmt::print("\nNot available:\n");
  for (const std::string& problem : list.problems)
    fmt::print("  {}\n", problem);
}

}  // namespace ispd::cli
