// The loops for day and night and for focus, closed around the simulated camera with no waiting between
// frames.

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "daemon/settings/setup.h"
#include "daemon/sources/simulated/simulated_source.h"
#include "daemon/stream/day_night_loop.h"
#include "daemon/stream/exposure_loop.h"
#include "daemon/stream/focus_loop.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

using SourceSettings = std::vector<std::pair<std::string, std::string>>;
using FocusState = FocusStatus::State;

std::unique_ptr<Source> simulatedWith(const SourceSettings& settings) {
  std::unique_ptr<Source> camera = makeSimulatedSource();
  camera->set("size", "256x144");
  for (const auto& [name, value] : settings)
    camera->set(name, value);
  return camera;
}

class OutdoorRig {
public:
  explicit OutdoorRig(const SourceSettings& settings)
      : camera(simulatedWith(settings)),
        stream_(camera->open()),
        exposure_(*camera, stream_, {}, ""),
        lens(*camera, stream_, {}),
        dayNight({}, {}) {
    Plan plan(stream_.format, stream_.sensor, chainOf({"black_level", "white_balance", "demosaic", "tone"}));
    plan.addOutput({formatOf("GREY", stream_.format.size)});
    if (stream_.lensPosition)
      plan.useSharpness();
    static const auto kDevice = compute::openDevice({});
    pipeline.emplace(kDevice, std::move(plan));
  }

  /// Returns how often the lens has moved.
  int run(int frames) {
    int moves = 0;
    for (int i = 0; i < frames; ++i) {
      camera->setNight(dayNight.drive(true));
      lens.configure(focus);
      pipeline->setCamera({.limits = stream_.exposure,
                           .requested = exposure_.requested(),
                           .frameMs = static_cast<float>(1000 / stream_.fps.value()),
                           .lightStep = dayNight.lightStep(),
                           .focus = focus,
                           .lens = lens.lensToDrive()});
      const FrameMetadata metadata = camera->read(pipeline->inputBuffer()).value_or(FrameMetadata{});
      if (retouch)
        retouch(pipeline->inputBuffer());
      pipeline->submit(metadata);
      const Result& result = pipeline->receive();
      const std::span<const uint8_t> picture = result.frames[0].bytes;
      brightness = std::accumulate(picture.begin(), picture.end(), 0.0) / picture.size();
      const float before = lens.status().position;
      exposure_.send(*result.request);
      lens.send(*result.request);
      dayNight.observe(result.controls->ambient, metadata);
      moves += lens.status().position != before ? 1 : 0;
    }
    return moves;
  }

  std::unique_ptr<Source> camera;

private:
  StreamInfo stream_;
  ExposureLoop exposure_;

public:
  FocusSettings focus;
  FocusLoop lens;
  DayNightLoop dayNight;
  std::optional<Pipeline> pipeline;
  std::function<void(std::span<uint8_t>)> retouch;
  double brightness = 0;  ///< Of the last picture.
};

TEST(SimulatedDay, HasExactlyTwoSwitchesDespiteHeadlights) {
  constexpr int kFps = 5;
  constexpr int kDaySeconds = 200;
  // Much infrared hides the first visible light.
  for (const auto& [lamp, infrared, lateSeconds] : {std::tuple{"60", "1", 7}, {"400", "3", 20}}) {
    OutdoorRig rig({{"size", "128x72"},
                    {"fps", std::to_string(kFps)},
                    {"light", "2000"},
                    {"day_s", std::to_string(kDaySeconds)},
                    {"headlights", "1000"},
                    {"lamp_lux", lamp},
                    {"infrared", infrared}});
    rig.dayNight.configure({.mode = DayNightSettings::Mode::Auto});
    std::vector<int> switchedAt;
    for (int frame = 0; frame < kFps * kDaySeconds; ++frame) {
      rig.run(1);
      if (rig.dayNight.isNight() != (switchedAt.size() % 2 == 1))
        switchedAt.push_back(frame / kFps);
    }
    // The light is under 5 lux from 54 s, and over 15 from 156 s.
    ASSERT_EQ(switchedAt.size(), 2u) << lamp;
    EXPECT_NEAR(switchedAt[0], 54 + 5, 7) << lamp;
    EXPECT_NEAR(switchedAt[1], 156 + 10, lateSeconds) << lamp;
  }
}

TEST(SimulatedDay, KeepsItsBrightnessAsTheLampComesAndGoes) {
  OutdoorRig rig({{"size", "128x72"}, {"light", "5"}});
  rig.run(20);
  const double before = rig.brightness;
  for (const auto mode : {DayNightSettings::Mode::Night, DayNightSettings::Mode::Day}) {
    rig.dayNight.configure({.mode = mode});
    for (int frame = 0; frame < 30; ++frame) {
      rig.run(1);
      EXPECT_NEAR(rig.brightness, before, 0.35 * before) << frame;
    }
    EXPECT_EQ(rig.pipeline->lastControls().ambient.infrared, mode == DayNightSettings::Mode::Night);
  }
}

