#include <csignal>

#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

constexpr size_t kPixels = 32 * 16;

// Most tests share the empty chain on grey frames, whose output is its input: few kernels to compile, and
// every byte can be checked.
const std::string kCopy = "ispd process --stages '' ";
const std::string kRaw = "ispd process in.raw -o out.png --format SRGGB10 ";
const std::string kCamera = "version: 1\nsource: {type: simulated, size: 64x48, fps: 200}\n";
const std::string kSink = "sinks: [{type: file, path: out.y4m}]\n";

std::string frames(int count) {
  std::string body;
  for (int frame = 0; frame < count; ++frame) {
    body += "FRAME\n";
    for (size_t i = 0; i < kPixels; ++i)
      body += static_cast<char>(i + 20 * frame);
  }
  return body;
}

std::string clip(int count) {
  return "YUV4MPEG2 W32 H16 F200:1 Ip Cmono XCOLORRANGE=FULL\n" + frames(count);
}

std::string bodyOf(const std::string& y4m) {
  return y4m.substr(y4m.find('\n') + 1);
}

double jsonNumber(const std::string& json, const std::string& key) {
  return std::stod(json.substr(json.rfind('"' + key + "\":") + key.size() + 3));
}

using Usage = Shell;

TEST_F(Usage, HelpAndVersionSucceed) {
  EXPECT_TRUE(holds(ok("ispd --help"), {"process", "run", "check", "devices", "bench"}));
  EXPECT_TRUE(holds(ok("ispd process --help"), {"--stride", "Examples:"}));
  EXPECT_TRUE(ok("ispd --version").starts_with("ispd "));
}

TEST_F(Usage, MistakesNameTheCure) {
  EXPECT_TRUE(fails("ispd", {"--help"}));
  EXPECT_TRUE(fails("ispd proces", {"'process'?"}));
  EXPECT_TRUE(fails("ispd process in.y4m", {"--output"}));
  EXPECT_TRUE(fails("ispd process a b -o c", {"unexpected argument 'b'"}));
  EXPECT_TRUE(fails("ispd bench --stage nlm", {"'--stages'?"}));
  EXPECT_TRUE(fails("ispd bench --frames -1", {"--frames", "whole number"}));
  EXPECT_TRUE(fails("ispd bench --set nlm.sigma", {"section.param=value"}));
  EXPECT_TRUE(fails("ispd bench --backend metal", {"--backend", "auto, opencl, cuda"}));
}

/// The committed files describe a build with every sink.
class Reference : public Shell {
protected:
  void SetUp() override {
    const std::string error = sh("ispd check '" ISPD_EXAMPLES "/kiosk.yaml'").err;
    if (holds(error, {"-DISPD_DRM"}))
      GTEST_SKIP() << error;
  }
};

TEST_F(Reference, ThePageIsCurrent) {
  EXPECT_EQ(ok("ispd reference"), read(ISPD_DOCS "/stages.md")) << "run: ispd reference > docs/stages.md";
}

TEST_F(Reference, TheSchemaIsCurrent) {
  EXPECT_TRUE(ok("ispd reference --schema") == read(ISPD_EXAMPLES "/ispd.schema.json"))
      << "run: ispd reference --schema > config/ispd.schema.json";
}

using BadInput = Shell;

TEST_F(BadInput, LayoutsThatDoNotFit) {
  write("in.raw", std::string(2 * kPixels, 1));
  EXPECT_TRUE(fails(kRaw + "--size 32x18", {"in.raw", "1024 bytes"}));
  EXPECT_TRUE(fails(kRaw + "--size 32x16 --stride 32", {"stride", "64"}));
  EXPECT_TRUE(fails(kRaw + "--size 32by16", {"--size", "1920x1080"}));
  EXPECT_TRUE(fails(kRaw + "--size 16386x2", {"16384"}));
  EXPECT_TRUE(fails(kRaw + "--size 16000x16000", {"128 megapixels"}));
  EXPECT_TRUE(fails(kRaw + "--size 32x16 --out-size 20000x2", {"16384"}));
  EXPECT_TRUE(fails("ispd bench --size 20000x2", {"16384"}));
  EXPECT_TRUE(fails("ispd process missing.dng -o out.png", {"missing.dng"}));
  EXPECT_EQ(ok("ls"), "in.raw\n");
}

