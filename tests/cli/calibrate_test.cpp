#include <cmath>
#include <cstdlib>

#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

class CalibrateCommand : public Shell {
protected:
  void SetUp() override {
    write("cam.yaml",
          "version: 1\nsource: {type: simulated, size: 400x225, format: SGBRG10P, light: 900}\n"
          "sensor: sensor.yaml\nsinks: [{type: file, path: out.y4m}]\n");
  }

  static double numberAfter(const std::string& text, std::string_view words) {
    const size_t at = text.find(words);
    return at == std::string::npos ? 1e9 : std::strtod(&text[at + words.size()], nullptr);
  }

  const std::string dark_ = "ispd calibrate dark -c cam.yaml -o sensor.yaml --frames 2";
  const std::string search_ = "ispd calibrate chart -c cam.yaml -o sensor.yaml --frames 2";
  const std::string chart_ = search_ + " --corners 186,119,263,119,263,166,186,166";
};

TEST_F(CalibrateCommand, ExposesTheCameraAndAddsToTheProfile) {
  const std::string dark = ok(dark_ + " --set source.light=0");
  EXPECT_NEAR(numberAfter(dark, "black level: "), 64, 0.2);
  EXPECT_TRUE(holds(dark, {"hot pixels: 8,", "at gain 8", "sensor-dark.png"}));

  // The camera starts overexposed, and the lights differ too much for any one exposure to suit both.
  EXPECT_LT(numberAfter(ok(chart_ + " --temperature 4500"), "before, "), 2);
  EXPECT_LT(numberAfter(ok(search_ +
                           " --set source.light=100 --set source.temperature=2800 --set source.backlight=6"),
                        "before, "),
            2);
  const std::string profile = read("sensor.yaml");
  EXPECT_TRUE(holds(profile, {"{kelvin: 4500,"}));
  EXPECT_NEAR(numberAfter(profile, "{kelvin: "), 2800, 200);
  EXPECT_NEAR(numberAfter(profile, "shot: ") * 12000, 1, 0.25);
  EXPECT_EQ(read("sensor-chart.png").substr(1, 3), "PNG");
  ok("ispd check cam.yaml");
}

TEST_F(CalibrateCommand, RefusesWithTheReasonAndLeavesTheProfile) {
  const std::string profile = "version: 1\nblack: 4096\n";
  write("sensor.yaml", profile);
  EXPECT_TRUE(fails(dark_, {"not a dark frame", "cover the lens"}));
  EXPECT_TRUE(
      fails(chart_ + " --set exposure.mode=manual", {"clipped", "source.exposure_ms", "20 ms at gain 8"}));
  EXPECT_TRUE(fails(chart_ + " --set source.light=0", {"too dark", "changing the light"}));
  EXPECT_TRUE(fails("ispd calibrate flat -c cam.yaml -o sensor.yaml --frames 1", {"flat field"}));
  EXPECT_TRUE(fails(search_ + " --set source.light=0", {"no chart was found", "--corners"}));
  EXPECT_TRUE(fails("ispd calibrate drak -c cam.yaml -o sensor.yaml", {"dark"}));
  EXPECT_TRUE(fails("ispd calibrate dark -o sensor.yaml", {"-c"}));
  EXPECT_TRUE(fails("ispd calibrate dark -c cam.yaml -o cam.yaml", {"would overwrite"}));
  EXPECT_TRUE(fails(chart_ + " --set black_level.level=2000", {"level is 2000"}));
  EXPECT_EQ(read("sensor.yaml"), profile);
  EXPECT_EQ(read("sensor-chart.png"), "");
}

TEST_F(CalibrateCommand, PutsTheLensWhereItIsTold) {
  const std::string blurred =
      search_ + " --size 640x360 --set source.focus_motor=true --set source.defocus=40";
  EXPECT_TRUE(holds(sh(blurred).err, {"set focus.position", "no chart was found"}));
  EXPECT_LT(numberAfter(ok(blurred + " --set focus.position=0.55"), "before, "), 2);
}

