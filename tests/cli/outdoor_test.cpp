// Day and night, and focus, as a user meets them.

#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

/// It compiles in a fraction of the default chain's time.
const std::string kOnePass = "stages: [black_level, white_balance, demosaic, color_matrix, tone]\n";

class Outdoors : public Shell {
protected:
  static constexpr size_t kLuma = size_t{64} * 48;

  void TearDown() override {
    ok("[ ! -e pid ] || [ -e ended ] || { kill $(cat pid); until [ -e ended ]; do sleep 0.02; done; }");
  }

  void configure(const std::string& source, const std::string& rest) const {
    write("cam.yaml", "version: 1\nsource: {type: simulated, size: 64x48, fps: 100, " + source +
                          "}\nsinks: [{type: file, path: out.y4m}]\n" + kOnePass + rest);
  }

  void start() const {
    ok("(XDG_STATE_HOME=$PWD/state " + withChip() +
       "ispd run -c cam.yaml --socket socket & echo $! >pid; wait $!; touch ended) >log 2>&1 &");
    await("\"frames\": [1-9]");
  }

  /// Until the status holds this.
  void await(const std::string& pattern) const {
    ok("for try in $(seq 6000); do [ ! -e ended ] || break; " + ctl("status --json 2>&1 | grep -q '") +
       pattern + "' && exit; sleep 0.02; done; cat log >&2; false");
  }

  static std::string ctl(const std::string& words) { return "ispd ctl --socket socket " + words; }
  static std::string withChip() {
    return "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" ISPD_PRELOADED_GPIO " ";
  }

  /// A letter for each frame of a Y4M file: 'g' for grey, and 'c' for colour.
  std::string colorsOf(const std::string& name) const {
    const std::string clip = read(name);
    std::string colors;
    for (size_t at = clip.find("FRAME\n"); at < clip.size(); at += 6 + kLuma * 3 / 2) {
      const auto isNeutral = [](unsigned char chroma) { return std::abs(chroma - 128) <= 1; };
      colors += std::ranges::all_of(clip.substr(at + 6 + kLuma, kLuma / 2), isNeutral) ? 'g' : 'c';
    }
    return colors;
  }

  static std::string runsOf(std::string letters) {
    letters.erase(std::unique(letters.begin(), letters.end()), letters.end());
    return letters;
  }
};

const std::string kQuickDay = "light: 4000, day_s: 4";
const std::string kQuickToSwitch = "day_night:\n  night_after_s: 0.1\n  day_after_s: 0.1\n";

TEST_F(Outdoors, ADayTurnsGreyAndBackWithNoFrameLost) {
  configure(kQuickDay, kQuickToSwitch + "  night:\n    tone: {max_gain: 8}\n");
  const Outcome outcome = sh("ispd run -c cam.yaml --socket socket --frames 460");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(colorsOf("out.y4m").size(), 460u);
  EXPECT_EQ(runsOf(colorsOf("out.y4m")), "cgc");
}

TEST_F(Outdoors, StartsInTheDarkWithAGreyFrame) {
  configure("light: 1", "day_night: {}\n");
  ok("ispd run -c cam.yaml --socket socket --frames 5");
  EXPECT_EQ(colorsOf("out.y4m"), "ggggg");
  ok("ispd run -c cam.yaml --socket socket --frames 5 --set source.light=100");
  EXPECT_EQ(colorsOf("out.y4m"), "ccccc");
  ok("ispd run -c cam.yaml --socket socket --frames 5 --set day_night.mode=day");
  EXPECT_EQ(colorsOf("out.y4m"), "ccccc");
}

TEST_F(Outdoors, ProcessGoesByARecordingsLightAndReplaysItsNight) {
  configure("light: 12", "day_night: {mode: day}\n");
  start();
  ok(ctl("record day.ispd --frames 5 && ") + ctl("set source.light=2 && ") +
     ctl("record dusk.ispd --frames 5"));
  write("auto.yaml", "version: 1\n" + kOnePass + kQuickToSwitch);
  ok("ispd process day.ispd -c auto.yaml -o day.y4m && ispd process dusk.ispd -c auto.yaml -o dusk.y4m");
  EXPECT_EQ(colorsOf("day.y4m"), "ccccc");
  EXPECT_EQ(colorsOf("dusk.y4m"), "ggggg");

  ok("ispd process day.ispd -o forced.y4m --set day_night.mode=night");
  EXPECT_EQ(colorsOf("forced.y4m"), "ggggg");

  ok(ctl("set source.light=400 day_night.mode=night && ") + ctl("record night.ispd --frames 5"));
  ok("ispd process night.ispd -o night.y4m");
  EXPECT_EQ(colorsOf("night.y4m"), "ggggg");
}

TEST_F(Outdoors, ProcessSwitchesInTheMiddleOfAClip) {
  // With no exposure in the file, only the colour tells: red and green stripes, and then infrared.
  std::string clip;
  for (size_t i = 0; i < 40 * kLuma; ++i) {
    const bool green = (i + i / 64) % 2 == 1;
    clip += static_cast<char>(i >= 10 * kLuma ? 90 + i % 64 / 8 * 4 : green == (i % 64 < 16) ? 40 : 120);
  }
  write("in.raw", clip);
  write("auto.yaml",
        "version: 1\nstages: [demosaic, tone]\n" + kQuickToSwitch + "  night: {tone.gain: 0.01}\n");
  ok("ispd process in.raw --format SRGGB8 --size 64x48 -c auto.yaml -o out.y4m");
  EXPECT_EQ(colorsOf("out.y4m").size(), 40u);
  EXPECT_EQ(runsOf(colorsOf("out.y4m")), "cg");
  const std::string pictures = read("out.y4m");
  EXPECT_LT(static_cast<unsigned char>(pictures[pictures.size() - kLuma]), 40);
}