TEST_F(BadInput, UnknownNamesAndValuesOutOfRange) {
  write("in.raw", std::string(2 * kPixels, 1));
  const std::string process = kRaw + "--size 32x16 ";
  EXPECT_TRUE(fails(process + "--stages demosiac", {"--stages", "'demosaic'?"}));
  EXPECT_TRUE(fails(process + "--stages nlm,demosaic", {"demosaic"}));
  EXPECT_TRUE(fails(process + "--set tome.gain=1", {"--set", "'tone'?"}));
  EXPECT_TRUE(fails(process + "--set tone.gian=1", {"--set", "'gain'?"}));
  EXPECT_TRUE(fails(process + "--set tone.gain=-1", {"tone.gain", "valid range"}));
  EXPECT_TRUE(fails(process + "--stages demosaic --set tone.gain=1", {"no 'tone'"}));
}

TEST_F(BadInput, AConfigurationIsBlamedByLine) {
  const auto checkFails = [&](const std::string& text, std::initializer_list<std::string_view> words) {
    write("cam.yaml", text);
    return fails("ispd check cam.yaml", words);
  };
  EXPECT_TRUE(checkFails(kCamera + kSink + "stages:\n- demosaic\n- nml", {"cam.yaml:6", "'nlm'?"}));
  EXPECT_TRUE(checkFails(kCamera + kSink + "stages:\n- type: tone\n  enabled: no\n  gain: -1",
                         {"cam.yaml:7", "valid range"}));
  EXPECT_TRUE(checkFails(kCamera + "sinks: [{type: file, pth: a}]", {"cam.yaml:3", "'path'?"}));
  EXPECT_TRUE(checkFails(kCamera + "sinks: [{type: file, path: a.y4m, format: RGB24}]", {"cam.yaml:3"}));
  EXPECT_TRUE(
      checkFails("version: 1\nsource: {type: file, path: no.y4m}\n" + kSink, {"cam.yaml:2", "no.y4m"}));
  EXPECT_TRUE(checkFails("version: 1\n" + kSink, {"cam.yaml", "'source' is missing"}));
  EXPECT_TRUE(checkFails(kCamera, {"cam.yaml", "no sink"}));
}

TEST_F(BadInput, SamplesAboveTheBitDepthSuggestAShift) {
  write("in.raw", std::string(2 * kPixels, '\x40'));
  const Outcome outcome = sh(kRaw + "--size 32x16 --stages demosaic");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(holds(outcome.err, {"warning", "--shift"}));
}

TEST_F(BadInput, AFailedRunLeavesTheOldOutput) {
  write("in.y4m", clip(9).substr(0, clip(9).size() - 100));
  write("out.y4m", "precious");
  EXPECT_TRUE(fails(kCopy + "in.y4m -o out.y4m", {"truncated"}));
  EXPECT_TRUE(fails("cat in.y4m | " + kCopy + "- -o out.y4m", {"truncated"}));
  EXPECT_EQ(read("out.y4m"), "precious");
  EXPECT_EQ(ok("ls -A | grep y4m"), "in.y4m\nout.y4m\n");
}

TEST_F(BadInput, NoOutputMayOverlapAnotherFile) {
  write("in.y4m", clip(1));
  write("cam.yaml", kCamera + "sinks: [{type: file, path: a.y4m}, {type: file, path: ./a.y4m}]");
  EXPECT_TRUE(fails("ln -s in.y4m link.y4m && " + kCopy + "in.y4m -o link.y4m", {"the input"}));
  EXPECT_TRUE(fails(kCopy + "in.y4m -c cam.yaml -o cam.yaml --out-format GREY", {"the configuration"}));
  EXPECT_TRUE(fails(kCopy + "in.y4m -o a.png --before-after a.png", {"the other output"}));
  EXPECT_TRUE(fails("ispd run -c cam.yaml", {"cam.yaml:3", "the other output"}));
  EXPECT_EQ(read("in.y4m"), clip(1));
  EXPECT_EQ(ok("ls"), "cam.yaml\nin.y4m\nlink.y4m\n");
}

using Process = Shell;

TEST_F(Process, GivesEveryFrameInOrder) {
  for (int count : {1, 2, 11}) {
    write("in.y4m", clip(count));
    EXPECT_EQ(bodyOf(ok(kCopy + "in.y4m -o out.y4m && cat out.y4m")), frames(count));
  }
  EXPECT_EQ(bodyOf(ok(kCopy + "in.y4m -o - --frames 3")), frames(3));
  EXPECT_EQ(bodyOf(ok(kCopy + "in.y4m -o - --frames 99")), frames(11));
}

