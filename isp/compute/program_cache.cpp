#include "isp/compute/program_cache.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd::compute {
namespace {

/// FNV-1a, which unlike std::hash is the same in every build.
template <typename Bytes>
uint64_t fingerprint(const Bytes& bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const auto byte : bytes)
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

// An entry is the binary's fingerprint and then the binary: drivers crash on damaged ones.
Binary readEntry(const std::string& path) {
  constexpr uintmax_t kLargestEntry = 64 << 20;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  uint64_t expected = 0;
  if (error || size <= sizeof expected || size > kLargestEntry)
    return {};
  Binary binary(size - sizeof expected);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&expected), sizeof expected);
  file.read(reinterpret_cast<char*>(binary.data()), std::ssize(binary));
  return file && fingerprint(binary) == expected ? binary : Binary{};
}

bool writeEntry(const std::filesystem::path& path, const Binary& binary) {
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  const std::string draft = fmt::format("{}.{}", path.string(), gettid());
  const uint64_t check = fingerprint(binary);
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&check), sizeof check);
  file.write(reinterpret_cast<const char*>(binary.data()), std::ssize(binary));
  file.close();
  if (file && std::rename(draft.c_str(), path.c_str()) == 0)
    return true;
  std::filesystem::remove(draft, error);
  return false;
}

}  // namespace

std::string defaultCacheFolder() {
  for (const auto& [variable, below] :
       {std::pair{"CACHE_DIRECTORY", ""}, {"XDG_CACHE_HOME", "/ispd"}, {"HOME", "/.cache/ispd"}}) {
    if (const char* folder = std::getenv(variable); folder && *folder)
      return std::string(folder) + below;
  }
  return {};
}

std::shared_ptr<Kernel> ProgramCache::build(Device& device, const std::string& source,
                                            const std::string& entry) {
  std::weak_ptr<Kernel>& known = built_[source];
  std::shared_ptr<Kernel> kernel = known.lock();
  if (!kernel)
    known = kernel = loadOrCompile(device, source, entry);
  return kernel;
}

std::unique_ptr<Kernel> ProgramCache::loadOrCompile(Device& device, const std::string& source,
                                                    const std::string& entry) {
  const uint64_t key = fingerprint(device.info().describe() + device.info().driver + source);
  const std::string path = fmt::format("{}/{}-{:016x}.bin", folder_, entry, key);
  if (const Binary binary = folder_.empty() ? Binary{} : readEntry(path); !binary.empty()) {
    try {
      return device.load(binary, entry);
    } catch (const Error& error) {
      log::debug("ignoring {}: {}", path, error.what());
    }
  }

  if (compiled_++ == 0)
    log::info("compiling kernels for this chain; later runs take them from the cache");
  Device::Compiled compiled = device.compile(source, entry);
  if (!compiled.binary.empty() && (folder_.empty() || !writeEntry(path, compiled.binary)) &&
      !std::exchange(warned_, true)) {
    log::warning(
        "cannot write the kernel cache '{}', so every start compiles; point XDG_CACHE_HOME at a "
        "writable folder",
        folder_);
  }
  return std::move(compiled.kernel);
}

}  // namespace ispd::compute
