#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isp/image/frame.h"
#include "isp/pipeline/stage.h"

namespace ispd {

struct StageType {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Stage> (*create)();
};

const std::vector<StageType>& stageTypes();

/// Throws InputError with the nearest name if there is no such type.
std::unique_ptr<Stage> createStage(std::string_view type);

/// The stage types that run when the user lists none.
std::vector<std::string> defaultChain(const FrameFormat& input);
/// The start of that chain, which makes a picture of raw data. Empty for any other input.
std::vector<std::string> developingChain(const FrameFormat& input);

}  // namespace ispd