TEST_F(Process, KeepsItsReportOutOfAPipe) {
  write("in.y4m", clip(5));
  const Outcome outcome = sh("cat in.y4m | " + kCopy + "- -o - --timings | cat");
  EXPECT_EQ(bodyOf(outcome.out), frames(5));
  EXPECT_TRUE(holds(outcome.err, {"device:", "median ms", "total"}));
}

TEST_F(Process, AClosedPipeIsAnError) {
  write("in.y4m", clip(2000));
  EXPECT_TRUE(
      fails("{ " + kCopy + "in.y4m -o -; echo $? >status; } | true; exit $(cat status)", {"pipe"}, 1));
}

TEST_F(Process, WritesAndReadsSequences) {
  write("in.y4m", clip(3));
  EXPECT_EQ(ok(kCopy + "in.y4m -o f%04d.png && ls *.png"), "f0000.png\nf0001.png\nf0002.png\n");
  EXPECT_EQ(bodyOf(ok(kCopy + "f%04d.png -o -")), frames(3));
}

TEST_F(Process, TakesOnlyTheChainAndTheLayoutFromAConfiguration) {
  write("cam.yaml", "version: 1\nsource: {type: simulated, format: SRGGB10, size: 32x16, seed: 3}\n" + kSink +
                        "stages: [demosaic]\nset: {file.path: other.y4m}");
  write("in.raw", std::string(2 * kPixels, 1));
  EXPECT_EQ(ok("ispd process in.raw -c cam.yaml -o - --out-format RGB24"), std::string(3 * kPixels, 64));
  write("in.y4m", clip(1));
  EXPECT_EQ(bodyOf(ok(kCopy + "in.y4m -c cam.yaml -o -")), frames(1));
  EXPECT_EQ(ok("ls"), "cam.yaml\nin.raw\nin.y4m\n");
}

TEST_F(Process, TakesNothingThatACameraLeavesToAuto) {
  write("cam.yaml", "version: 1\nsource: {type: v4l2, format: GREY, size: 32x16, shift: auto, fps: Auto}\n");
  write("in.raw", std::string(kPixels, 'x'));
  EXPECT_EQ(ok(kCopy + "in.raw -c cam.yaml -o - --out-format GREY"), read("in.raw"));
}

TEST_F(Process, PutsBeforeAndAfterSideBySide) {
  write("in.y4m", clip(2));
  ok("ispd process in.y4m -o out.y4m --stages flip --before-after pair.ppm");
  const std::string pair = read("pair.ppm");
  ASSERT_TRUE(holds(pair.substr(0, 16), {"64 16"}));
  const std::string pixels = pair.substr(pair.size() - 2 * 3 * kPixels);
  const std::string before = read("in.y4m").substr(clip(2).size() - kPixels);
  const std::string after = bodyOf(read("out.y4m")).substr(frames(2).size() - kPixels);
  ASSERT_NE(before, after);
  for (size_t i = 0; i < 2 * kPixels; ++i)
    ASSERT_EQ(pixels[3 * i], (i % 64 < 32 ? before : after)[i / 64 * 32 + i % 32]) << i;
}

/// Feeds more than a pipe holds, so that frames are flowing, and then signals while the input is idle.
class Signal : public Shell {
protected:
  std::string terminated(const std::string& command, const std::string& signal = "TERM") const {
    write("in.y4m", clip(400));
    write("out.y4m", "precious");
    return "mkfifo pipe; " + command + " & exec 3>pipe; cat in.y4m >&3; kill -" + signal + " $!; wait $!";
  }
};

TEST_F(Signal, ProcessAbandonsItsOutput) {
  EXPECT_TRUE(fails(terminated(kCopy + "pipe -o out.y4m"), {"interrupted"}, 1));
  EXPECT_EQ(read("out.y4m"), "precious");
}

TEST_F(Signal, TheOpenClDriverDoesNotSwallowAnAbort) {
  const std::string command = terminated(kCopy + "pipe -o out.y4m", "ABRT");
  EXPECT_EQ(sh("ulimit -c 0; " + command).status, 128 + SIGABRT);
}

