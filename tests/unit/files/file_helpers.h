#pragma once

#include <gtest/gtest.h>

#include <array>
#include <fstream>
#include <map>
#include <sstream>

#include "daemon/sources/registry.h"
#include "isp/base/scratch_folder.h"
#include "isp/base/unique_fd.h"
#include "tests/support/errors.h"

namespace ispd::test {

using Settings = std::map<std::string, std::string>;
using Frames = std::vector<std::string>;

struct Clip {
  StreamInfo stream;
  Frames frames;
};

inline void configure(Configurable& target, const std::string& path, const Settings& settings) {
  target.set("path", path);
  for (const auto& [name, value] : settings)
    target.set(name, value);
}

inline Clip readClip(const std::string& path, const Settings& settings = {}) {
  const auto source = makeFileSource();
  configure(*source, path, settings);
  Clip clip{source->open()};
  std::vector<uint8_t> frame(clip.stream.format.byteSize());
  while (source->read(frame))
    clip.frames.emplace_back(frame.begin(), frame.end());
  return clip;
}

class FileTest : public testing::Test {
protected:
  std::string put(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  std::string contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(folder_ / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  ScratchFolder folder_;
};

class FileSourceTest : public FileTest {
protected:
  /// The path of a pipe that holds these bytes, and then ends.
  std::string pipeOf(const std::string& bytes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    pipe_.reset(ends[0]);
    const UniqueFd writer(ends[1]);
    EXPECT_EQ(write(writer.get(), bytes.data(), bytes.size()), std::ssize(bytes));
    return fmt::format("/dev/fd/{}", pipe_.get());
  }

  static testing::AssertionResult refused(const std::string& path, const Settings& settings,
                                          std::initializer_list<std::string_view> words) {
    const auto source = makeFileSource();
    configure(*source, path, settings);
    return failsWith([&] { source->open(); }, words);
  }

  const Settings bayer_{{"format", "SRGGB8"}, {"size", "2x2"}};
  UniqueFd pipe_;
};

}  // namespace ispd::test