TEST_F(Outdoors, ExplainsBadSettings) {
  const auto check = [&](const std::string& yaml, std::initializer_list<std::string_view> words) {
    configure("light: 40", yaml);
    return fails("ispd check cam.yaml", words);
  };
  EXPECT_TRUE(check("day_night: {night_below_lux: 20}", {"cam.yaml:5", "day_above_lux", "1.5 times"}));
  EXPECT_TRUE(check("day_night: {lamp_gpio: 17}", {"cam.yaml:5", "gpiochip0:17"}));
  EXPECT_TRUE(check("day_night: {filter_in_gpio: 'gpiochip0:1'}", {"filter_out_gpio"}));
  EXPECT_TRUE(check("day_night: {filter_gpio: 'gpiochip0:1', lamp_gpio: 'gpiochip0:1'}", {"twice"}));
  EXPECT_TRUE(check("day_night:\n  mode: day\n  night: {tone.gian: 2}", {"cam.yaml:7", "gain"}));
  EXPECT_TRUE(check("day_night: {night: {nml.strength: 2}}", {"unknown section 'nml'"}));
  EXPECT_TRUE(check("day_night: {night: {source.size: 32x32}}", {"night cannot change source.size"}));
  EXPECT_TRUE(check("day_night: {night: {privacy.masks: []}}", {"night cannot change privacy.masks"}));
  EXPECT_TRUE(check("focus: {region: [0.5, 0.5, 0.75, 0.25]}", {"cam.yaml:5", "inside the frame"}));
}

TEST_F(Outdoors, SwitchesAPulsedFilterAndALampAndLeavesTheLampOff) {
  if (!ISPD_HAS_GPIO)
    GTEST_SKIP() << "built without libgpiod";
  write("gpiochip-test", "");
  configure("light: 400",
            kQuickToSwitch +
                "  filter_in_gpio: ./gpiochip-test:5\n  filter_out_gpio: ./gpiochip-test:GPIO6\n"
                "  filter_pulse_ms: 20\n  lamp_gpio: ./gpiochip-test:17\n  lamp_active_low: true\n");
  start();
  EXPECT_TRUE(holds(ok(ctl("status --json")), {"\"day_night\": \"day\"", "\"focus\": null"}));
  EXPECT_TRUE(fails(ctl("set day_night.lamp_gpio=./gpiochip-test:18"), {"restart"}));
  EXPECT_TRUE(fails(ctl("focus"), {"no focus motor"}));
  ok(ctl("set source.light=0.5"));
  await("\"day_night\": \"night\"");
  EXPECT_TRUE(holds(ok(ctl("status")), {"day/night   night"}));
  ok("for try in $(seq 1000); do grep -q 6=1 levels && break; sleep 0.02; done");
  TearDown();
  const auto levelsOf = [&](const std::string& line) {
    return ok("sed -n 's/^" + line + "=//p' levels | tr -d '\\n'");
  };
  EXPECT_EQ(levelsOf("5"), "010");
  EXPECT_EQ(levelsOf("6"), "010");
  EXPECT_EQ(levelsOf("17"), "101");
}

TEST_F(Outdoors, StreamsOnWithALineThatItCannotHave) {
  if (!ISPD_HAS_GPIO)
    GTEST_SKIP() << "built without libgpiod";
  write("gpiochip-test", "");
  for (const auto& [line, cause] : {std::pair{"./gpiochip-test:4", "who has it"},
                                    {"./gpiochip-test:99", "gpioinfo lists"},
                                    {"./gpiochip-test:LAMP", "cannot find the line"},
                                    {"./absent:1", "cannot open the chip"}}) {
    configure("light: 1", std::string("day_night:\n  filter_gpio: ") + line);
    const Outcome outcome = sh(withChip() + "ispd run -c cam.yaml --socket socket --frames 3");
    EXPECT_TRUE(holds(outcome.err, {line, cause}));
    EXPECT_EQ(colorsOf("out.y4m"), "ggg");
  }
}

TEST_F(Outdoors, FocusesOnceAndAgainOnDemand) {
  configure("focus_motor: true, defocus: 4, subject: 0.65, light: 400", "focus: {mode: once}\n");
  const auto position = [&] { return std::stod(ok(ctl("status | sed -n 's/^focus.* lens at //p'"))); };
  start();
  await("\"state\": \"focused\"");
  const double first = position();
  EXPECT_NEAR(first, 0.65, 0.1);
  ok(ctl("set source.subject=0.25 && ") + ctl("record clip.ispd --frames 45"));
  EXPECT_EQ(position(), first);
  ok(ctl("focus"));
  await("\"state\": \"focused\"");
  EXPECT_NEAR(position(), 0.25, 0.1);

  ok(ctl("set focus.mode=manual focus.position=0.875"));
  await("\"position\": 0.875");
  EXPECT_TRUE(fails(ctl("focus"), {"manual"}));
}

}  // namespace
}  // namespace ispd::test
