#include "daemon/outputs/views.h"

#include <algorithm>
#include <iterator>

#include "daemon/outputs/before_after.h"
#include "daemon/settings/factory.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

/// Without a prefix, their time would count as that of the chain's own stages.
Chain copiesOf(const std::vector<config::Section>& stages, const PlannedChain& chain, const char* prefix) {
  LensFiles lenses = chain.lenses;
  Chain copies = config::makeChain(stages, lenses, chain.configuration);
  for (NamedStage& link : copies)
    link.name.insert(0, prefix);
  return copies;
}

/// What `superres` does to the geometry, if it gives a picture of `size`.
std::array<config::Section, 2> plainEnlargement(const config::Section& superres, Size size) {
  config::Section crop{.type = "crop"};
  for (const auto& [from, to] : {std::pair{"roi", "size"}, {"roi_x", "x"}, {"roi_y", "y"}}) {
    if (const config::Setting* setting = superres.find(from))
      crop.set({to, setting->value});
  }
  return {crop, {.type = "scale", .settings = {{"size", toString(size)}}}};
}

/// Stages that move a picture as the chain does after `tap`.
std::vector<config::Section> geometryAfter(const std::string& tap, const PlannedChain& chain) {
  constexpr std::array kMoving{"crop", "dewarp", "flip", "rotate", "scale"};
  const std::vector<std::string> names = config::stageNames(chain.stages);
  std::vector<config::Section> moves;
  for (size_t i = 0; i < names.size(); ++i) {
    const config::Section& stage = chain.stages[i];
    if (names[i] == tap)
      moves.clear();
    else if (std::ranges::count(kMoving, stage.type) > 0)
      moves.push_back(stage);
    else if (stage.type == "superres" && chain.plan.stage(names[i]))
      std::ranges::copy(plainEnlargement(stage, chain.plan.picture(names[i]).size),
                        std::back_inserter(moves));
  }
  return moves;
}

Chain beforeChain(const PlannedChain& chain, const FrameFormat& input) {
  std::vector<config::Section> moves = geometryAfter(Plan::kSourceTap, chain);
  // This only makes RGB, which can be cropped anywhere.
  if (input.pixel.model == ColorModel::Yuv)
    moves.insert(moves.begin(), {.type = "tone", .settings = {{"curve", "linear"}, {"gain", "1"}}});
  Chain stages = plainDevelopment(input, chain.stages);
  std::ranges::move(copiesOf(moves, chain, "plain_"), std::back_inserter(stages));
  return stages;
}

Chain savedChain(const PlannedChain& chain) {
  std::vector<config::Section> stages(chain.stages.size());
  std::ranges::transform(chain.stages, stages.begin(), &config::Section::asSaved);
  return copiesOf(stages, chain, "saved_");
}

}  // namespace

ViewOutputs addViews(PlannedChain& chain, const FrameFormat& input, Views views) {
  Plan& plan = chain.plan;
  const OutputFormat rgb{{PixelFormat::named("RGB24"), plan.picture().size}};
  ViewOutputs outputs;
  // A snapshot reports the levels and gains, which a result has only if it has statistics.
  if (views.any())
    plan.useStatistics();
  if (views[indexOf(View::After)])
    outputs[indexOf(View::After)] = plan.addOutput(rgb);
  if (views[indexOf(View::Before)])
    outputs[indexOf(View::Before)] = plan.addOutput(rgb, Plan::kSourceTap, beforeChain(chain, input));
  if (const std::optional<std::string> tap = plan.motionTap(); tap && views[indexOf(View::Motion)])
    outputs[indexOf(View::Motion)] =
        plan.addMotionMask(copiesOf(geometryAfter(*tap, chain), chain, "motion_"));
  if (views[indexOf(View::Saved)])
    outputs[indexOf(View::Saved)] = plan.addOutput(rgb, Plan::kSourceTap, savedChain(chain));
  return outputs;
}

}  // namespace ispd
