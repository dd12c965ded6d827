#include "daemon/cli/bench_kernels.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "daemon/files/output_file.h"
#include "isp/base/text.h"
#include "isp/pipeline/kernel_source.h"
#include "isp/pipeline/tuned_launches.h"

namespace ispd::cli {
namespace {

/// An integrated GPU of each family that has launch configurations of its own.
std::vector<compute::DeviceInfo> gpuFamilies() {
  const auto family = [](const char* name, compute::Vendor vendor, size_t localKib, int groupItems) {
    return compute::DeviceInfo{.kind = compute::DeviceKind::IntegratedGpu,
                               .vendor = vendor,
                               .name = name,
                               .localMemoryBytes = localKib << 10,
                               .maxGroupItems = groupItems,
                               .halfPrecision = true};
  };
  return {family("intel", compute::Vendor::Intel, 64, 256), family("amd", compute::Vendor::Amd, 64, 256),
          family("nvidia", compute::Vendor::Nvidia, 48, 1024),
          family("other", compute::Vendor::Other, 32, 256)};
}

void writeText(const std::string& path, const std::string& text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace

void writeKernels(const Plan& plan, const std::string& folder) {
  const std::vector<Pass> passes = plan.compile().passes;
  const std::vector<PassSummary> summaries = plan.passes();
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const compute::DeviceInfo& device : gpuFamilies()) {
    for (size_t i = 0; i < passes.size(); ++i) {
      const Pass& pass = passes[i];
      const LaunchConfig config = chooseLaunch(pass.work, device);
      const std::string file = fmt::format("{}-{:02}-{}.cl", device.name, i, pass.kernel);
      writeText(fmt::format("{}/{}", folder, file), generateSource(pass, config).text);
      list.push_back({{"family", device.name},
                      {"file", file},
                      {"name", summaries[i].name},
                      {"kernel", pass.kernel},
                      {"launch", toString(config)},
                      {"pixels_in_job", pixelsInJob(pass.work, config)}});
    }
  }
  writeText(folder + "/passes.json", list.dump(2) + "\n");
}

}  // namespace ispd::cli
