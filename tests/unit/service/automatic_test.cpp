#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "daemon/sources/simulated/sensor_model.h"
#include "daemon/sources/simulated/simulated_source.h"
#include "daemon/stream/exposure_loop.h"
#include "isp/base/scratch_folder.h"
#include "isp/control/controller.h"
#include "isp/control/grey_locus.h"
#include "isp/pipeline/pipeline.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

constexpr Size kSize{256, 144};

/// The simulated camera, still, with the exposure loop closed around it.
class Rig {
public:
  explicit Rig(const Settings& settings, ExposureSettings exposure = {}) : exposure_(std::move(exposure)) {
    for (const Settings& some : {Settings{{"size", "256x144"}, {"shake", "0"}, {"motion", "0"}}, settings}) {
      for (const auto& [name, value] : some)
        camera->set(name, value);
    }
    const StreamInfo stream = camera->open();
    Plan plan(stream.format, stream.sensor, chainOf({"black_level", "white_balance", "demosaic", "tone"}));
    plan.addOutput({formatOf("GREY", kSize)});
    static const auto kDevice = compute::openDevice({});
    pipeline_.emplace(kDevice, std::move(plan));
    limits_ = stream.exposure.value_or(ExposureLimits{});
    limits_.slowestMs = camera->allowFramesUpTo(exposure_.minFps ? 1000 / *exposure_.minFps : 0);
    frameMs_ = static_cast<float>(1000 / stream.fps.value());
    loop_.emplace(*camera, stream, exposure_, "");
  }

  /// Returns the last frame's mean, roughly in proportion to light.
  double run(int frames = 1) {
    for (int i = 0; i < frames; ++i) {
      pipeline_->setCamera({exposure_, limits_, loop_->requested(), frameMs_});
      pipeline_->submit(camera->read(pipeline_->inputBuffer()).value_or(FrameMetadata{}));
      const Result& result = pipeline_->receive();
      loop_->send(*result.request);
      state = *result.controls;
      picture.assign(result.frames[0].bytes.begin(), result.frames[0].bytes.end());
    }
    return light(0, kSize.height);
  }

  double light(int top, int rows) const {
    const auto first = picture.begin() + top * kSize.width;
    return std::pow(std::accumulate(first, first + rows * kSize.width, 0.0) / (rows * kSize.width * 255),
                    2.2);
  }

  std::unique_ptr<Source> camera = makeSimulatedSource();
  FrameControls state;
  std::vector<uint8_t> picture;

private:
  ExposureSettings exposure_;
  ExposureLimits limits_;
  float frameMs_ = 0;
  std::optional<Pipeline> pipeline_;
  std::optional<ExposureLoop> loop_;
};

TEST(AutoExposure, SettlesAfterFourStopsWhateverTheDelays) {
  for (const auto& [exposure, gain] : {std::pair{"1", "1"}, {"2", "1"}, {"1", "4"}, {"4", "2"}, {"4", "4"}}) {
    Rig rig({{"light", "30"}, {"exposure_delay", exposure}, {"gain_delay", gain}});
    const double steady = rig.run(40);
    for (const char* lux : {"480", "7680", "480", "30"}) {
      rig.camera->set("light", lux);
      rig.run(14);
      std::vector<double> after(20);
      double digitalGain = 0;
      for (double& light : after) {
        light = rig.run();
        digitalGain += rig.state.digitalGain / 20;
      }
      const auto [least, most] = std::minmax_element(after.begin(), after.end());
      SCOPED_TRACE(fmt::format("delays {} and {}, {} lux", exposure, gain, lux));
      EXPECT_LT(*most / *least, 1.02);
      EXPECT_NEAR(after.back() / steady, 1, 0.04);
      EXPECT_NEAR(digitalGain, 1.75, 0.4);
    }
  }
}

TEST(AutoExposure, LeavesNoBandsUnderFlickeringLight) {
  const auto banding = [](const char* hertz, const char* lux, ExposureSettings::Flicker flicker) {
    Rig rig({{"light", lux}, {"flicker", hertz}, {"flicker_depth", "0.5"}, {"noise", "0"}, {"fps", "29"}},
            {.flicker = flicker});
    rig.run(30);
    double worst = 0;
    for (int frame = 0; frame < 4; ++frame) {
      std::array<double, 12> bands{};
      for (size_t i = 0; i < bands.size(); ++i)
        bands[i] = rig.light(12 * i, 12);
      rig.run();
      for (size_t i = 0; i < bands.size(); ++i)
        worst = std::max(worst, std::abs(rig.light(12 * i, 12) / bands[i] - 1));
    }
    return worst;
  };
  using enum ExposureSettings::Flicker;
  EXPECT_GT(banding("50", "500", Off), 0.05);
  for (const char* lux : {"40", "500", "800"}) {
    EXPECT_LT(banding("50", lux, Hz50), 0.01) << lux;
    EXPECT_LT(banding("60", lux, Hz60), 0.01) << lux;
  }
}

