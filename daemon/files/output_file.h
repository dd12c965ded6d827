#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "isp/base/unique_fd.h"

namespace ispd {

/// A file that takes the place of `path` in commit(), and leaves no trace without it. Pipes, devices and
/// standard output ("-") are written directly.
class OutputFile {
public:
  /// Throws InputError if the path cannot be written. Any name that it needs before commit() is `hiddenName`.
  explicit OutputFile(const std::string& path, const std::string& hiddenName = newHiddenName());
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  static std::string newHiddenName();

  const std::string& name() const { return name_; }

  void write(std::span<const uint8_t> bytes);
  void write(std::string_view text);
  /// Waits for the disk, so that after commit() a power cut cannot leave an empty file in the old one's
  /// place.
  void sync();
  void commit();
  /// Takes the place of `path` now, and goes on being written there.
  void publish();

  /// Closes the file and leaves it under its hidden name, for one of the two below.
  void setAside();
  static void commitSetAside(const std::string& path, const std::string& hiddenName);
  static void discardSetAside(const std::string& path, const std::string& hiddenName);

private:
  void openTemporary();
  void close();
  [[noreturn]] void failToOpen() const;
  [[noreturn]] void failToWrite() const;

  std::string name_;
  std::string target_;      ///< Past any symbolic links. Empty when writing directly.
  std::string hiddenPath_;  ///< Beside the target.
  bool ownsHiddenPath_ = false;
  UniqueFd fd_;
};

/// The message for a write that failed with an errno.
std::string cannotWrite(std::string_view name, int reason);

/// Throws Error if anything that was printed has not arrived.
void flushStandardOutput();

}  // namespace ispd
