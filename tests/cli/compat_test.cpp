#include <vector>

#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

class Version1 : public Shell {
protected:
  void SetUp() override { ok("cp -r '" ISPD_COMPAT "/v1/.' ."); }
};

TEST_F(Version1, CommandsAndOptionsAreKnown) {
  // The first word that ispd does not know is the one that it names, and nothing runs.
  std::istringstream lines(read("commands.txt"));
  for (std::string line; std::getline(lines, line);)
    EXPECT_TRUE(fails("ispd " + line + " --the-end", {"no option '--the-end'"})) << line;
  for (const std::string action : {"status", "get a.b", "set a.b=1", "save", "revert", "reload",
                                   "snapshot a.png", "record a.ispd", "metrics"})
    EXPECT_TRUE(fails("ispd ctl --socket absent " + action, {"is ispd running?"}, 1)) << action;
}

TEST_F(Version1, SavedTuningIsChecked) {
  EXPECT_TRUE(holds(ok("ispd check camera.yaml"), {"superres", "nlm"}));
  const std::string tuned = ok("STATE_DIRECTORY=$PWD ispd check camera.yaml");
  EXPECT_TRUE(holds(tuned, {"saved:", "tuning.yaml", "superres.enabled=false"}));
  const std::string passes = tuned.substr(tuned.find("pass:"));
  EXPECT_TRUE(holds(passes, {"demosaic"}));
  EXPECT_FALSE(holds(passes, {"superres"}));
}

TEST_F(Version1, SavedTuningThatIsOutOfReachIsNamed) {
  // Unlike a closed folder, a loop of links stops root too.
  const std::string report =
      ok("ln -s loop loop; STATE_DIRECTORY=$PWD/loop ispd check camera.yaml 2>&1; echo status $?");
  EXPECT_TRUE(holds(report, {"loop/tuning.yaml", "privacy masks", "symbolic links", "status 2"}));
}

TEST_F(Version1, ARecordingReplays) {
  ok("ispd process clip.ispd -o replay.y4m");
  const std::string replay = read("replay.y4m");
  const std::string frozen = read("clip.y4m");
  ASSERT_EQ(replay.size(), frozen.size());
  EXPECT_EQ(replay.substr(0, replay.find('\n')), frozen.substr(0, frozen.find('\n')));
  // The frozen replay was demosaiced in linear light, so its edges differ. Tone and colour must not.
  double bias = 0;
  std::vector<int> errors;
  for (size_t i = 0; i < frozen.size(); ++i) {
    const int error = static_cast<uint8_t>(replay[i]) - static_cast<uint8_t>(frozen[i]);
    bias += error / static_cast<double>(frozen.size());
    errors.push_back(std::abs(error));
  }
  std::ranges::sort(errors);
  EXPECT_NEAR(bias, 0, 0.25);
  EXPECT_LE(errors[errors.size() * 2 / 3], 1);
  EXPECT_LE(errors[errors.size() * 99 / 100], 11);
}

}  // namespace
}  // namespace ispd::test
