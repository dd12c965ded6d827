#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "isp/pipeline/plan.h"
#include "isp/stages/registry.h"

namespace ispd::test {

/// Each stage is its type and its settings, such as "nlm sigma=8 patch=5".
using Stages = std::vector<std::string>;

inline Chain chainOf(const Stages& stages) {
  Chain chain;
  for (const std::string& line : stages) {
    std::istringstream words(line);
    std::string type;
    words >> type;
    chain.push_back({type, createStage(type)});
    for (std::string word; words >> word;)
      chain.back().stage->set(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  }
  return chain;
}

inline FrameFormat formatOf(std::string_view name, Size size, YuvEncoding encoding = {}) {
  return {.pixel = PixelFormat::named(name), .size = size, .encoding = encoding};
}

/// Like formatOf(), but mono is a sensor's too.
inline FrameFormat rawFormatOf(std::string_view name, Size size) {
  return {.pixel = PixelFormat::named(name), .size = size, .monoIsRaw = true};
}

}  // namespace ispd::test