TEST_F(Signal, RunFinishesItsFiles) {
  write("cam.yaml", "version: 1\nsource: {type: file, path: pipe, fps: 1000}\nstages: []\n" + kSink);
  ok(terminated("ispd run -c cam.yaml"));
  const std::string body = bodyOf(read("out.y4m"));
  const int count = static_cast<int>(body.size() / frames(1).size());
  EXPECT_GT(count, 0);
  EXPECT_EQ(body, frames(count));
}

TEST_F(Signal, RunEndsThoughNoOneReadsItsPipe) {
  write("in.y4m", clip(400));
  write("cam.yaml",
        "version: 1\nsource: {type: file, path: in.y4m, fps: 5000, loop: true}\nstages: []\n"
        "sinks: [{type: file, path: pipe, format: GREY}]\n");
  EXPECT_TRUE(
      fails("mkfifo pipe; ispd run -c cam.yaml & exec 3<pipe; head -c1 <&3; sleep 0.5; kill $!; wait $!",
            {"nothing takes its frames"}, 1));
}

using Commands = Shell;

TEST_F(Commands, TextFromAFileStaysOneShortLineInTheLog) {
  write("cam.yaml", "version: 1\n\"a\\e[2J\\nispd: \\x9b\\u202e\\u00e9\": 1\n");
  EXPECT_TRUE(fails("ispd check cam.yaml", {"'a\\x1b[2J\\nispd: \\xc2\\x9b\\xe2\\x80\\xae\u00e9'"}));
  EXPECT_TRUE(fails("ispd check \"$(printf 'a\\377\\r')\"", {"a\\xff\\x0d"}));
  write("cam.yaml", "version: 1\n? " + std::string(900'000, 'k') + "\n: 1\n");
  EXPECT_TRUE(fails("ispd check cam.yaml", {"cam.yaml:2", "bytes left out", "choose from"}));
  EXPECT_LT(read(".err").size(), 1000U);
}

TEST_F(Commands, TheJournalGetsPriorities) {
  EXPECT_TRUE(sh("JOURNAL_STREAM=$(stat -c %d:%i .err) ispd proces").err.starts_with("<3>error: unknown"));
  EXPECT_TRUE(sh("JOURNAL_STREAM=1:2 ispd proces").err.starts_with("ispd: error: unknown"));
}

TEST_F(Commands, RunFeedsEveryEnabledSink) {
  write("cam.yaml", kCamera + R"(sinks:
  - {type: file, path: out.y4m}
  - {type: file, path: small.nv12, size: [32, 24]}
  - {type: file, path: off.y4m, name: spare}
)");
  ok("ispd run -c cam.yaml --frames 4 --set spare.enabled=false --before-after pair.png");
  EXPECT_EQ(bodyOf(read("out.y4m")).size(), 4u * (6 + 64 * 48 * 3 / 2));
  EXPECT_EQ(read("small.nv12").size(), 4u * 32 * 24 * 3 / 2);
  EXPECT_EQ(ok("ls"), "cam.yaml\nout.y4m\npair.png\nsmall.nv12\n");
}

TEST_F(Commands, CheckPlansWithNoDeviceAndWritesNothing) {
  write("cam.yaml", kCamera + kSink + "compute: {device: no such device}");
  EXPECT_TRUE(holds(ok("ispd check cam.yaml"), {"64x48", "demosaic", "tone", "out.y4m", "YU12"}));
  EXPECT_EQ(ok("ispd check cam.yaml --set tone.enabled=false --stages demosaic,tone").find("tone"),
            std::string::npos);
  EXPECT_EQ(ok("ls"), "cam.yaml\n");
}

TEST_F(Commands, ADropInThatIsNotReadIsNamed) {
  write("cam.yaml", kCamera + kSink);
  ok("mkdir cam.d && touch cam.d/masks.yml");
  EXPECT_TRUE(holds(sh("ispd check cam.yaml").err, {"masks.yml is not read", ".yaml"}));
}

TEST_F(Commands, EveryExampleConfigurationPassesCheck) {
  int examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(ISPD_EXAMPLES)) {
    if (file.path().extension() != ".yaml")
      continue;
    const Outcome outcome = sh("ispd check '" + file.path().string() + "'");
    const bool needsPartLeftOut = outcome.err.find("-DISPD_") != std::string::npos;
    EXPECT_TRUE(needsPartLeftOut || (outcome.status == 0 && holds(outcome.out, {"source:", "sink:"})))
        << file.path() << ": " << outcome.err;
    ++examples;
  }
  EXPECT_GE(examples, 4);
}

TEST_F(Commands, ThePrintedConfigurationPassesCheck) {
  EXPECT_TRUE(
      holds(ok("ispd devices --print-config >found.yaml && ispd check found.yaml"), {"source:", "sink:"}));
  EXPECT_FALSE(holds(ok("cat found.yaml"), {"type: file"})) << "it would fill the disk";
}

TEST_F(Commands, DevicesMarksTheOneThatBenchUses) {
  const std::string json = ok("ispd bench --json --format GREY --size 32x16 --stages '' --frames 5");
  const size_t name = json.find("\"device\": \"") + 11;
  EXPECT_TRUE(holds(ok("ispd devices"), {"* " + json.substr(name, json.find('"', name) - name)}));
  EXPECT_EQ(jsonNumber(json, "bytes_per_pixel"), 2);
  for (const char* key : {"ms", "device_ms", "device_bytes", "fps"})
    EXPECT_GT(jsonNumber(json, key), 0) << key;
}

TEST_F(Commands, BenchTunesAndGivesAVerdict) {
  const std::string bench =
      "CACHE_DIRECTORY=cache ispd bench --format GREY --size 32x16 --stages '' --frames 1";
  EXPECT_TRUE(
      holds(ok(bench + " --autotune --fps 1/60"), {"winner", "convert at 32x16", "verdict:       holds"}));
  EXPECT_TRUE(holds(ok("ls cache"), {".shape"}));
  EXPECT_TRUE(holds(ok(bench + " --autotune --json"), {"\"default\"", "\"winner\"", "\"holds_rate\""}));
}

TEST_F(Commands, KernelsAreCompiledAgainForOtherBuildOptions) {
  const auto compiles = [&](const std::string& flags) {
    return holds(ok("CACHE_DIRECTORY=cache POCL_EXTRA_BUILD_FLAGS='-DQUICK_BUILD -cl-opt-disable " + flags +
                    "' ispd bench --backend opencl --format GREY --size 32x16 --stages '' --frames 1 2>&1"),
                 {"compiling kernels"});
  };
  EXPECT_TRUE(compiles("-DONE"));
  EXPECT_TRUE(compiles("-DOTHER"));
  EXPECT_FALSE(compiles("-DONE"));
}

TEST_F(Commands, BenchTakesAutoInAnyLetterCase) {
  const std::string bench = "ispd bench --format GREY --size 32x16 --stages '' --frames 1 --json";
  EXPECT_EQ(jsonNumber(ok(bench + " --out-format Auto --matrix AUTO --range auto"), "bytes_per_pixel"), 2);
}

TEST_F(Commands, BenchTakesTheSourceAndEverySinkOfAConfiguration) {
  write("in.pgm", "P5 32 16 255\n" + std::string(size_t{32} * 16, 'x'));
  write("cam.yaml",
        "version: 1\nsource: {type: file, path: in.pgm, fps: 12}\n"
        "sinks: [{type: file, path: a.pgm}, {type: file, name: second, path: b.pgm}]\n");
  const std::string json = ok("ispd bench -c cam.yaml --stages '' --frames 1 --json");
  EXPECT_TRUE(holds(json, {"32x16 GREY"}));
  EXPECT_EQ(jsonNumber(json, "source_fps"), 12);
  EXPECT_EQ(jsonNumber(json, "bytes_per_pixel"), 4);
  EXPECT_EQ(ok("ls"), "cam.yaml\nin.pgm\n");
}

TEST_F(Commands, BenchPlansAsRunWould) {
  write("cam.yaml",
        "version: 1\nsource: {type: simulated, size: 64x48, focus_motor: true}\n"
        "set: {demosaic.method: directional}\nday_night: {night: {flip.enabled: true}}\n");
  const auto kernels = [&](const std::string& options) {
    return ok("rm -rf k; mkdir k; ispd bench -c cam.yaml --write-kernels k " + options +
              "; grep -rh '^KERNEL' k");
  };
  EXPECT_TRUE(holds(kernels(""), {"void sharpness("}));
  EXPECT_FALSE(holds(kernels(""), {"void remap("}));
  EXPECT_TRUE(holds(kernels("--set day_night.mode=night"), {"void remap("}));
  EXPECT_TRUE(holds(kernels("--flow"), {"void flow_field("}));
  EXPECT_TRUE(holds(kernels("--format BayerRG10p"), {"void defects("}));
}

}  // namespace
}  // namespace ispd::test