TEST_F(CalibrateCommand, ShowsNoChartThatIsUnderAMask) {
  const std::string masks = "set: {privacy.masks: [[[0.5, 0], [1, 0], [1, 1], [0.5, 1]]]}\n";
  write("tuning.yaml", "version: 1\n" + masks);
  EXPECT_TRUE(fails("STATE_DIRECTORY=$PWD " + chart_, {"privacy mask covers patch"}));
  write("cam.yaml", read("cam.yaml") + masks);
  EXPECT_TRUE(fails(search_, {"no chart was found"}));
  EXPECT_TRUE(fails(search_ + " --set privacy.drawn_at=800x450", {"drawn at 800x450"}));
  EXPECT_EQ(read("sensor-chart.png"), "");
  EXPECT_LT(numberAfter(ok(search_ + " --set 'privacy.masks=[[[0, 0], [0.4, 0], [0, 1]]]'"), "before, "), 2);
  EXPECT_TRUE(holds(ok(dark_ + " --set source.light=0"), {"hot pixels: 8,"}));
}

TEST_F(CalibrateCommand, KeepsOneUnitsFlawsOutOfTheModelsProfile) {
  EXPECT_TRUE(holds(ok(dark_ + " --set source.light=0"), {"sensor.unit.yaml"}));
  EXPECT_EQ(read("sensor.yaml").find("hot_pixels"), std::string::npos);
  const std::string unit = read("sensor.unit.yaml");
  EXPECT_TRUE(holds(unit, {"hot_pixels:"}));
  ok(chart_);
  // The black level would go into it, and the service would then not start.
  EXPECT_TRUE(fails("ispd calibrate dark -c cam.yaml -o sensor.unit.yaml", {"give sensor.yaml"}));
  EXPECT_EQ(read("sensor.unit.yaml"), unit);

  // As the first release wrote it.
  const std::string whole = "version: 1\nblack: 4096\nhot_pixels: {size: 400x225, at: [[7, 9]]}\n";
  write("old.yaml", whole);
  const std::string chart = "ispd calibrate chart -c cam.yaml --frames 1 --sensor old.yaml -o ";
  EXPECT_TRUE(holds(sh(chart + "other.yaml").err, {"are not copied"}));
  EXPECT_EQ(ok("grep -l hot_pixels o*.yaml"), "old.yaml\n");
  ok(chart + "old.yaml");
  EXPECT_EQ(ok("grep -l '7, 9' o*.yaml"), "old.1.yaml\nold.unit.yaml\n");
}

TEST_F(CalibrateCommand, PutsTheFilterInAndTheLampOffOrMeasuresNothing) {
  if (!ISPD_HAS_GPIO)
    GTEST_SKIP() << "built without libgpiod";
  write("gpiochip-test", "");
  write("cam.yaml", read("cam.yaml") +
                        "day_night: {mode: night, filter_in_gpio: './gpiochip-test:5', filter_pulse_ms: 1,\n"
                        "  filter_out_gpio: './gpiochip-test:6', lamp_gpio: './gpiochip-test:17'}\n");
  const Outcome withNoChip = sh(chart_);
  EXPECT_TRUE(holds(withNoChip.err, {"error", "cannot open the chip"}));
  EXPECT_EQ(read("sensor.yaml"), "");

  ok("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" ISPD_PRELOADED_GPIO " " + chart_);
  EXPECT_EQ(ok("grep -v ^5= levels | sort -u; grep ^5= levels"), "17=0\n6=0\n5=0\n5=1\n5=0\n");
}

