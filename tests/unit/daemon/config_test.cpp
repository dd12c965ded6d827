#include <gtest/gtest.h>

#include <fstream>

#include "daemon/config/loader.h"
#include "daemon/settings/factory.h"
#include "daemon/settings/job.h"
#include "daemon/settings/saved_tuning.h"
#include "daemon/stream/timing_report.h"
#include "isp/base/scratch_folder.h"
#include "isp/base/text.h"
#include "tests/support/errors.h"

namespace ispd::config {
namespace {

using test::failsWith;

const std::vector<DefaultStage> kDefaultChain{{"demosaic"}, {"tone"}};

Config merged(const std::vector<std::string>& texts) {
  std::vector<Element> documents;
  documents.reserve(texts.size());
  for (const std::string& text : texts)
    documents.push_back(parseDocument(text, documents.empty() ? "cam.yaml" : "more.yaml"));
  return mergeLayers(documents);
}

/// "tone(gain=2) nlm()".
std::string show(const std::vector<Section>& sections) {
  std::vector<std::string> shown;
  for (const Section& section : sections) {
    std::vector<std::string> settings;
    settings.reserve(section.settings.size());
    for (const Setting& setting : section.settings)
      settings.push_back(setting.key + "=" + setting.value);
    shown.push_back(fmt::format("{}({})", section.label(), join(settings, " ")));
  }
  return join(shown, " ");
}

std::string showChain(const Config& config) {
  return show(config.chain(kDefaultChain));
}

std::string utf16(std::u16string_view text, bool bigEndian) {
  std::string bytes;
  for (char16_t unit : text) {
    bytes += static_cast<char>(bigEndian ? unit >> 8 : unit);
    bytes += static_cast<char>(bigEndian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Document, ReadsFilesAsEditorsSaveThem) {
  for (const std::string& text : std::vector<std::string>{
           "a: 1\nb: é📷\n", "\uFEFFa: 1\r\nb: é📷\r\n", "a: '1'\t\nb: \"é📷\" # note\n\t\n",
           "{\"a\": 1,\n\t\"b\": \"é📷\"}", "a: 1\nb: é📷\n---\n", utf16(u"\uFEFFa: 1\r\nb: é📷\r\n", false),
           utf16(u"\uFEFFa: 1\nb: é📷", true), utf16(u"a: 1\nb: é📷", false)}) {
    const Element document = parseDocument(text, "cam.yaml");
    ASSERT_EQ(document.children.size(), 2u) << text;
    EXPECT_EQ(document.find("a")->text, "1");
    EXPECT_EQ(document.find("b")->text, "é📷");
    EXPECT_EQ(document.find("b")->origin, "cam.yaml:2");
  }
}

TEST(Document, NamesTheCauseOfCommonSlips) {
  const auto fails = [](const std::string& text, std::initializer_list<std::string_view> words) {
    return failsWith([&] { parseDocument(text, "cam.yaml"); }, words);
  };
  EXPECT_TRUE(fails("a:\n\tb: 1\n", {"cam.yaml:2", "tab"}));
  EXPECT_TRUE(fails(utf16(u"\uFEFFa:\r\n\tb: 1\r\n", false), {"cam.yaml:2", "tab"}));
  EXPECT_TRUE(fails("# note\ra: 1\r", {"CR alone"}));
  EXPECT_TRUE(fails("a:\n\u00A0\u00A0b: 1\n", {"cam.yaml:2", "no-break space"}));
  EXPECT_TRUE(fails("a:\u00A01\n", {"cam.yaml:1", "no-break space"}));
  EXPECT_TRUE(fails("```yaml\na: 1\n```\n", {"cam.yaml:1", "Markdown"}));
  EXPECT_TRUE(fails("a: 1\nb: 2\na: 3\n", {"cam.yaml:3", "duplicate key 'a'", "cam.yaml:1"}));
  EXPECT_TRUE(fails("a: {gain: 1,5}\n", {"cam.yaml:1", "gain", "1,5", "comma"}));
  EXPECT_TRUE(fails("a: 1\nb: [1, 2\n", {"cam.yaml:", "not valid YAML"}));
  EXPECT_TRUE(fails("a: 1\n---\nb: 2\n", {"cam.yaml:3", "second document"}));
  EXPECT_TRUE(fails(", a", {"cam.yaml:1", "not valid YAML"}));
  EXPECT_TRUE(fails(std::string("PNG\0\0\0", 6), {"not a text file"}));
  EXPECT_TRUE(failsWith([] { readDocument("/"); }, {"cannot read /", "directory"}));
}

TEST(Document, EnforcesItsLimits) {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 12; ++i)
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_TRUE(failsWith([&] { parseDocument(laughs, "f"); }, {"aliases", "100000 values"}));
  EXPECT_TRUE(failsWith([] { parseDocument("a: &a [*a]", "f"); }, {"its own anchor"}));
  EXPECT_TRUE(failsWith([] { parseDocument(std::string(5000, '['), "f"); }, {"16 levels"}));
  EXPECT_TRUE(failsWith([] { readDocument("/dev/zero"); }, {"1 MiB"}));
  std::string keys = "version: 1\ncompute:\n";
  for (int i = 0; i < 257; ++i)
    keys += fmt::format("  k{}: 1\n", i);
  EXPECT_TRUE(failsWith([&] { merged({keys}); }, {"cam.yaml:259", "256"}));
}

TEST(Config, ReadsEveryFormOfAStage) {
  const Config config = merged({R"(version: "1"
compute:
stages:
  - Demosaic
  - &soft {type: nlm, name: first, strength: 0.5, sigma: 3}
  - {<<: *soft, name: second, sigma: 4}
  - type: color_matrix
    matrix: [[1, 0], [0, 1]]
)"});
  EXPECT_EQ(showChain(config),
            "demosaic() first(strength=0.5 sigma=3) second(sigma=4 strength=0.5) "
            "color_matrix(matrix=[[1, 0], [0, 1]])");
  EXPECT_EQ(config.stages->back().settings[0].origin, "cam.yaml:8");
  EXPECT_EQ(showChain(merged({"version: 1\nstages:\n"})), "demosaic() tone()");
  EXPECT_EQ(showChain(merged({"version: 1\nset:\n  tone:\n"})), "demosaic() tone()");
  EXPECT_EQ(showChain(merged({"version: 1\nstages: []\n"})), "");
}

TEST(Config, RefusesTheWrongShape) {
  const auto fails = [](const std::string& text, std::initializer_list<std::string_view> words) {
    return failsWith([&] { merged({"version: 1\n" + text}); }, words);
  };
  EXPECT_TRUE(failsWith([] { merged({"source: simulated"}); }, {"'version' is missing"}));
  EXPECT_TRUE(failsWith([] { merged({"future: 1\nversion: 2"}); }, {"cam.yaml:2", "version 2"}));
  EXPECT_TRUE(fails("sorce: simulated", {"cam.yaml:2", "'source'?"}));
  EXPECT_TRUE(fails("source: {fps: 30}", {"cam.yaml:2", "'type' is missing"}));
  EXPECT_TRUE(fails("sinks: {type: file}", {"cam.yaml:2", "needs a list"}));
  EXPECT_TRUE(fails("stages:\n- nlm: {sigma: 3}", {"cam.yaml:3", "'type' is missing"}));
  EXPECT_TRUE(fails("stages:\n- type: nlm\n  sigma:", {"cam.yaml:4", "'sigma' has no value"}));
  EXPECT_TRUE(fails("stages:\n- {type: nlm, name: a}\n- {type: tnr, name: a}", {"cam.yaml:4", "cam.yaml:3"}));
  EXPECT_TRUE(fails("set: {sorce.fps: 1}", {"cam.yaml:2", "'source'?"}));
  EXPECT_TRUE(fails("set: {strength: 1}", {"cam.yaml:2", "needs a section"}));
}

TEST(Config, MergesMapsAndReplacesLists) {
  Config config = merged({R"(version: 1
source: {type: simulated, size: 64x48, fps: 10}
stages: [demosaic, {type: tone, contrast: 2}]
set: {source.seed: 1, tone.gain: 2, tone: {saturation: 0}}
)",
                          "source: {fps: 20, seed: 2}\nstages: [{type: tone, gain: 3}]"});
  EXPECT_EQ(show({config.source}), "source(size=64x48 fps=20 seed=2)");
  EXPECT_EQ(showChain(config), "tone(gain=3 saturation=0)");
  config.set({"tone.gain", "4", "--set"});
  EXPECT_EQ(showChain(config), "tone(saturation=0 gain=4)");

  const Config retyped = merged({"version: 1\nsource: {type: simulated, seed: 1}", "source: {type: file}"});
  EXPECT_EQ(retyped.source.type, "file");
  EXPECT_TRUE(retyped.source.settings.empty());
}

TEST(Config, SetWinsOverTheSectionsOfItsOwnFile) {
  const std::string set = "set: {compute.backend: cuda}\n";
  const std::string section = "compute: {backend: opencl}\n";
  EXPECT_EQ(show({merged({"version: 1\n" + set + section}).compute}), "compute(backend=cuda)");
  EXPECT_EQ(show({merged({"version: 1\n" + section + set}).compute}), "compute(backend=cuda)");
  EXPECT_EQ(show({merged({"version: 1\n" + set, section}).compute}), "compute(backend=opencl)");
}

TEST(Config, ReadsDropInsInNameOrder) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "cam.d");
  std::ofstream(folder / "cam.yaml") << "version: 1\nsource: {type: simulated, fps: 1}";
  std::ofstream(folder / "cam.d/20.yaml") << "source: {fps: 3}";
  std::ofstream(folder / "cam.d/10.yaml") << "source: {fps: 2, seed: 2}";
  std::ofstream(folder / "cam.d/30.yaml") << "# nothing yet";
  std::ofstream(folder / "cam.d/40.yaml.bak") << "source: {fps: 4}";
  const Config config = load(folder / "cam.yaml");
  EXPECT_EQ(show({config.source}), "source(seed=2 fps=3)");
  EXPECT_EQ(config.source.find("fps")->origin, folder / "cam.d/20.yaml:1");
}

TEST(Config, AddressesSectionsByTypeOrName) {
  Config config = merged({R"(version: 1
source: file
stages: [{type: nlm, name: fine}, {type: nlm, name: coarse}, {type: tone, name: look}]
sinks: [file]
)"});
  for (const char* key : {"coarse.sigma", "tone.gain", "file.path", "source.fps"})
    config.set({key, "1", "--set"});
  EXPECT_EQ(showChain(config), "fine() coarse(sigma=1) look(gain=1)");
  EXPECT_EQ(show({config.source, config.sinks[0]}), "source(fps=1) file(path=1)");
  EXPECT_TRUE(failsWith([&] { config.set({"corse.sigma", "1", "--set"}); }, {"--set", "'coarse'?"}));
  config.set({"nlm.sigma", "1", "--set"});
  EXPECT_TRUE(failsWith([&] { showChain(config); }, {"'nlm' is listed 2 times"}));
}

TEST(Config, ChosenStagesKeepTheirSettings) {
  Config config =
      merged({"version: 1\nstages: [tnr, {type: nlm, sigma: 3, enabled: no}]\nset: {tnr.sigma: 1, "
              "sharpen.amount: 2}"});
  config.chosenStages = {{"nlm", "sharpen"}};
  EXPECT_EQ(showChain(config), "nlm(sigma=3 enabled=true) sharpen(enabled=true amount=2)");
  config.chosenStages = {{"NLM", "Sharpen"}};
  EXPECT_EQ(showChain(config), "nlm(sigma=3 enabled=true) sharpen(enabled=true amount=2)");
  config.set({"tnr.sigma", "2", "--set"});
  EXPECT_TRUE(failsWith([&] { showChain(config); }, {"--set", "no 'tnr'"}));
}

TEST(DefaultChain, HasSettingsOfItsOwnUnderTheUsers) {
  const std::vector<DefaultStage> defaults{{"demosaic", {{"method", "directional"}}}, {"flip", {}, false}};
  EXPECT_EQ(show(Config().chain(defaults)), "demosaic(method=directional) flip(enabled=false)");
  EXPECT_EQ(show(merged({"version: 1\nset: {demosaic.method: mhc, flip.enabled: true}"}).chain(defaults)),
            "demosaic(method=mhc) flip(enabled=true)");
  EXPECT_EQ(show(merged({"version: 1\nstages: [demosaic]"}).chain(defaults)), "demosaic()");
  EXPECT_EQ(show(Config{.chosenStages = {{"demosaic"}}}.chain(defaults)), "demosaic(enabled=true)");
  EXPECT_EQ(show(merged({"version: 1\nsinks: [{type: file, name: flip}]"}).chain(defaults)),
            "demosaic(method=directional)");
}

TEST(DefaultChain, RunsAnOptionalStageOnlyWhenItIsSwitchedOn) {
  for (const char* pixel : {"SRGGB10", "Y10", "YUYV"}) {
    const FrameFormat input{.pixel = PixelFormat::named(pixel), .size = {64, 48}, .monoIsRaw = true};
    const auto planned = [&](const std::string& settings) {
      return planChain(merged({"version: 1\nset: {" + settings + "}"}), input, {}).plan;
    };
    for (const std::string type : {"crop", "superres", "flip", "rotate", "scale"}) {
      EXPECT_FALSE(planned("").stage(type)) << pixel << " " << type;
      EXPECT_TRUE(planned(type + ".enabled: true").stage(type)) << pixel << " " << type;
    }
    const Plan plan = planned("crop.enabled: on, crop.size: 32x16, superres.enabled: on, rotate.enabled: on");
    EXPECT_EQ(plan.picture().size, (Size{32, 64}));
  }
}

TEST(DefaultChain, WarnsOfASettingForAStageThatIsOff) {
  testing::internal::CaptureStderr();
  merged({"version: 1\nset: {crop.size: 8x8, flip.enabled: off, flip.direction: both}"})
      .chain({{"crop", {}, false}, {"flip", {}, false}});
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "ispd: warning: cam.yaml:2: crop is off in the default chain; to use it, set crop.enabled=true\n");
}

TEST(SavedTuning, IsReadAsADropInIs) {
  const auto read = [](const std::string& text) {
    return show({{.type = "set", .settings = savedSettings(parseDocument(text, "t.yaml"))}});
  };
  EXPECT_EQ(read("version: 1.0\nset:\n  a.gains: [2, 1.5]\n  b: {size: 4X2}\n  c:\n"),
            "set(a.gains=[2, 1.5] b.size=4X2)");
  EXPECT_EQ(read("version: 1"), "set()");
  EXPECT_TRUE(failsWith([&] { read("version: 1\nset:\na.gain: 2"); }, {"t.yaml:3", "indented"}));
  EXPECT_TRUE(failsWith([&] { read("version: 1\nset:\n  a.gain:"); }, {"t.yaml:3", "no value"}));
  EXPECT_TRUE(failsWith([&] { read("version: 2"); }, {"version 2"}));
}

TEST(Config, UnnamedStagesOfOneTypeAreShownApartButNeedNamesToBeSet) {
  Config config = merged({"version: 1\nstages: [nlm, nlm, {type: tone, name: nlm_2}, nlm]"});
  EXPECT_EQ(stageNames(config.chain({})), (std::vector<std::string>{"nlm", "nlm_3", "nlm_2", "nlm_4"}));
  EXPECT_TRUE(failsWith([&] { config.set({"nlm_3.strength", "2", "--set"}); }, {"give each a 'name:'"}));
}

TEST(SavedTuning, IsLeftOutWhereItsStageHasGoneOrDoubled) {
  Config config = merged({"version: 1\nstages: [{type: nlm, name: fine}, {type: nlm, name: coarse}, tone]"});
  for (const char* key : {"nlm.strength", "tnr.strength", "tone.gain"})
    config.set({key, "2", "saved in t.yaml:3", kSavedLayer});
  EXPECT_EQ(showChain(config), "fine() coarse() tone(gain=2)");
}

TEST(SavedTuning, KeepsAnyText) {
  const ScratchFolder folder;
  const SavedTuning store(folder / "tuning.yaml");
  store.write({{"a\"b.path", "é \"x\" \\n\n#"}});
  EXPECT_EQ(show({{.type = "set", .settings = store.read()}}), "set(a\"b.path=é \"x\" \\n\n#)");
}

TEST(Section, AutoHasAnyLetterCaseExceptInAPath) {
  std::string device;
  std::string path;
  Section{.settings = {{"device", "Auto"}, {"path", "Auto"}}}.applyTo(
      {{"device", &device, ""}, {"path", &path, ""}});
  EXPECT_EQ(device, "auto");
  EXPECT_EQ(path, "Auto");
}

TEST(Section, ErrorsStartWithTheOrigin) {
  float gain = 1;
  std::vector<float> levels;
  const Params params{{"gain", &gain, {0, 4}, ""}, {"levels", &levels, {1, 4}, {0, 99}, ""}};
  const auto apply = [&](const char* key, const char* value) {
    Section{.type = "tone", .settings = {{key, value, "cam.yaml:7"}}}.applyTo(params);
  };
  apply("gain", "2.5");
  EXPECT_EQ(gain, 2.5);
  EXPECT_TRUE(failsWith([&] { apply("gain", "5"); }, {"cam.yaml:7: tone.gain", "0 to 4"}));
  EXPECT_TRUE(failsWith([&] { apply("gian", "1"); }, {"cam.yaml:7: tone", "'gain'?"}));
  EXPECT_TRUE(failsWith([&] { apply("levels", "64,5"); }, {"cam.yaml:7: tone.levels", "ambiguous"}));
  EXPECT_TRUE(failsWith([&] { apply("levels", "[1,5, 2,5, 3,5]"); }, {"not 6", "comma"}));
}

TEST(PassTimes, GivesTheMedianOfTheLatestFrames) {
  PassTimes times;
  for (double ms : {900, 1, 2})
    times.add({ms, 7});
  EXPECT_EQ(times.medianMs(0), 2);
  EXPECT_EQ(times.medianMs(1), 7);
  for (size_t i = 0; i < 3 * PassTimes::kWindow; ++i)
    times.add({i < 2 * PassTimes::kWindow ? 5. : 3., 7});
  EXPECT_EQ(times.medianMs(0), 3);
}

}  // namespace
}  // namespace ispd::config