TEST(AutoExposure, RemovesBandsWithinThreeSecondsWithNoSetting) {
  for (const int fps : {25, 30}) {
    for (const int hertz : {50, 60}) {
      for (const char* lux : {"400", "900"}) {
        SCOPED_TRACE(fmt::format("{} Hz at {} fps, {} lux", hertz, fps, lux));
        Rig rig({{"light", lux},
                 {"flicker", std::to_string(hertz)},
                 {"fps", std::to_string(fps)},
                 {"shake", "1.5"},
                 {"motion", "1"}});
        rig.run(3 * fps);
        EXPECT_EQ(rig.state.flicker.mainsHz, hertz);
        EXPECT_NEAR(std::remainder(rig.state.metadata.exposureMs, flickerPeriodMs(hertz)), 0, 0.01);
      }
    }
  }
}

TEST(AutoExposure, FindsNoFlickerInSteadyLight) {
  for (const char* shake : {"0", "1.5", "12"}) {
    Rig rig({{"light", "260"}, {"shake", shake}, {"motion", "8"}, {"noise", "3"}});
    for (int frame = 0; frame < 120; ++frame) {
      rig.run();
      ASSERT_EQ(rig.state.flicker.mainsHz, 0) << shake;
    }
  }
}

TEST(AutoExposure, SlowsDownOnlyInTheDark) {
  Rig rig({{"light", "60"}}, {.minFps = 10});
  const auto periodMs = [&] {
    const int64_t before = rig.state.metadata.timestampNs;
    rig.run();
    return static_cast<double>(rig.state.metadata.timestampNs - before) / 1e6;
  };
  const double brightness = rig.run(30);
  EXPECT_NEAR(periodMs(), 33.33, 0.01);
  rig.camera->set("light", "4");
  EXPECT_NEAR(rig.run(15) / brightness, 1, 0.05);
  EXPECT_EQ(rig.state.metadata.exposureMs, 100);
  EXPECT_NEAR(periodMs(), 100, 0.01);
  rig.camera->set("light", "60");
  EXPECT_NEAR(rig.run(15) / brightness, 1, 0.05);
  EXPECT_NEAR(periodMs(), 33.33, 0.01);
}

TEST(LuxEstimate, FollowsTheLightWhateverTheExposure) {
  Rig rig({});
  for (const int lux : {5, 300, 20000}) {
    rig.camera->set("light", std::to_string(lux));
    rig.run(30);
    EXPECT_NEAR(rig.state.lux / lux, 1, 0.1) << lux;
  }
}

TEST(AutoExposure, FollowsCompensationAndRegion) {
  const auto exposure = [](const Metering& metering) {
    Rig rig({}, {.metering = metering});
    rig.run(40);
    return rig.state.metadata.exposure() * rig.state.digitalGain;
  };
  const float plain = exposure({});
  EXPECT_NEAR(exposure({.compensation = -1}) / plain, 0.5, 0.02);
  // The window.
  EXPECT_LT(exposure({.region = {0.06f, 0.06f, 0.18f, 0.3f}}) / plain, 0.6);
}

TEST(AutoExposure, TakesShutterBeforeGain) {
  const auto split = [](float total, const ExposureSettings& settings) {
    const ExposureRequest request = splitExposure(total, {0.1f, 33, 1, 16}, settings);
    return std::pair(request.exposureMs, request.analogueGain);
  };
  using enum ExposureSettings::Flicker;
  EXPECT_EQ(split(20, {}), std::pair(20.0f, 1.0f));
  EXPECT_EQ(split(66, {}), std::pair(33.0f, 2.0f));
  EXPECT_EQ(split(1e4f, {.maxShutterMs = 8, .maxGain = 4}), std::pair(8.0f, 4.0f));
  EXPECT_EQ(split(25, {.flicker = Hz50}), std::pair(20.0f, 1.25f));
  EXPECT_EQ(split(2, {.flicker = Hz50}), std::pair(2.0f, 1.0f));
  EXPECT_EQ(split(10, {.flicker = Hz50, .maxShutterMs = 5}), std::pair(5.0f, 2.0f));
}

