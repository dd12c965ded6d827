#include "daemon/cli/commands.h"
#include "daemon/sensors/profile_file.h"
#include "daemon/settings/day_night_section.h"
#include "daemon/settings/privacy.h"
#include "daemon/sinks/registry.h"
#include "daemon/sources/registry.h"
#include "isp/pipeline/motion_settings.h"
#include "isp/stages/registry.h"

namespace ispd::cli {
namespace {

constexpr std::string_view kIntroduction = R"(# Stages, sources and sinks

<!-- Generated from the parameter tables by `ispd reference > docs/stages.md`. -->

Set a parameter in a [configuration](configuration.md), or with `--set section.param=value`. Every stage and
sink also takes `enabled`, and in a configuration a `name`; every source takes [`on_demand`](service.md#on-demand).
A *live* parameter is read for each frame; kernels or buffers are built around one that is marked *rebuild*. Noise
levels and thresholds are in 8-bit levels, and black and white levels in the sensor's own counts.
)";

std::string cell(const std::string& text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '|' ? "\\" : "").push_back(c);
  return escaped;
}

void printTable(const Params& params, bool withEffect) {
  fmt::print("\n| name | default | accepts |{} meaning |\n|---|---|---|{}---|\n",
             withEffect ? " change |" : "", withEffect ? "---|" : "");
  for (const Param& param : params) {
    const std::string value = param.get();
    const char* effect = param.effect() == Param::Effect::Live ? " live |" : " rebuild |";
    fmt::print("| `{}` | {} | {} |{} {} |\n", param.name(), value.empty() ? "" : "`" + value + "`",
               param.accepted(), withEffect ? effect : "", cell(param.help()));
  }
}

template <typename Type>
void printTypes(std::string_view heading, const std::vector<Type>& types) {
  fmt::print("\n## {}\n", heading);
  for (const Type& type : types) {
    fmt::print("\n### `{}`\n\n{}\n", type.name, type.summary);
    const auto instance = type.create();
    // Sources and sinks read their parameters once, when they open.
    if (const Params params = instance->params(); !params.empty())
      printTable(params, std::is_same_v<Type, StageType>);
  }
}

}  // namespace

void reference() {
  fmt::print("{}", kIntroduction);
  printTypes("Stages", stageTypes());
  fmt::print("\n## Exposure\n\nThe `exposure` section, for [automatic exposure](exposure.md).\n");
  ExposureSettings exposure;
  printTable(exposure.params(), true);
  fmt::print("\n## Focus\n\nThe `focus` section, for [a lens with a motor](focus.md).\n");
  printTable(FocusSettings().params(), true);
  fmt::print(
      "\n## Day and night\n\nThe `day_night` section, for [an IR-cut filter and a lamp](day-night.md). Its "
      "`night` key holds\nthe settings that night changes. What is marked *rebuild* here needs a restart.\n");
  printTable(DayNightSection().params(), true);
  fmt::print("\n## Motion\n\nThe `motion` section, for `tnr`, `superres` and `ispd flow`.\n");
  MotionSettings motion;
  printTable(motion.params(), true);
  fmt::print("\n## Privacy\n\nThe `privacy` section, for [masks](privacy.md).\n");
  printTable(PrivacySettings().params(), true);
  printTypes("Sources", sourceTypes());
  printTypes("Sinks", sinkTypes());
}

void sensorProfiles(const std::string& folder) {
  for (const std::string& model : SensorFacts::models()) {
    const SensorFacts facts = SensorFacts::of(model);
    ProfileFile profile{.model = model, .controls = facts.controls};
    if (facts.blackLevel > 0)
      profile.black.emplace().fill(static_cast<float>(facts.blackLevel));
    writeProfile(fmt::format("{}/{}.yaml", folder, model), profile);
  }
}

}  // namespace ispd::cli
