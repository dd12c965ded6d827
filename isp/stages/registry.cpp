#include "isp/stages/registry.h"

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

enum Inputs { kNone, kBayer, kRaw, kAll };

struct DefaultEntry {
  const char* type;
  Inputs listedFor;
  Inputs enabledFor;
  std::vector<ParamValue> settings = {};
};

const std::vector<DefaultEntry>& defaultTable() {
  // clang-format off
  static const std::vector<DefaultEntry> kTable{
      {"black_level",   kRaw,   kRaw},
      {"defects",       kRaw,   kRaw},
      {"lens_shading",  kRaw,   kRaw},
      {"white_balance", kBayer, kBayer},
      {"demosaic",      kBayer, kBayer, {{"method", "directional"}}},
      {"crop",          kAll,   kNone},  // Ahead of the costly stages, which then have less to do.
      {"superres",      kAll,   kNone},  // Ahead of the denoisers, which erase the differences that it needs.
      {"tnr",           kAll,   kAll},
      {"nlm",           kAll,   kAll},
      {"local_tone",    kRaw,   kRaw},
      {"color_matrix",  kBayer, kBayer},
      {"tone",          kRaw,   kRaw},
      {"sharpen",       kAll,   kRaw},
      {"dewarp",        kAll,   kAll},   // It does nothing until it has a calibration.
      {"flip",          kAll,   kNone},
      {"rotate",        kAll,   kNone},
      {"scale",         kAll,   kNone},
      {"overlay",       kAll,   kAll,   {{"time", "auto"}}},  // It does nothing until it has a text.
  };
  // clang-format on
  return kTable;
}

std::vector<DefaultStage> stagesFor(const FrameFormat& input, bool developingOnly) {
  const auto isAmong = [&](Inputs inputs) {
    return inputs == kAll || (inputs == kRaw && input.isRaw()) ||
           (inputs == kBayer && input.pixel.model == ColorModel::Bayer);
  };
  std::vector<DefaultStage> stages;
  for (const DefaultEntry& entry : defaultTable()) {
    if (isAmong(entry.listedFor) && !(developingOnly && entry.listedFor == kAll))
      stages.push_back({entry.type, entry.settings, isAmong(entry.enabledFor)});
  }
  return stages;
}

}  // namespace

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

std::vector<DefaultStage> defaultStages(const FrameFormat& input) {
  return stagesFor(input, false);
}

std::vector<DefaultStage> developingStages(const FrameFormat& input) {
  return stagesFor(input, true);
}

}  // namespace ispd
