#include "daemon/settings/saved_tuning.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "daemon/config/loader.h"
#include "daemon/files/output_file.h"
#include "daemon/files/versions.h"
#include "isp/base/log.h"
#include "isp/base/own_folder.h"

namespace ispd {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHeading = "# Written by 'ispd ctl save'.\nversion: 1\nset:\n";
constexpr const char* kPrevious = ".previous";

std::string textOf(const SavedTuning::Settings& settings) {
  std::string text(kHeading);
  for (const config::Setting& setting : settings)
    text += fmt::format("  {}: {}\n", config::quote(setting.key), config::quote(setting.value));
  return text;
}

/// In a file that is just as ispd would write it, a '#' after the heading is part of a value.
bool mayHoldComments(const SavedTuning& file, const std::string& text) try {
  return text.find('#', text.starts_with(kHeading) ? kHeading.size() : 0) != std::string::npos &&
         text != textOf(file.read());
} catch (const InputError&) {
  return true;
}

/// A new name is safe only once its folder is on the disk too.
void syncFolderOf(const std::string& path) {
  const UniqueFd folder(open(fs::path(path).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || fsync(folder.get()) != 0)
    throw Error("cannot flush {} to the disk: {}", path, std::strerror(errno));
}

/// As under `sudo -E -u`. Nothing can have been saved there.
bool isInAnothersClosedHome(const std::string& path) {
  const char* home = std::getenv("HOME");
  struct stat status {};
  return home && path.starts_with(home) && stat(home, &status) == 0 && status.st_uid != geteuid() &&
         access(home, X_OK) != 0;
}

/// Why a file that was not found may be there all the same. Empty if it is not.
std::string obstacleTo(fs::path path, std::error_code error) {
  while (!error && path.has_relative_path()) {
    path = path.parent_path();
    if (fs::exists(path, error))
      break;
    if (std::error_code absent; fs::is_symlink(path, absent))
      return fmt::format("the link {} leads nowhere", path.string());
  }
  return error ? error.message() : "";
}

}  // namespace

std::string stateFolder() {
  return ownFolder("STATE_DIRECTORY", "XDG_STATE_HOME", "/.local/state/ispd");
}

SavedTuning SavedTuning::forConfiguration(const std::string& configPath) {
  const std::string folder = stateFolder();
  if (folder.empty())
    return SavedTuning();
  if (std::getenv("STATE_DIRECTORY"))
    return SavedTuning(folder + "/tuning.yaml");
  // A user's one folder serves all their configurations.
  return SavedTuning(folder + "/tuning" + fs::absolute(configPath).lexically_normal().string());
}

SavedTuning::Settings SavedTuning::readFile(const std::string& path) {
  std::error_code error;
  if (fs::exists(path, error))
    return config::savedSettings(config::readDocument(path));
  if (error && isInAnothersClosedHome(path))
    log::warning("cannot look for saved tuning in {}: {}; going on without it", path, error.message());
  else if (const std::string obstacle = obstacleTo(path, error); !obstacle.empty())
    throw InputError("cannot look for saved tuning in {}, which may hold privacy masks: {}", path, obstacle);
  return {};
}

SavedTuning::Settings SavedTuning::readPrevious() const {
  if (std::error_code ignored; path_.empty() || !fs::exists(path_ + kPrevious, ignored))
    throw InputError("nothing has been saved, so there is no save to undo");
  return readFile(path_ + kPrevious);
}

void SavedTuning::write(const Settings& settings) const {
  if (path_.empty())
    throw Error("there is no state folder to save in; set HOME or XDG_STATE_HOME");
  const std::string text = textOf(settings);
  std::ifstream file(path_);
  const std::string old =
      file ? std::string(std::istreambuf_iterator<char>(file), {}) : std::string(kHeading);
  // Saving twice must not use up the undo.
  if (text == old)
    return;
  std::error_code ignored;
  fs::create_directories(fs::path(path_).parent_path(), ignored);
  // Both are written before either is replaced, so that a full disk does not use up the undo either.
  OutputFile previous(path_ + kPrevious);
  OutputFile present(path_);
  previous.write(old);
  present.write(text);
  previous.sync();
  present.sync();
  // Comments are not written again, and the next save would take them from the undo too.
  if (mayHoldComments(*this, old))
    copyToNextVersion(path_);
  previous.commit();
  present.commit();
  syncFolderOf(path_);
}

}  // namespace ispd
