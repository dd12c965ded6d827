#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

const std::string kServed =
    "version: 1\nsource: {type: simulated, size: 64x48, fps: 100}\nsinks: [{type: file, path: out.y4m}]\n";
/// Lets a build without Pango take the overlay's text.
const std::string kWithoutDrawing = "--set overlay.enabled=false";

/// The service lives from `start` to `stop`, or to the end of the test, in a folder of its own.
class Ctl : public Shell {
protected:
  void SetUp() override { write("cam.yaml", kServed); }
  void TearDown() override { stop(); }

  void start(const std::string& options = "") const {
    ok("rm -f pid ended; (XDG_STATE_HOME=$PWD/state ispd run -c cam.yaml --socket socket " + options +
       " & echo $! >pid; "
       "wait $!; touch ended) >log 2>&1 & "
       "until [ -e ended ] || ispd ctl --socket socket status --json 2>&1 | grep -q '\"frames\": [1-9]'; "
       "do sleep 0.02; done; cat log >&2; [ ! -e ended ]");
  }

  void stop(const std::string& signal = "TERM") const {
    ok("[ ! -e pid ] || [ -e ended ] || { kill -" + signal +
       " $(cat pid); until [ -e ended ]; do sleep 0.02; done; }");
  }

  static std::string ctl(const std::string& words) { return "ispd ctl --socket socket " + words; }
};

TEST_F(Ctl, ExplainsBadUsageAndAnAbsentService) {
  EXPECT_TRUE(fails(ctl("stats"), {"did you mean 'status'"}));
  EXPECT_TRUE(fails(ctl("get"), {"ispd ctl get SECTION.PARAM"}));
  EXPECT_TRUE(fails(ctl("save now"), {"no argument"}));
  EXPECT_TRUE(fails(ctl("save --all"), {"--all", "revert"}));
  EXPECT_TRUE(fails("ispd ctl --socket '' status", {"a socket's path"}));
  EXPECT_TRUE(fails(ctl("status"), {"socket", "is ispd running?"}, 1));
}

TEST_F(Ctl, ChangesReloadsAndKeepsValues) {
  start();
  ok(ctl("set nlm.strength=1.5 tone.saturation=1.25"));
  EXPECT_TRUE(fails(ctl("set nlm.strength=2 tone.saturation=99"), {"saturation"}));
  EXPECT_TRUE(fails(ctl("set nlm.strength"), {"no value"}));
  EXPECT_EQ(ok(ctl("get nlm.strength")), "1.5\n");
  EXPECT_TRUE(holds(ok(ctl("status")), {"nlm.strength=1.5", "live", "cam.yaml:2"}));

  write("cam.yaml", kServed + "set:\n  tone.contrast: 1.25\n  nlm.strenth: 2\n");
  EXPECT_TRUE(fails(ctl("reload"), {"cam.yaml:6", "strength"}));
  EXPECT_EQ(ok(ctl("get tone.contrast")), "1\n");
  write("cam.yaml", kServed + "set: {tone.contrast: 1.25, source.fps: 90}\n");
  EXPECT_TRUE(holds(sh(ctl("reload")).err, {"restart", "source.fps"}));
  EXPECT_EQ(ok(ctl("get tone.contrast")), "1.25\n");

  ok(ctl("save && ") + ctl("set nlm.strength=3"));
  stop();
  EXPECT_EQ(sh("test -e socket").status, 1);
  start();
  EXPECT_EQ(ok(ctl("get nlm.strength")), "1.5\n");
  EXPECT_EQ(ok(ctl("set nlm.strength=3 && ") + ctl("revert && ") + ctl("get nlm.strength")), "1.5\n");
  EXPECT_EQ(ok(ctl("revert --all && ") + ctl("get nlm.strength")), "1\n");
  EXPECT_EQ(ok(ctl("revert --last-save && ") + ctl("get nlm.strength")), "1.5\n");
}

