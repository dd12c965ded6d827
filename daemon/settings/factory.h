#pragma once

#include <memory>
#include <vector>

#include "daemon/config/section.h"
#include "daemon/sensors/lens_file.h"
#include "daemon/sinks/sink.h"
#include "daemon/sources/source.h"
#include "isp/compute/devices.h"
#include "isp/pipeline/plan.h"

/// Sections to configured objects. Each function throws InputError, with the origin of what is wrong.
namespace ispd::config {

/// The `compute` section.
struct ComputeSettings {
  compute::DeviceRequest device;
  bool shedLoad = true;

  Params params() {
    return {
        Param("backend", &device.backend, {"auto", "opencl", "cuda"}, "How to reach the device.").rebuilds(),
        Param("device", &device.name, "Part of the device's name.").rebuilds(),
        Param("share_memory", &device.sharing, {"auto", "always", "never"},
              "Whether kernels work in the buffers of cameras and sinks; never gets round a faulty driver.")
            .rebuilds(),
        {"shed_load", &shedLoad, "Lower the quality rather than drop frames when the device is too slow."}};
  }
};

/// The switches that every stage and sink, and every source, has besides its own parameters.
Param enabledParam(bool* value);
Param onDemandParam(bool* value);

compute::DeviceRequest makeDeviceRequest(const Section& section);
ExposureSettings makeExposureSettings(const Section& section);
MotionSettings makeMotionSettings(const Section& section);

/// `sensor` is the configuration's, and may give a camera its gain law and delays.
std::unique_ptr<Source> makeSource(const Section& section, const std::optional<Setting>& sensor = {});

/// Taps go by name, so a repeated stage gets one of its own.
std::vector<std::string> stageNames(const std::vector<Section>& sections);
/// Disabled stages are checked too, and left out.
Chain makeChain(const std::vector<Section>& sections);
/// Takes lenses' files from `lenses` where it has them, and leaves those in it that the chain uses. Others
/// may lie beside `configuration`.
Chain makeChain(const std::vector<Section>& sections, LensFiles& lenses, const std::string& configuration);

/// Null if the sink is disabled.
std::unique_ptr<Sink> makeSink(const Section& section);

}  // namespace ispd::config