TEST(SimulatedDay, StartsInSunlightWithTheExposureOfTheNightBefore) {
  OutdoorRig rig({{"size", "128x72"}, {"light", "20000"}, {"exposure_ms", "33"}, {"gain", "64"}});
  rig.dayNight.configure({.mode = DayNightSettings::Mode::Auto, .nightBelowLux = 50, .dayAboveLux = 150});
  rig.run(20);
  EXPECT_FALSE(rig.dayNight.isNight());
}

/// The gradient energy of a noise-free frame with the lens this far off, over that of a sharp one.
double shareOfBestSharpness(float offBy, const std::string& defocus) {
  const auto energyAt = [&](float off) {
    const auto camera = simulatedWith({{"format", "Y16"},
                                       {"noise", "0"},
                                       {"hot_pixels", "0"},
                                       {"focus_motor", "true"},
                                       {"lens", "0"},
                                       {"subject", std::to_string(off)},
                                       {"defocus", defocus}});
    const auto [width, height] = camera->open().format.size;
    std::vector<uint16_t> frame(size_t{1} * width * height);
    camera->read({reinterpret_cast<uint8_t*>(frame.data()), 2 * frame.size()});
    double energy = 0;
    for (size_t i = width; i < frame.size(); ++i)
      energy += std::pow(frame[i] - frame[i - 1], 2) + std::pow(frame[i] - frame[i - width], 2);
    return energy;
  };
  return energyAt(std::abs(offBy)) / energyAt(0);
}

TEST(Autofocus, SettlesWithin30FramesNearTheBestSharpnessAndStays) {
  struct Case {
    float lens, subject;
    const char *light, *defocus;
  };
  for (const auto& [lens, subject, light, defocus] : {Case{0.2f, 0.55f, "40", "16"},
                                                      {0, 0.93f, "400", "6"},
                                                      {1, 0.08f, "40", "10"},
                                                      {0.47f, 0.5f, "8", "10"},
                                                      {0.47f, 0, "400", "10"},
                                                      {0.3f, 0.71f, "3", "6"}}) {
    SCOPED_TRACE(fmt::format("from {} to {}", lens, subject));
    OutdoorRig rig({{"focus_motor", "true"},
                    {"lens", std::to_string(lens)},
                    {"subject", std::to_string(subject)},
                    {"light", light},
                    {"defocus", defocus}});
    // As many pixels as in the middle of a picture of twice the size.
    rig.focus.region = {0, 0, 1, 1};
    // The lens arrives three frames after the last of these.
    rig.run(28);
    EXPECT_EQ(rig.lens.status().state, FocusState::Focused);
    EXPECT_GT(shareOfBestSharpness(rig.lens.status().position - subject, defocus), 0.95);
    EXPECT_EQ(rig.run(45), 0);
  }
}

TEST(Autofocus, ContinuousFollowsTheSubjectButNotTheLightOrANewClip) {
  OutdoorRig rig({{"focus_motor", "true"}, {"defocus", "8"}});
  rig.focus.region = {0, 0, 1, 1};
  rig.run(35);
  rig.camera->set("light", "300");
  EXPECT_EQ(rig.run(40), 0);
  rig.pipeline->endClip();
  EXPECT_EQ(rig.run(20), 0);
  rig.camera->set("subject", "0.8");
  rig.run(45);
  EXPECT_EQ(rig.lens.status().state, FocusState::Focused);
  EXPECT_GT(shareOfBestSharpness(rig.lens.status().position - 0.8f, "8"), 0.95);
}

TEST(Autofocus, StaysPutInTheDarkAndFocusesWhenLightComes) {
  OutdoorRig rig({{"focus_motor", "true"}, {"defocus", "8"}, {"light", "0.02"}});
  EXPECT_EQ(rig.run(60), 0);
  EXPECT_EQ(rig.lens.status().state, FocusState::Waiting);
  rig.camera->set("light", "40");
  rig.run(40);
  EXPECT_NEAR(rig.lens.status().position, 0.55, 0.03);
  rig.camera->set("light", "0.02");
  EXPECT_EQ(rig.run(60), 0);
}

TEST(Autofocus, IsNotMisledByAGlintThatClips) {
  for (const auto& [lens, subject, light, defocus] : {std::tuple{"0.49", 0.112f, "74", "16"},
                                                      {"0.28", 0.953f, "2704", "6"},
                                                      {"0.02", 0.917f, "20", "24"}}) {
    OutdoorRig rig({{"size", "320x180"},
                    {"focus_motor", "true"},
                    {"lens", lens},
                    {"subject", std::to_string(subject)},
                    {"light", light},
                    {"defocus", defocus}});
    rig.run(28);
    EXPECT_GT(shareOfBestSharpness(rig.lens.status().position - subject, defocus), 0.95) << lens;
  }
}