TEST_F(Ctl, SavesOverFilesThatAloneWouldNotRun) {
  write("cam.yaml",
        kServed +
            "privacy: {masks: [[[0, 0], [1, 0], [0, 1]]], drawn_at: 640x360}\nset: {nlm.strength: 999}\n");
  const std::string folder = "state/ispd/tuning$(pwd -P)";
  ok(fmt::format(
      "mkdir -p {0}; echo '{{version: 1, set: {{privacy.drawn_at: auto, nlm.strength: 1}}}}' >{0}/cam.yaml",
      folder));
  start(kWithoutDrawing);
  ok(ctl("set 'overlay.text=Door \"#1' && ") + ctl("save"));
  ok(ctl("set nlm.strength=1.5 'privacy.masks=[[[0, 0], [1, 0], [0, 1]]]' && ") + ctl("save"));
  EXPECT_TRUE(holds(ok("cat " + folder + "/cam.yaml"), {"drawn_at", "Door", "1.5"}));
  EXPECT_FALSE(holds(ok("cat " + folder + "/cam.yaml"), {"masks"}))
      << "a copy would hide a mask that is added";
  EXPECT_EQ(ok("ls " + folder), "cam.yaml\ncam.yaml.previous\n") << "a '#' in a value is no comment to keep";
}

TEST_F(Ctl, SavesNothingThatWouldStopTheNextStart) {
  start("--set black_level.level=200");
  ok(ctl("set black_level.level=10 black_level.white=150"));
  EXPECT_TRUE(fails(ctl("save"), {"nothing was saved", "under white (150)"}));
  ok(ctl("reload && ") + ctl("revert"));
  write("cam.yaml", kServed + "set: {source.size: 32x24}\n");
  ok(ctl("reload && ") + ctl("set crop.enabled=true crop.size=48x32"));
  EXPECT_TRUE(fails(ctl("save"), {"nothing was saved", "32x24"}));
}

TEST_F(Ctl, ChecksWhatItStoresAgainstTheSourcesDefaultSize) {
  const auto configure = [&](const std::string& size) {
    write("cam.yaml",
          "version: 1\nsource: {type: simulated" + size +
              "}\nsinks: [{type: file, path: out.y4m}]\nset: {crop.enabled: true, crop.size: 1380x16}\n");
  };
  configure(", size: 1400x16");
  start("--set black_level.level=200");
  ok(ctl("set crop.size=1360x16 && ") + ctl("save && ") + ctl("set crop.size=64x16 && ") + ctl("save"));
  const std::string readSaved = "cat state/ispd/tuning$(pwd -P)/cam.yaml";
  const std::string saved = ok(readSaved);
  for (const char* size : {"", ", size: auto"}) {
    configure(size);
    ok(ctl("reload"));
    for (const char* revert : {"revert --last-save", "revert --all"})
      EXPECT_TRUE(fails(ctl(revert), {"nothing was reverted", "the new source.size", "1280x720"})) << size;
    EXPECT_TRUE(holds(ok(ctl("get crop.size")), {"64x16"}));
    ok(ctl("set crop.size=1360x16"));
    EXPECT_TRUE(fails(ctl("save"), {"nothing was saved", "the new source.size", "1280x720"})) << size;
    ok(ctl("revert"));
  }
  ok(ctl("set black_level.level=10 black_level.white=150"));
  EXPECT_TRUE(fails(ctl("save"), {"the command line's values"}));
  EXPECT_EQ(ok(readSaved), saved);
  ok(ctl("revert && ") + ctl("set crop.size=32x16 && ") + ctl("save && ") + ctl("revert --last-save"));
}

TEST_F(Ctl, AReloadTellsWhatOnlyARestartCanDo) {
  start();
  ok("sed -i 's/{type: file,/{type: file, name: other,/' cam.yaml");
  EXPECT_TRUE(holds(sh(ctl("reload")).err, {"restart", "file.name"}));
  write("cam.yaml", kServed + "set: {source.size: 640x360, crop.enabled: true, crop.size: 400x300}\n");
  EXPECT_TRUE(fails(ctl("reload"), {"source.size needs a restart", "must suit 64x48"}));
  write("cam.yaml", kServed + "set: {source.size: 640x360, nlm.strenght: 2}\n");
  EXPECT_TRUE(sh(ctl("reload")).err.ends_with("did you mean 'strength'?\n"));
}