TEST(AutoExposure, TakesSomeGainBeforeSlowingDown) {
  const auto split = [](float total, const ExposureSettings& settings) {
    const ExposureRequest request = splitExposure(total, {0.1f, 33, 1, 16, 100}, settings);
    return std::pair(request.exposureMs, request.analogueGain);
  };
  EXPECT_EQ(split(99, {}), std::pair(33.0f, 3.0f));
  EXPECT_EQ(split(200, {}), std::pair(50.0f, 4.0f));
  EXPECT_EQ(split(800, {}), std::pair(100.0f, 8.0f));
  EXPECT_EQ(split(120, {.maxGain = 2}), std::pair(60.0f, 2.0f));
  EXPECT_EQ(split(800, {.maxShutterMs = 50}), std::pair(50.0f, 16.0f));
  EXPECT_EQ(split(225, {.flicker = ExposureSettings::Flicker::Hz50}), std::pair(50.0f, 4.5f));
}

TEST(AutoExposure, ACameraStartsWhereItLeftOff) {
  struct Camera final : Source {
    Params params() override { return {}; }
    bool isCamera() const override { return true; }
    StreamInfo open() override { return {.sensorName = "imx/219", .exposure = {{0.1f, 30, 1, 16}}}; }
    std::optional<FrameMetadata> read(std::span<uint8_t> /*frame*/) override { return {}; }
    void requestExposure(const ExposureRequest& request) override { last = request; }
    ExposureRequest last;
  };
  const ScratchFolder folder;
  Camera first;
  ExposureLoop(first, first.open(), {}, folder / "state").send({ExposureRequest{30, 16}});
  Camera second;
  const ExposureLoop again(second, second.open(), {}, folder / "state");
  EXPECT_EQ(second.last.exposureMs, 30);
  EXPECT_EQ(second.last.analogueGain, 16);
}

TEST(AutoBalance, GivesTheSameGainsAtAnyDepth) {
  const auto gains = [](const char* format) {
    Rig rig({{"format", format}, {"temperature", "3500"}});
    rig.run(40);
    return rig.state.balance;
  };
  const Vector3 ten = gains("SRGGB10");
  for (const char* format : {"SRGGB8", "SRGGB12"}) {
    const Vector3 other = gains(format);
    EXPECT_NEAR(other[0] / ten[0], 1, 0.01) << format;
    EXPECT_NEAR(other[2] / ten[2], 1, 0.01) << format;
  }
}

TEST(AutoBalance, FindsTheSimulatedLightAndHoldsItWhileThingsMove) {
  for (const int kelvin : {2200, 4500, 10000}) {
    Rig rig({{"temperature", std::to_string(kelvin)}, {"motion", "4"}, {"shake", "1.5"}});
    const Vector3 white = simulated::whiteResponse(kelvin);
    const auto castAfter = [&](int frames) {
      rig.run(frames);
      const Vector3 grey = Matrix3::diagonal(rig.state.balance) * white;
      return Chroma{std::log(grey[0] / grey[1]), std::log(grey[2] / grey[1])};
    };
    const Chroma settled = castAfter(25);
    // The room's wall is blue, and at this size the chart's greys fill few zones.
    EXPECT_LT(settled.length(), 0.11) << kelvin;
    for (int frame = 0; frame < 30; frame += 5)
      EXPECT_LT((castAfter(5) - settled).length(), 0.01) << kelvin;
  }
}

TEST(AutoBalance, RecoversFromBlackAndSaturatedFrames) {
  Rig rig({});
  const double brightness = rig.run(30);
  const Vector3 gains = rig.state.balance;
  for (const char* lux : {"0", "100000"}) {
    rig.camera->set("light", lux);
    for (int i = 0; i < 20; ++i) {
      rig.run();
      ASSERT_TRUE(std::isfinite(dot(rig.state.balance, rig.state.balance) * rig.state.digitalGain));
    }
    rig.camera->set("light", "40");
    EXPECT_NEAR(rig.run(50) / brightness, 1, 0.03);
    EXPECT_NEAR(rig.state.balance[0] / gains[0], 1, 0.02);
    EXPECT_NEAR(rig.state.balance[2] / gains[2], 1, 0.02);
  }
}

}  // namespace
}  // namespace ispd::test
