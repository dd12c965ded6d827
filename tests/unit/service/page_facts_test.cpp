// What the tuning page's tools learn from the service, by night too.

#include "tests/unit/service/serving.h"

namespace ispd::test {
namespace {

using PageFacts = Serving;

TEST_F(PageFacts, TheGeometryIsNightsAtNight) {
  start("stages: [{type: flip, enabled: false}]\nday_night: {mode: day, night: {flip.enabled: true}}");
  EXPECT_EQ(remote().status().picture.mapping.step[0], 1);
  remote().set({{"day_night.mode", "night"}});
  EXPECT_TRUE(eventually([&] { return remote().status().picture.mapping.step[0] == -1; }));
}

TEST(SavedValues, AreKnownForDayAndNight) {
  const ScratchFolder folder;
  std::ofstream(folder / "cam.yaml") << "version: 1\nsource: simulated\n"
                                        "day_night: {mode: auto, night: {sharpen.amount: 0.25}}\n";
  config::Config config = config::load(folder / "cam.yaml");
  for (const char* key : {"night_below_lux", "night.sharpen.amount", "night.tone.saturation"})
    config.set({std::string("day_night.") + key, "0.5", config::kLiveOrigin});
  const ispd::Setup day = ispd::Setup::make(config, {{PixelFormat::named("SRGGB10"), {64, 48}}});
  EXPECT_EQ(day.value("day_night.night_below_lux")->saved.value().value, "5");
  EXPECT_EQ(day.value("day_night.night.tone.saturation")->saved.value().value, "");
  EXPECT_EQ(day.night->value("sharpen.amount")->param.get(), "0.5");
  EXPECT_EQ(day.night->value("sharpen.amount")->saved.value().value, "0.25");
  EXPECT_EQ(day.night->value("tone.saturation")->saved.value().value, "0");
}

}  // namespace
}  // namespace ispd::test