TEST_F(Ctl, ARecordingWarnsOfAChangeThatItsReplayLacks) {
  start();
  const Outcome outcome =
      sh(ctl("record clip.ispd & until [ -s clip.ispd ]; do kill -0 $! || exit; sleep 0.02; done; ") +
         ctl("set nlm.strength=1.5; kill $!; wait $!"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(holds(outcome.err, {"the settings have changed"}));
  EXPECT_EQ(ok(ctl("record calm.ispd --frames 2 -q 2>&1")), "");
}

TEST_F(Ctl, ShowsTheValueBehindEachAuto) {
  start();
  const auto now = [&](const std::string& key) { return ok(ctl("status | sed -n 's/^" + key + "  *//p'")); };
  ok("until " + ctl("status | grep -q '^black_level.level '; do sleep 0.02; done"));
  EXPECT_EQ(now("black_level.level"), "64\n");
  EXPECT_EQ(now("black_level.white"), "1023\n");
  for (const char* key :
       {"white_balance.gains", "color_matrix.matrix", "tone.gain", "nlm.sigma", "exposure.max_gain"})
    EXPECT_GT(std::stod(now(key)), 0) << key;
  ok(ctl("set black_level.level=60"));
  EXPECT_EQ(now("black_level.level"), "");
}

TEST_F(Ctl, SavedValuesOutliveWhatTheyWereFor) {
  write("tuning.yaml",
        "version: 1\nset:\n  source.exposure: 5000\n  sharpen.amount: 2\n  last.strength: 2\n");
  write("in.raw", std::string(size_t{64} * 48, 'x'));
  write("cam.yaml",
        "version: 1\nsource: {type: file, path: in.raw, format: SRGGB8, size: 64x48}\n"
        "stages: [demosaic, {type: tone, name: last}]\nsinks: [{type: file, path: out.y4m}]\n");
  const std::string saved = read("tuning.yaml");
  const Outcome outcome = sh("STATE_DIRECTORY=$PWD ispd run -c cam.yaml --socket socket");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(holds(outcome.err, {"tuning.yaml:3", "no key 'exposure'", "no key 'strength'"}));
  EXPECT_TRUE(read("out.y4m").starts_with("YUV4MPEG2 W64 H48"));
  EXPECT_EQ(read("tuning.yaml"), saved);
  EXPECT_TRUE(fails("ispd check cam.yaml --set last.strength=2", {"unknown key 'strength'"}));
}

TEST_F(Ctl, ASaveKeepsWhatOthersWroteToItsFile) {
  start(kWithoutDrawing);
  ok(ctl("set nlm.strength=1.5 && ") + ctl("save"));
  const std::string file = "state/ispd/tuning$(pwd -P)/cam.yaml";
  ok("echo '  tone.contrast: 1.25\n  overlay.text: 5\" pipe  # for the night' >>" + file);
  ok(ctl("set nlm.strength=2 && ") + ctl("save"));
  EXPECT_TRUE(holds(ok("cat " + file), {"tone.contrast", "1.25", "\"2\""}));
  EXPECT_TRUE(holds(ok("cat $(dirname " + file + ")/cam.1.yaml"), {"for the night"}));

  ok("echo '  tone.saturation: 99' >>" + file);
  const std::string damaged = ok("cat " + file);
  EXPECT_TRUE(fails(ctl("set nlm.strength=3 && ") + ctl("save"), {"saved in", "saturation"}));
  EXPECT_EQ(ok("cat " + file), damaged);
}

TEST_F(Ctl, NamesWhatSavedTuningOverridesOrBreaks) {
  start();
  ok(ctl("set nlm.strength=1.5 tone.contrast=1.25 && ") + ctl("save"));
  write("cam.yaml", kServed + "set: {nlm.strength: 2}\n");
  const std::string check = "XDG_STATE_HOME=$PWD/state ispd check cam.yaml";
  for (const std::string& command : {ctl("reload"), check}) {
    const std::string said = sh(command).err;
    EXPECT_TRUE(holds(said, {"cam.yaml:4: nlm.strength=2 is overridden by 1.5, saved in"}));
    EXPECT_FALSE(holds(said, {"contrast"}));
  }

  write("tuning.yaml", "version: 1\nset:\n  crop.size: 64x48\n  nlm.strength: 1.5\n");
  write("cam.yaml", kServed + "set: {crop: {enabled: true, size: 16x16}, source.size: 32x32}\n");
  const Outcome broken = sh("STATE_DIRECTORY=$PWD ispd check cam.yaml");
  EXPECT_EQ(broken.status, 2);
  EXPECT_TRUE(holds(broken.err, {"this comes from crop.size=64x48, saved in", "tuning.yaml:3"}));
  EXPECT_FALSE(holds(broken.err, {"strength"}));
}

TEST_F(Ctl, WritesOverNothingThatTheServiceUses) {
  const std::string input = "P5\n64 48\n255\n" + std::string(size_t{64} * 48, 'x');
  write("in.png", input);
  const std::string configuration =
      "version: 1\nsource: {type: file, path: in.png, loop: true}\nstages: []\n"
      "sinks: [{type: file, name: a, path: out.y4m}, {type: file, name: b, path: '%04d.png'}]\n";
  write("cam.yaml", configuration);
  start();
  ok("mkdir far; ln -s ../cam.yaml far/link");
  EXPECT_TRUE(fails(ctl("record cam.yaml --frames 1"), {"would overwrite", "configuration"}));
  EXPECT_TRUE(fails("cd far; ispd ctl --socket ../socket record link --frames 1", {"configuration"}));
  EXPECT_TRUE(fails(ctl("record out.y4m --frames 1"), {"output"}));
  EXPECT_TRUE(fails(ctl("record state/ispd/tuning$(pwd -P)/cam.yaml --frames 1"), {"saved tuning"}));
  EXPECT_TRUE(fails(ctl("snapshot in.png"), {"input"}));
  EXPECT_TRUE(fails(ctl("snapshot 9999.png"), {"output"}));
  EXPECT_EQ(read("cam.yaml"), configuration);
  EXPECT_EQ(read("in.png"), input);

  write("clip.ispd", "earlier");
  ok(ctl("record clip.ispd --frames 1"));
  EXPECT_EQ(read("clip.1.ispd"), "earlier");
}

TEST_F(Ctl, AKillDuringSavesLeavesOldValuesOrNew) {
  start();
  for (int round = 0; round < 4; ++round) {
    // Two clients save at once, so that the service is nearly always writing.
    const auto saving = [](const std::string& value) {
      return "while " + ctl(fmt::format("set nlm.strength={0} tone.contrast={0} && ", value)) +
             ctl("save; do touch saved; done & ");
    };
    ok("rm -f saved; " + saving("0.75") + saving("1.25") +
       fmt::format("timeout 60 sh -c 'until [ -e saved ]; do sleep 0.01; done'; sleep 0.0{}; ", round * 3) +
       "kill -KILL $(cat pid); wait; until [ -e ended ]; do sleep 0.02; done");
    start();
    const std::string values = ok(ctl("get nlm.strength && ") + ctl("get tone.contrast"));
    EXPECT_TRUE(values == "0.75\n0.75\n" || values == "1.25\n1.25\n") << values;
  }
}

TEST_F(Ctl, PromtoolAcceptsTheMetrics) {
  if (sh("command -v promtool").status != 0)
    GTEST_SKIP() << "promtool is not installed";
  start();
  EXPECT_TRUE(
      holds(ok(ctl("metrics | tee metrics")),
            {"\nispd_frames_total ", "ispd_state{state=\"streaming\"} 1", "ispd_pass_seconds{pass="}));
  ok("promtool check metrics <metrics");
}

TEST_F(Ctl, TakesSnapshots) {
  start();
  EXPECT_TRUE(fails(ctl("snapshot now.gif"), {".png", ".dng"}));
  ok("ln -s /dev/full full.png; ln -s /dev/full full.dng");
  EXPECT_TRUE(fails(ctl("snapshot full.png"), {"full.png", "disk is full"}, 1));
  ok(ctl("snapshot now.jpg"));
  EXPECT_EQ(read("now.jpg").substr(6, 4), "JFIF");
  ok(ctl("snapshot now.png"));
  EXPECT_EQ(read("now.png").substr(12, 14), std::string("IHDR\0\0\0\x40\0\0\0\x30\x08\x02", 14));
  const Outcome raw = sh(ctl("snapshot now.dng"));
  if (raw.err.find("ISPD_DNG") != std::string::npos)
    GTEST_SKIP() << raw.err;
  EXPECT_TRUE(holds(ok("ispd inspect now.dng"), {"64x48"}));
  EXPECT_TRUE(fails(ctl("snapshot full.dng"), {"full.dng", "disk is full"}, 1));

  // This matrix leaves a hundredth of the colour.
  ok(ctl("set color_matrix.matrix='[.34,.33,.33,.33,.34,.33,.33,.33,.34]' && ") + ctl("snapshot pale.dng"));
  const std::string pale = ok("ispd process pale.dng --stages black_level,demosaic,color_matrix -o -");
  for (const unsigned char chroma : pale.substr(pale.size() - 64 * 48 / 2))
    ASSERT_NEAR(chroma, 128, 2);
}

TEST_F(Ctl, NothingUnderAMaskReachesARecordingOrProcess) {
  start();
  ok(ctl("record open.ispd --frames 1"));
  ok(ctl("set 'privacy.masks=[[[0, 0], [1, 0], [1, 0.5], [0, 0.5]]]' && ") + ctl("save"));
  ok(ctl("record masked.ispd --frames 1"));
  stop();
  constexpr size_t kHalf = 64 * 24;
  const auto rawTop = [&](const std::string& name) {
    const std::string file = read(name);
    return file.substr(file.size() - 4 * kHalf, 2 * kHalf);
  };
  EXPECT_NE(rawTop("open.ispd"), std::string(2 * kHalf, 0));
  EXPECT_EQ(rawTop("masked.ispd"), std::string(2 * kHalf, 0));

  const std::string developed =
      ok("XDG_STATE_HOME=$PWD/state ispd process open.ispd -c cam.yaml -o - | tail -c 4608");
  EXPECT_EQ(developed.substr(0, kHalf), std::string(kHalf, 16));
  EXPECT_NE(developed.substr(kHalf, kHalf), std::string(kHalf, 16));
  EXPECT_TRUE(
      fails("XDG_STATE_HOME=$PWD/state ispd run -c cam.yaml --size 64x36", {"saved in", "drawn at 64x48"}));
  EXPECT_TRUE(fails(
      "export XDG_STATE_HOME=$PWD/state; ispd process open.ispd -c cam.yaml -o $(find state -name '*.yaml')",
      {"would overwrite the configuration"}));

  // Only a mask leaves its area out of the metering, so the recording's must join a later one.
  const std::string corner = "[[0.9, 0.9], [1, 0.9], [1, 1]]";
  const auto masks = [](const std::string& list) { return " --set 'privacy.masks=[" + list + "]'"; };
  const std::string process = "ispd process masked.ispd -c cam.yaml -o -";
  EXPECT_EQ(ok(process + masks(corner)),
            ok(process + masks(corner + ", [[0, 0], [1, 0], [1, 0.5], [0, 0.5]]")));
}

TEST_F(Ctl, ASaveDuringAReplayKeepsTheCamerasMasks) {
  start();
  ok(ctl("set 'privacy.masks=[[[0, 0], [1, 0], [0, 1]]]' && ") + ctl("save && ") +
     ctl("record clip.ispd --frames 2"));
  const std::string masks = ok(ctl("get privacy.masks"));
  stop();
  write("cam.yaml",
        "version: 1\nsource: {type: file, path: clip.ispd, loop: true}\nsinks: [{type: file, path: "
        "out.y4m}]\n");
  start();
  ok(ctl("set nlm.strength=1.5 && ") + ctl("save && ") + ctl("set privacy.masks=[] && ") +
     ctl("record again.ispd --frames 1"));
  EXPECT_TRUE(holds(read("again.ispd"), {masks.substr(0, masks.size() - 1)}));
  stop();
  write("cam.yaml", kServed);
  start();
  EXPECT_EQ(ok(ctl("get privacy.masks")), masks);
  EXPECT_EQ(ok(ctl("get privacy.drawn_at")), "64x48\n");
}

TEST_F(Ctl, RecordingsOfReplaysGatherMoreMasksThanOneListHolds) {
  for (int generation = 1; generation <= 3; ++generation) {
    std::string masks;
    for (int i = 1; i <= 20; ++i)
      masks += fmt::format("{}[[0, 0], [0.0{}, 0], [0, {}]]", i > 1 ? ", " : "", generation, i / 100.0);
    start("--set 'privacy.masks=[" + masks + "]'");
    ok(ctl(fmt::format("record {}.ispd --frames 1", generation)));
    stop();
    write("cam.yaml", fmt::format("version: 1\nsource: {{type: file, path: {}.ispd, loop: true}}\n"
                                  "sinks: [{{type: file, path: /dev/null, format: NV12}}]\n",
                                  generation));
  }
  EXPECT_TRUE(holds(read("3.ispd"), {"[0.01, 0], [0, 0.2]", "[0.02, 0], [0, 0.2]", "[0.03, 0], [0, 0.2]"}));
  ok("ispd process 3.ispd -o replay.y4m");
}

TEST_F(Ctl, ARecordingKeepsTheTimeOfItsFrames) {
  start();
  const int64_t before = std::stoll(ok("date +%s"));
  ok(ctl("record clip.ispd --frames 1"));
  const std::string file = read("clip.ispd");
  const std::string key = "\"wall_clock_ns\":";
  const int64_t taken = std::stoll(file.substr(file.find(key) + key.size(), 19)) / 1'000'000'000;
  EXPECT_GE(taken, before - 1);
  EXPECT_LE(taken, std::stoll(ok("date +%s")));
}

TEST_F(Ctl, ARecordingHoldsTheLens) {
  std::string picture = "P6\n64 48\n255\n";
  for (int i = 0; i < 64 * 48 * 3; ++i)
    picture += static_cast<char>('0' + i % 61);
  write("in.ppm", picture);
  write("lens.yaml", "image_size: [64, 48]\nK: [40, 0, 32, 0, 40, 24, 0, 0, 1]\nD: [-0.3, 0.1, 0, 0, 0]\n");
  write("cam.yaml",
        "version: 1\nsource: {type: file, path: in.ppm, loop: true}\n"
        "stages: [{type: dewarp, calibration: lens.yaml}]\n"
        "sinks: [{type: file, path: /dev/null, format: RGB24}]\n");
  start();
  ok(ctl("record clip.ispd --frames 1"));
  stop();
  ok("ispd process in.ppm -c cam.yaml -o live.ppm && rm lens.yaml && ispd process clip.ispd -o replay.ppm");
  EXPECT_NE(read("replay.ppm"), picture);
  EXPECT_EQ(read("replay.ppm"), read("live.ppm"));
}

TEST_F(Ctl, ARecordingReplaysToTheSamePictures) {
  start();
  ok(ctl("set nlm.strength=2 && ") + ctl("record clip.ispd --frames 8"));
  // The file appears with its first frame.
  const std::string interrupted =
      ctl("record long.ispd & until [ -s long.ispd ] || ! kill -0 $!; do sleep 0.02; done; "
          "kill -INT $!; wait $!");
  EXPECT_TRUE(holds(sh("env --default-signal=INT " + interrupted).err, {"recorded"}));
  stop();
  ok("ispd process clip.ispd -o replay.y4m && ispd process long.ispd -o long.y4m");
  const std::string replay = read("replay.y4m");
  const std::string frames = replay.substr(replay.find('\n') + 1);
  EXPECT_EQ(frames.size(), 8U * (6 + 64 * 48 * 3 / 2));
  EXPECT_NE(read("out.y4m").find(frames), std::string::npos);
}

}  // namespace
}  // namespace ispd::test
