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
  EXPECT_TRUE(holds(tuned, {"saved:", "tuning.yaml", "demosaic"}));
  EXPECT_FALSE(holds(tuned, {"superres"}));
}

TEST_F(Version1, SavedTuningThatIsOutOfReachIsNamed) {
  // Unlike a closed folder, a loop of links stops root too.
  const std::string report = ok("ln -s loop loop; STATE_DIRECTORY=$PWD/loop ispd check camera.yaml 2>&1");
  EXPECT_TRUE(holds(report, {"warning", "loop/tuning.yaml", "symbolic links", "superres"}));
}

TEST_F(Version1, ARecordingReplays) {
  ok("ispd process clip.ispd -o replay.y4m");
  const std::string replay = read("replay.y4m");
  const std::string frozen = read("clip.y4m");
  ASSERT_EQ(replay.size(), frozen.size());
  EXPECT_EQ(replay.substr(0, replay.find('\n')), frozen.substr(0, frozen.find('\n')));
  int worst = 0;
  for (size_t i = 0; i < frozen.size(); ++i)
    worst = std::max(worst, std::abs(static_cast<uint8_t>(replay[i]) - static_cast<uint8_t>(frozen[i])));
  // Devices round differently.
  EXPECT_LE(worst, 2);
}

}  // namespace
}  // namespace ispd::test
