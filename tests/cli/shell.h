#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

#include "isp/base/scratch_folder.h"

namespace ispd::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs shell commands in an empty folder, with the built ispd first in the path.
class Shell : public testing::Test {
protected:
  Outcome sh(const std::string& command) const {
    const std::string line = fmt::format("cd '{}' && PATH='{}':$PATH && ({}) </dev/null >.out 2>.err",
                                         folder_.path(), ISPD_PROGRAM_FOLDER, command);
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
  }

  /// The standard output of a command that must succeed.
  std::string ok(const std::string& command) const {
    const Outcome outcome = sh(command);
    EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
    return outcome.out;
  }

  /// Whether the command gives that status, and one error that holds every one of `words`.
  testing::AssertionResult fails(const std::string& command, std::initializer_list<std::string_view> words,
                                 int status = 2) const {
    const Outcome outcome = sh(command);
    const std::string error = outcome.err.substr(std::min(outcome.err.find("error: "), outcome.err.size()));
    if (outcome.status != status || std::count(error.begin(), error.end(), '\n') != 1)
      return testing::AssertionFailure() << "status " << outcome.status << ": " << outcome.err;
    return holds(error, words);
  }

  static testing::AssertionResult holds(const std::string& text,
                                        std::initializer_list<std::string_view> words) {
    for (std::string_view word : words) {
      if (text.find(word) == std::string::npos)
        return testing::AssertionFailure() << "no '" << word << "' in: " << text;
    }
    return testing::AssertionSuccess();
  }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
  }

  std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(std::filesystem::path(folder_.path()) / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

private:
  ScratchFolder folder_;
};

}  // namespace ispd::test