TEST(Autofocus, StaysPutAtNightWhileACarPasses) {
  OutdoorRig rig({{"size", "320x180"},
                  {"fps", "15"},
                  {"focus_motor", "true"},
                  {"defocus", "8"},
                  {"light", "0.02"},
                  {"headlights", "200"}});
  rig.dayNight.configure({.mode = DayNightSettings::Mode::Auto});
  rig.run(45);
  EXPECT_EQ(rig.lens.status().state, FocusState::Focused);
  EXPECT_EQ(rig.run(155), 0);
}

TEST(Autofocus, StaysPutAsDuskFalls) {
  OutdoorRig rig({{"size", "320x180"},
                  {"fps", "10"},
                  {"focus_motor", "true"},
                  {"defocus", "8"},
                  {"light", "60"},
                  {"day_s", "70"}});
  rig.run(30);
  EXPECT_EQ(rig.lens.status().state, FocusState::Focused);
  EXPECT_EQ(rig.run(170), 0);
}

TEST(Autofocus, GoesBackIfTheLightFailsDuringASearch) {
  OutdoorRig rig({{"focus_motor", "true"}, {"defocus", "8"}, {"light", "100"}});
  ASSERT_GT(rig.run(8), 0);
  rig.camera->set("light", "0.001");
  EXPECT_LE(rig.run(40), 1);
  EXPECT_EQ(rig.lens.status().state, FocusState::Waiting);
  EXPECT_EQ(rig.lens.status().position, 0.2f);
}

TEST(Autofocus, StaysPutWhileItsRegionIsABlankWall) {
  OutdoorRig rig({{"focus_motor", "true"}, {"defocus", "8"}});
  std::mt19937 random(1);
  rig.retouch = [&](std::span<uint8_t> frame) {
    for (size_t pixel = 0; pixel < frame.size() / 2; ++pixel) {
      const auto wall = static_cast<uint16_t>(170 + pixel % 256 / 8 + random() % 16);
      if (pixel % 256 < 128)
        std::memcpy(&frame[2 * pixel], &wall, sizeof wall);
    }
  };
  rig.focus.region = {0, 0, 0.45f, 1};
  EXPECT_EQ(rig.run(40), 0);

  // Asked to, it tries once, and goes back.
  rig.lens.searchAgain();
  EXPECT_GT(rig.run(30), 0);
  EXPECT_EQ(rig.lens.status().state, FocusState::Failed);
  EXPECT_EQ(rig.lens.status().position, 0.2f);
  EXPECT_EQ(rig.run(40), 0);

  rig.focus.region = {0.55f, 0, 0.45f, 1};
  rig.run(30);
  EXPECT_NEAR(rig.lens.status().position, 0.55, 0.03);
}

TEST(Autofocus, IsMeasuredOnlyForALensThatItDrives) {
  const auto measures = [](std::optional<float> lens, const char* mode) {
    config::Config config{.source = {.type = "simulated", .name = "source"}};
    config.set({"focus.mode", mode});
    const auto setup =
        ispd::Setup::make(config, {.format = formatOf("SRGGB10", {64, 48}), .lensPosition = lens});
    return std::ranges::count(setup.topology.passes, "sharpness") > 0;
  };
  EXPECT_TRUE(measures(0.5f, "once"));
  EXPECT_FALSE(measures(0.5f, "manual"));
  EXPECT_FALSE(measures({}, "continuous"));
}

TEST(DayNightLoop, HoldsAFilterByLevelAndPutsTheLampOutWithTheCamera) {
  struct Line final : GpioLine {
    explicit Line(bool& place) : level(place) {}
    void set(bool active) override { level = active; }
    bool& level;
  };
  std::map<std::string, bool> levels;
  DayNightLoop loop({.wiring = {.filter = "chip:filter", .lamp = "chip:lamp"}},
                    [&](const GpioAddress& address, bool /*activeLow*/, bool active) {
                      return std::make_unique<Line>(levels[address.name] = active);
                    });
  const auto filterAndLamp = [&] { return std::pair(levels.at("filter"), levels.at("lamp")); };
  loop.drive(true);
  EXPECT_EQ(filterAndLamp(), std::pair(true, false));
  loop.configure({.mode = DayNightSettings::Mode::Night});
  loop.drive(false);
  EXPECT_EQ(filterAndLamp(), std::pair(true, false));
  loop.drive(true);
  EXPECT_EQ(filterAndLamp(), std::pair(false, true));
  loop.pause();
  EXPECT_EQ(filterAndLamp(), std::pair(false, false));
  loop.drive(false);
  EXPECT_EQ(filterAndLamp(), std::pair(false, true));
}

}  // namespace
}  // namespace ispd::test