TEST_F(CalibrateCommand, AFlatOfAnotherSizeCutsNoTableDown) {
  // The light falls to 1 / 2.2 in the corners of 320x240, and a smaller frame is the middle of that.
  const auto calibrateFlat = [&](int width, int height, int kelvin) {
    std::string frame;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const double radius = std::hypot(x + 0.5 - width / 2.0, y + 0.5 - height / 2.0) / 200;
        const long count = std::lround(3000 / (1 + 1.2 * radius * radius));
        frame += {static_cast<char>(count & 255), static_cast<char>(count >> 8)};
      }
    }
    write("flat.raw", frame);
    ok(fmt::format(
        "ispd calibrate flat flat.raw --format SRGGB12 --size {}x{} --temperature {} -o sensor.yaml", width,
        height, kelvin));
  };
  const auto cornerGain = [&](int kelvin) {
    const std::string profile = read("sensor.yaml");
    return numberAfter(profile.substr(profile.find(fmt::format("kelvin: {}", kelvin))), "[");
  };
  const std::string first = "version: 1\nblack: 0  # from the data sheet\n";
  write("sensor.yaml", first);
  // Only root can give the file away.
  const std::string access =
      ok("chmod 640 sensor.yaml; chown 12:34 sensor.yaml; stat -c %u:%g:%a sensor.yaml");
  calibrateFlat(192, 144, 8000);
  EXPECT_NEAR(cornerGain(8000), 1.43, 0.02);
  calibrateFlat(320, 240, 3000);
  const double measured = cornerGain(3000);
  EXPECT_NEAR(measured, 2.2, 0.02);
  calibrateFlat(192, 144, 5000);
  EXPECT_EQ(cornerGain(3000), measured);
  EXPECT_NEAR(cornerGain(5000), 2.2, 0.04);
  EXPECT_NEAR(cornerGain(8000), 2.2, 0.04);
  EXPECT_TRUE(holds(read("sensor.yaml"), {"size: 320x240"}));

  EXPECT_EQ(read("sensor.1.yaml"), first);
  EXPECT_EQ(ok("stat -c %u:%g:%a sensor.yaml sensor.1.yaml"), access + access);
}

TEST_F(CalibrateCommand, FindsRealCharts) {
  if (!std::getenv("ISPD_TEST_DATA"))
    GTEST_SKIP() << "ISPD_TEST_DATA is not set";
  for (const auto& [file, corners] :
       {std::pair{
            "chart_1920x1080_SBGGR10P.raw --size 1920x1080 --format SBGGR10P --set black_level.level=64",
            "338,179,1572,174,1569,902,340,902"},
        {"office_2592x1536_SGRBG8.raw --size 2592x1536 --format SGRBG8 --set black_level.level=12.5",
         "627,1178,1061,1185,1057,1442,637,1428"}}) {
    const std::string command = fmt::format("ispd calibrate chart $ISPD_TEST_DATA/raw/{} -o real.yaml", file);
    const double given = numberAfter(ok(command + " --corners " + corners), "before, ");
    EXPECT_NEAR(numberAfter(ok(command), "before, "), given, 0.11) << file;
  }
  EXPECT_TRUE(
      fails("ispd calibrate chart $ISPD_TEST_DATA/raw/rose_768x512_SRGGB14.raw --size 768x512 --format "
            "SRGGB14 -o x.yaml",
            {"no chart was found"}));
}

TEST_F(CalibrateCommand, AcceptsRealCaptures) {
  if (!std::getenv("ISPD_TEST_DATA"))
    GTEST_SKIP() << "ISPD_TEST_DATA is not set";
  const auto calibrate = [&](const std::string& subject, const std::string& size, const std::string& format) {
    return fmt::format(
        "ispd calibrate {0} $ISPD_TEST_DATA/raw/{0}_{1}_{2}.raw --size {1} --format {2} -o {0}.yaml", subject,
        size, format);
  };
  const std::string dark = ok(calibrate("dark", "1920x1080", "SBGGR12"));
  EXPECT_GT(numberAfter(dark, "above black: "), 2000);
  EXPECT_LT(numberAfter(dark, "before, "), 20);
  EXPECT_EQ(read("dark.yaml").find("noise"), std::string::npos);

  EXPECT_LT(numberAfter(ok(calibrate("flat", "1160x800", "SBGGR10P") + " --stride 1472"), "before, "), 2);

  const std::string options = " --corners 338,179,1572,174,1569,902,340,902 --set black_level.level=64";
  EXPECT_LT(numberAfter(ok(calibrate("chart", "1920x1080", "SBGGR10P") + options), "before, "), 7.3);
  EXPECT_TRUE(holds(read("chart.yaml"), {"black: [4096,"}));
  EXPECT_TRUE(
      fails(calibrate("chart", "1920x1080", "SBGGR10P") + options + " --format SRGGB10P", {"swapped"}));
}

}  // namespace
}  // namespace ispd::test
