#include <malloc.h>

#include <random>

#include "tests/support/errors.h"
#include "tests/support/plans.h"
#include "tests/unit/service/serving.h"

namespace ispd::test {
namespace {

const std::string kChain = "stages:\n- {type: tone, gain: 2}\n- {type: nlm, sigma: 5}\n";
const std::string kNoShedding = "compute: {shed_load: false}\n";

class LiveTuning : public Serving {
protected:
  void set(const std::string& key, const std::string& value) { remote().set({{key, value}}); }

  /// "value from origin".
  std::string shown(const std::string& section, const std::string& name) {
    for (const SectionState& state : remote().sections()) {
      for (const SectionState::Value& value : state.values) {
        if (state.name == section && value.param.name() == name)
          return value.param.get() + " from " + value.origin.substr(value.origin.rfind('/') + 1);
      }
    }
    return {};
  }

  float appliedGain() {
    const std::shared_ptr<const Snapshot> snapshot = remote().watch({{View::Raw}})->next(30s);
    return snapshot ? snapshot->digitalGain : 0;
  }

  bool reportsError(const std::string& text) {
    return eventually([&] { return remote().status().lastError.find(text) != std::string::npos; });
  }

  bool runs(const std::string& pass) {
    const std::vector<PassCost> passes = remote().status().timings.value_or(TimingReport{}).passes;
    return std::any_of(passes.begin(), passes.end(),
                       [&](const PassCost& cost) { return cost.pass.name.starts_with(pass); });
  }
};

TEST(Topology, ChangesWhenALiveValueNeedsOtherKernels) {
  const auto withWidth = [](const char* width) {
    config::Config config{.source = {.type = "simulated", .name = "source"}};
    config.set({"nlm.h", width});
    return ispd::Setup::make(config, {.format = formatOf("NV12", {64, 48})}).topology;
  };
  EXPECT_EQ(withWidth("auto").passes, withWidth("10").passes);
  EXPECT_FALSE(withWidth("auto") == withWidth("10"));
  EXPECT_TRUE(withWidth("10") == withWidth("20"));
}

TEST_F(LiveTuning, ChangesActAllOrNone) {
  start(kChain + kNoShedding);
  EXPECT_EQ(shown("tone", "gain"), "2 from cam.yaml:4");
  set("tone.gain", "3.0");
  EXPECT_EQ(appliedGain(), 3);
  EXPECT_TRUE(failsWith(
      [&] {
        remote().set({{"tone.gain", "4"}, {"nlm.search", "4"}});
      },
      {"nlm.search", "odd"}));
  EXPECT_TRUE(failsWith([&] { set("source.size", "64x64"); }, {"restart"}));
  EXPECT_TRUE(failsWith([&] { set("tnr.frames", "4"); }, {"no 'tnr'"}));
  device.compilerBroken = true;
  EXPECT_TRUE(failsWith(
      [&] {
        remote().set({{"tone.gain", "4"}, {"nlm.search", "5"}});
      },
      {"does not build"}));
  device.compilerBroken = false;
  EXPECT_EQ(shown("tone", "gain"), "3 from live");
  EXPECT_EQ(appliedGain(), 3);

  EXPECT_TRUE(eventually([&] { return runs("nlm"); }));
  set("nlm.enabled", "off");
  EXPECT_TRUE(eventually([&] { return !runs("nlm"); }));
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(LiveTuning, APreviewThatCannotBeBuiltLeavesTheStreamAlone) {
  start(kChain + kNoShedding);
  std::shared_ptr<Watch> held = remote().watch({{View::Raw}});
  ASSERT_TRUE(held->next(30s));
  device.compilerBroken = true;
  EXPECT_TRUE(failsWith<Error>([&] { remote().watch({{View::After}})->next(30s); }, {"does not build"}));
  EXPECT_TRUE(held->next(30s));

  // The end of the last watch asks for a build too.
  held.reset();
  EXPECT_TRUE(
      eventually([&, goal = remote().status().frames + 50] { return remote().status().frames > goal; }));
  set("tone.gain", "3");
  EXPECT_EQ(appliedGain(), 3);

  device.compilerBroken = false;
  EXPECT_TRUE(remote().watch({{View::After}})->next(30s));
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(LiveTuning, AWatchThatComesAsTheLastOneLeavesGetsItsViewInEveryFrame) {
  start(kChain + kNoShedding);
  std::shared_ptr<Watch> watch = remote().watch({{View::After}});
  ASSERT_TRUE(watch->next(30s));
  device.buildsHang = true;
  watch.reset();
  EXPECT_TRUE(eventually([&] { return device.buildStuck.load(); }));
  watch = remote().watch({{View::After}, 100});
  EXPECT_TRUE(keepsWriting(first));
  device.buildsHang = false;
  for (int i = 0; i < 50; ++i) {
    const std::shared_ptr<const Snapshot> snapshot = watch->next(30s);
    ASSERT_TRUE(snapshot && snapshot->views[0]) << i;
  }
}

TEST_F(LiveTuning, AThousandChangesLoseNoFrameAndNoMemory) {
  std::atomic<uint64_t> next = 0;
  std::atomic<int> lost = 0;
  observe = [&](const Result& result) { lost += result.frames[0].metadata.sequence != next++; };
  start(kChain + "- {type: superres, enabled: false, iterations: 1, radius: 1}\n" + kNoShedding);
  ASSERT_TRUE(shows(first, 200));
  const std::vector<config::Setting> changes{
      {"tone.gain", "1.5"}, {"tone.gain", "auto"}, {"tone.gain", "-1"},       {"nlm.strength", "2"},
      {"nlm.search", "5"},  {"nlm.search", "7"},   {"nlm.strenght", "1"},     {"exposure.compensation", "1"},
      {"nonsense", ""},     {"nlm.sigma", "0,5"},  {"superres.enabled", "1"}, {"superres.enabled", "0"}};
  std::mt19937 random(1);
  int refused = 0;
  const auto bytesAfter = [&](int count) {
    for (int i = 0; i < count; ++i) {
      try {
        remote().set({changes[random() % changes.size()]});
      } catch (const InputError&) {
        ++refused;
      }
    }
    remote().revert(Remote::Revert::Live);
    return mallinfo2().uordblks;
  };
  const size_t before = bytesAfter(200);
  EXPECT_LT(bytesAfter(800), before + 500'000);
  EXPECT_GT(refused, 250);
  EXPECT_EQ(remote().status().dropped, 0u);
  stop();
  EXPECT_EQ(lost, 0);
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(LiveTuning, ReloadKeepsLiveChangesAndRefusesABadFile) {
  start(kChain + kNoShedding);
  set("nlm.strength", "2");
  configure("stages:\n- {type: tone, gain: 500}\n");
  EXPECT_TRUE(failsWith([&] { remote().reload(); }, {"cam.yaml:4", "256"}));
  EXPECT_EQ(appliedGain(), 2);
  configure(kChain + kNoShedding + "set: {tone.gain: 4, source.fps: 10}");
  EXPECT_EQ(remote().reload().needsRestart, std::vector<std::string>{"source.fps"});
  EXPECT_EQ(appliedGain(), 4);
  EXPECT_EQ(shown("nlm", "strength"), "2 from live");
  configure("stages: [tone]");
  EXPECT_TRUE(remote().reload().needsRestart.empty());
}

TEST_F(LiveTuning, SavesOnlyWhatChangedAndCanUndoIt) {
  useLoopbacks();
  start(kChain + kNoShedding);
  remote().set({{"tone.gain", "2"}, {"nlm.strength", "1.5"}});
  const Layers::Settings saved = SavedTuning(remote().save()).read();
  ASSERT_EQ(saved.size(), 1u);
  EXPECT_EQ(saved[0].key, "nlm.strength");
  set("nlm.strength", "3");
  remote().save();
  stop();

  start(kChain + kNoShedding);
  EXPECT_EQ(shown("nlm", "strength"), "3 from tuning.yaml:4");
  set("nlm.strength", "4");
  remote().revert(Remote::Revert::Live);
  EXPECT_EQ(shown("nlm", "strength"), "3 from tuning.yaml:4");
  remote().revert(Remote::Revert::LastSave);
  EXPECT_EQ(shown("nlm", "strength"), "1.5 from tuning.yaml:4");
  remote().revert(Remote::Revert::All);
  EXPECT_EQ(shown("nlm", "strength"), "1 from default");
  remote().revert(Remote::Revert::LastSave);
  stop();

  start("stages: [tone]");
  EXPECT_EQ(shown("tone", "gain"), "auto from default");
  EXPECT_EQ(camera.starts, 0);
}

TEST_F(LiveTuning, AWatchStartsTheCameraAndAStuckOneHoldsUpNothing) {
  useLoopbacks();
  start(kChain + kNoShedding);
  std::shared_ptr<Watch> watch = remote().watch({{View::Raw, View::After, View::Motion}, 4, true});
  ASSERT_TRUE(eventually([&] { return watch->missed() > 10; }));
  for (uint64_t i = 0; i < 4; ++i) {
    const std::shared_ptr<const Snapshot> snapshot = watch->next(30s);
    ASSERT_TRUE(snapshot);
    EXPECT_EQ(snapshot->views[0].value_or(FrameCopy{}).metadata.sequence, i);
    EXPECT_EQ(snapshot->views[1].value_or(FrameCopy{}).format.describe(), "32x16 RGB24");
    EXPECT_FALSE(snapshot->views[2]);
  }
  watch.reset();
  EXPECT_TRUE(eventually([&] { return !camera.sensorOn; }));
}

TEST_F(LiveTuning, ShedsLoadInOrderAndSaysSo) {
  using Texts = std::vector<std::string>;
  device.slow = true;
  start("stages: [{type: superres, radius: 1, iterations: 8}, nlm]");
  EXPECT_TRUE(eventually([&] { return remote().status().shed == Texts{"superres.iterations=4"}; }));
  EXPECT_TRUE(eventually([&] {
    return remote().status().shed == Texts{"superres.iterations=2", "nlm.search=3", "motion.finest_level=1"};
  }));
  EXPECT_EQ(shown("nlm", "search"), "7 from default");
  set("compute.shed_load", "false");
  EXPECT_TRUE(eventually([&] { return remote().status().shed.empty(); }));
}

TEST_F(LiveTuning, AStepOfSheddingThatCannotBeBuiltLeavesTheStreamAlone) {
  start(kChain + kNoShedding);
  ASSERT_TRUE(shows(first, 200));
  device.outOfMemory = true;
  device.slow = true;
  set("compute.shed_load", "true");
  EXPECT_TRUE(reportsError("out of memory"));
  camera.scene = 90;
  EXPECT_TRUE(shows(first, 90));
  EXPECT_TRUE(eventually([&] { return remote().status().shed.empty(); }));
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(LiveTuning, PresetsAreCompiledBeforehandWithoutBuffers) {
  useLoopbacks();
  const auto warmUp = [&](const std::string& yaml) {
    start(yaml);
    EXPECT_TRUE(eventually([&] { return remote().status().state == "idle" && device.open == 0; }));
    stop();
    return std::pair(device.kernelsCompiled.exchange(0), device.buffersMade.exchange(0));
  };
  const auto [plainKernels, plainBuffers] = warmUp(kChain + kNoShedding);
  const auto [kernels, buffers] = warmUp(kChain);
  EXPECT_GT(kernels, plainKernels);
  EXPECT_EQ(buffers, plainBuffers);
}

TEST_F(LiveTuning, NightIsCompiledBeforehandAndLosesNoFrameWhileItIsBuilt) {
  std::atomic<uint64_t> next = 0;
  std::atomic<int> gaps = 0;
  observe = [&](const Result& result) {
    const uint64_t sequence = result.frames.front().metadata.sequence;
    gaps += next.exchange(sequence + 1) != sequence ? 1 : 0;
  };
  start(kChain + kNoShedding + "day_night: {mode: day, night: {nlm.enabled: false, tone.gain: 4}}\n");
  ASSERT_TRUE(eventually([&] { return runs("nlm"); }));
  const int dayKernels = device.kernelsCompiled;
  set("day_night.mode", "auto");
  EXPECT_TRUE(eventually([&] { return device.kernelsCompiled > dayKernels; }));

  device.buildsHang = true;
  auto change = std::async(std::launch::async, [&] { set("day_night.mode", "night"); });
  EXPECT_TRUE(eventually([&] { return device.buildStuck.load(); }));
  EXPECT_TRUE(keepsWriting(first));
  device.buildsHang = false;
  change.get();
  EXPECT_TRUE(eventually([&] { return remote().status().night && !runs("nlm"); }));
  set("day_night.night.tone.gain", "8");
  EXPECT_EQ(appliedGain(), 8);
  set("day_night.mode", "day");
  EXPECT_EQ(appliedGain(), 2);
  stop();
  EXPECT_EQ(gaps, 0);
}

TEST_F(LiveTuning, WhatNightChangesOutlastsAReloadASaveAndARestart) {
  const std::string yaml = kChain + kNoShedding + "day_night: {mode: night}\n";
  start(yaml);
  set("day_night.night.tone.gain", "8");
  remote().reload();
  remote().save();
  stop();
  start(yaml);
  EXPECT_EQ(appliedGain(), 8);
}

TEST_F(LiveTuning, APresetThatDoesNotCompileIsReportedBeforeItIsNeeded) {
  start(kChain + kNoShedding);
  ASSERT_TRUE(shows(first, 200));
  device.compilerBroken = true;
  set("compute.shed_load", "true");
  EXPECT_TRUE(reportsError("preset 'shed-1': it does not build"));
  camera.scene = 90;
  EXPECT_TRUE(shows(first, 90));
  EXPECT_EQ(camera.starts, 1);
}

TEST_F(LiveTuning, ARefusedRevertLeavesTheSavedTuningAlone) {
  start(kChain + kNoShedding);
  set("nlm.search", "5");
  const SavedTuning store(remote().save());
  device.compilerBroken = true;
  for (const Remote::Revert what : {Remote::Revert::All, Remote::Revert::LastSave}) {
    EXPECT_TRUE(failsWith([&] { remote().revert(what); }, {"does not build"}));
    EXPECT_EQ(store.read().size(), 1u);
    EXPECT_EQ(store.readPrevious().size(), 0u);
    EXPECT_EQ(shown("nlm", "search"), "5 from tuning.yaml:4");
  }
}

TEST_F(LiveTuning, ARevertThatCannotBeWrittenChangesNothing) {
  start(kChain + kNoShedding);
  set("tone.gain", "3");
  const std::string previous = remote().save() + ".previous";
  std::filesystem::remove(previous);
  std::filesystem::create_directory(previous);
  EXPECT_THROW(remote().revert(Remote::Revert::All), Error);
  EXPECT_EQ(shown("tone", "gain"), "3 from tuning.yaml:4");
  EXPECT_EQ(appliedGain(), 3);
}

TEST_F(LiveTuning, ABuildFromBeforeASuspendIsNotInstalled) {
  start(kChain + kNoShedding);
  ASSERT_TRUE(shows(first, 200));
  device.buildsHang = true;
  std::future<void> change = std::async(std::launch::async, [&] { set("nlm.search", "5"); });
  EXPECT_TRUE(eventually([&] { return device.buildStuck.load(); }));
  suspended = 1h;
  EXPECT_TRUE(eventually([&] { return !camera.sensorOn; }));
  device.buildsHang = false;
  change.get();
  camera.scene = 90;
  EXPECT_TRUE(shows(first, 90));
  EXPECT_EQ(device.timesOpened, 2);
  EXPECT_EQ(device.open, 1);
}

TEST(LoadShedder, RestoresWithHysteresis) {
  LoadShedder shedder(2);
  Clock::time_point now = Clock::now();
  const auto levelAfter = [&](Clock::duration time, double load) {
    for (const Clock::time_point end = now + time; now < end; now += 33ms)
      shedder.add(load, now);
    return shedder.level();
  };
  levelAfter(66ms, 5);
  EXPECT_EQ(levelAfter(5s, 0.9), 0u);
  EXPECT_EQ(levelAfter(5s, 1.2), 2u);
  EXPECT_EQ(levelAfter(60s, 0.8), 2u);
  EXPECT_EQ(levelAfter(6s, 0.5), 1u);
  // That did not last, so the next try comes later.
  EXPECT_EQ(levelAfter(1s, 1.2), 2u);
  EXPECT_EQ(levelAfter(8s, 0.5), 2u);
  EXPECT_EQ(levelAfter(15s, 0.5), 0u);
}

}  // namespace
}  // namespace ispd::test
