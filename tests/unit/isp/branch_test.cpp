#include <gtest/gtest.h>

#include "isp/pipeline/preparer.h"
#include "tests/support/plans.h"

namespace ispd::test {
namespace {

/// The gains that an output's own white_balance applies, beside a chain whose AWB has come to 2.5 and 1.25.
std::string branchGains(const std::string& inChain, const std::string& inBranch) {
  const FrameFormat input = formatOf("SRGGB10", {64, 48});
  Plan plan(input, {}, chainOf({inChain, "demosaic"}));
  Chain branch = chainOf({inBranch, "demosaic"});
  const Stage& balance = *branch.front().stage;
  plan.addOutput({formatOf("RGB24", input.size)}, Plan::kSourceTap, std::move(branch));
  const Graph graph = plan.compile();
  Preparer preparer(graph);
  const Statistics blank{};
  preparer.start(0, {}, &blank);
  preparer.stateOf(0).balance = {2.5f, 1, 1.25f};
  preparer.prepare(0, {0, 1});
  return balance.resolved().at(0).value;
}

TEST(Branch, SharesTheChainsAwbWhereBothAreAutomatic) {
  EXPECT_EQ(branchGains("white_balance", "white_balance"), "2.5, 1, 1.25");
  EXPECT_EQ(branchGains("white_balance", "white_balance gains=2,3"), "2, 1, 3");
  EXPECT_EQ(branchGains("white_balance gains=2.5,1.25", "white_balance"), "1, 1, 1");
}

}  // namespace
}  // namespace ispd::test
