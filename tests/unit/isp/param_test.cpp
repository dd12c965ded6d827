#include "isp/base/param.h"

#include "isp/base/text.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

TEST(Param, RefusesAValueOutOfRangeAndKeepsTheOldOne) {
  float amount = 1;
  const Param param("amount", &amount, {0, 4}, "");
  EXPECT_TRUE(failsWith([&] { param.set("4.5"); }, {"4.5", "0 to 4"}));
  EXPECT_TRUE(failsWith([&] { param.set("nan"); }, {"not a number"}));
  EXPECT_TRUE(failsWith([&] { param.set("1,5"); }, {"comma"}));
  EXPECT_EQ(amount, 1);
}

TEST(Param, ChecksWholeAndOddNumbers) {
  int patch = 3;
  const Param param("patch", &patch, {1, 9, true}, "");
  EXPECT_TRUE(failsWith([&] { param.set("4"); }, {"1 to 9, odd"}));
  EXPECT_TRUE(failsWith([&] { param.set("3.5"); }, {"whole"}));
  param.set("5");
  EXPECT_EQ(patch, 5);
}

TEST(Param, AutoEmptiesTheValue) {
  std::optional<float> sigma = 3;
  const Param param("sigma", &sigma, {0, 100}, "");
  param.set("Auto");
  EXPECT_FALSE(sigma);
  EXPECT_EQ(param.get(), "auto");
}

TEST(Param, ReadsChoicesInAnyCaseAndNestedLists) {
  enum class Mode { Slow, Fast } mode = Mode::Slow;
  std::vector<float> gains;
  const Params params{{"mode", &mode, {"slow", "fast"}, ""}, {"gains", &gains, {2, 4}, {0, 8}, ""}};
  findParam(params, "mode").set("FAST");
  findParam(params, "gains").set("[[1, 2], [3, 0.5]]");
  EXPECT_EQ(mode, Mode::Fast);
  EXPECT_EQ(params[1].get(), "[1, 2, 3, 0.5]");
  EXPECT_TRUE(failsWith([&] { params[1].set("1"); }, {"2 to 4 numbers"}));
  EXPECT_TRUE(failsWith([&] { findParam(params, "gians"); }, {"did you mean 'gains'"}));
}

TEST(Text, ReadsSizesAndRatesAsPeopleWriteThem) {
  EXPECT_EQ(parseSize("1920X1080"), (Size{1920, 1080}));
  EXPECT_EQ(parseSize("[1920, 1080]"), (Size{1920, 1080}));
  EXPECT_EQ(parseFraction("30000/1001"), (Fraction{30000, 1001}));
  EXPECT_EQ(parseFraction("12.5"), (Fraction{25, 2}));
  for (const char* bad : {"1920", "0x10", "-4x4", "99999999999x1"})
    EXPECT_TRUE(failsWith([&] { parseSize(bad); }, {"not a size"})) << bad;
  for (const char* bad : {"0", "-1", "30/0"})
    EXPECT_TRUE(failsWith([&] { parseFraction(bad); }, {"not a rate"})) << bad;
}

}  // namespace
}  // namespace ispd::test
