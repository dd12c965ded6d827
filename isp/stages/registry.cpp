#include "isp/stages/registry.h"

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {

#define STAGE(Class, type, summary) std::unique_ptr<Stage> make##Class();
#include "isp/stages/stages.def"
#undef STAGE

const std::vector<StageType>& stageTypes() {
  static const std::vector<StageType> kTypes{
#define STAGE(Class, type, summary) {type, summary, make##Class},
#include "isp/stages/stages.def"
#undef STAGE
  };
  return kTypes;
}

std::unique_ptr<Stage> createStage(std::string_view type) {
  std::vector<std::string> names;
  for (const StageType& known : stageTypes()) {
    if (known.name == type)
      return known.create();
    names.emplace_back(known.name);
  }
  throw InputError("unknown stage '{}'; {}", type, suggest(type, names));
}

std::vector<std::string> developingChain(const FrameFormat& input) {
  if (input.pixel.model == ColorModel::Bayer)
    return {"black_level", "defects", "lens_shading", "white_balance", "demosaic", "color_matrix", "tone"};
  if (input.isRaw())
    return {"black_level", "defects", "lens_shading", "tone"};
  return {};
}

std::vector<std::string> defaultChain(const FrameFormat& input) {
  std::vector<std::string> chain = developingChain(input);
  chain.insert(chain.end(), {"tnr", "nlm"});
  if (input.isRaw())
    chain.emplace_back("sharpen");
  return chain;
}

}  // namespace ispd
