#include <functional>

#include "tests/cli/shell.h"
#include "tests/support/texture.h"

namespace ispd::test {
namespace {

constexpr int kWidth = 120;
constexpr int kHeight = 96;

/// 10 bits, with the greens on the falling diagonal. The left half is red, and the right blue.
int countAt(int x, int y) {
  const bool isGreen = (x + y) % 2 == 0;
  const bool isStrong = (y % 2 == 0) == (x < kWidth / 2);
  return 64 + static_cast<int>(texture(x, y) * (isGreen ? 900 : isStrong ? 500 : 150));
}

std::string inWords(const std::function<int(int)>& word, int padding = 0) {
  std::string bytes;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const int value = word(countAt(x, y));
      bytes += {static_cast<char>(value), static_cast<char>(value >> 8)};
    }
    bytes.append(padding, '\0');
  }
  return bytes;
}

using InspectCommand = Shell;

TEST_F(InspectCommand, FindsJetsonsLayoutWhateverIsStated) {
  write("a.raw", inWords([](int count) { return count << 6 | count >> 4; }, 16));
  for (const std::string hints : {"", "--format SGRBG10", "--size 120x96", "--format SRGGB12P --size 160x80",
                                  "--format SGRBG10 --size 120x96 --stride 240 --shift 2"})
    EXPECT_TRUE(holds(ok("ispd inspect a.raw " + hints),
                      {"--format SGRBG10 --size 120x96 --stride 256 --shift 6\n", "low 6 repeat"}))
        << hints;
  EXPECT_TRUE(holds(ok("ispd inspect a.raw --stride 240 --shift 6"), {"unlikely:    --stride 240\n"}));
}

TEST_F(InspectCommand, TellsShiftsAndDepthsApart) {
  const auto report = [&](const std::function<int(int)>& word, const std::string& hints = "") {
    write("a.raw", inWords(word));
    return ok("ispd inspect - <a.raw " + hints);
  };
  EXPECT_TRUE(holds(report([](int count) { return count; }), {"SGRBG10 --size 120x96\n", "0 to 9\n"}));
  EXPECT_TRUE(
      holds(report([](int count) { return count; }, "--format SGRBG12"), {"SGRBG12 --size 120x96\n"}));
  EXPECT_TRUE(holds(report([](int count) { return count << 6; }), {"SGRBG10", "--shift 6\n", "6 to 15\n"}));
  EXPECT_TRUE(holds(report([](int count) { return count << 4 | count >> 6; }), {"SGRBG10", "--shift 4\n"}));
  EXPECT_TRUE(holds(report([](int count) { return count * 3; }, "--format SGRBG10"), {"SGRBG12 --size"}));
  EXPECT_TRUE(holds(report([](int count) { return count & ~4; }), {"never changing: 2\n"}));
  EXPECT_TRUE(holds(report([](int) { return 1023; }, "--format SGRBG10 --size 120x96"),
                    {"SGRBG10 --size 120x96\n", "unsure", "1023.0", "100.00%"}));
}

TEST_F(InspectCommand, DoesNotGuessFromPartOfAPipe) {
  EXPECT_TRUE(fails("cat /dev/zero 2>&- | ispd inspect -", {"more than 256 MiB", "fewer frames"}));
}

TEST_F(InspectCommand, FindsPackedFramesInAClip) {
  std::string frame;
  for (int i = 0; i < kWidth * kHeight; i += 4) {
    int lowBits = 0;
    for (int place = 0; place < 4; ++place) {
      const int count = countAt(i % kWidth + place, i / kWidth);
      frame += static_cast<char>(count >> 2);
      lowBits |= (count & 3) << 2 * place;
    }
    frame += static_cast<char>(lowBits);
  }
  write("a.raw", frame + frame + frame);
  EXPECT_TRUE(holds(ok("ispd inspect a.raw"), {"3 frames\n", "--format SGRBG10P --size 120x96\n"}));
  write("a.raw", frame + "tail");
  EXPECT_TRUE(holds(ok("ispd inspect a.raw --size 120x96"), {"1 frame and 4 bytes more", "SGRBG10P"}));
}

TEST_F(InspectCommand, DrawsEachOrder) {
  write("a.raw", inWords([](int count) { return count; }));
  ok("ispd inspect a.raw -o sheet.ppm");
  const std::string sheet = read("sheet.ppm");
  constexpr size_t kSheetWidth = 1284;
  constexpr size_t kSheetHeight = 1096;
  ASSERT_TRUE(holds(sheet.substr(0, 16), {"1284", "1096"}));
  const auto redness = [&](size_t x, size_t y) {
    const size_t at = sheet.size() - 3 * ((kSheetHeight - y) * kSheetWidth - x);
    return static_cast<uint8_t>(sheet[at]) - static_cast<uint8_t>(sheet[at + 2]);
  };
  // GRBG is at the top right, and GBRG at the bottom left.
  EXPECT_GT(redness(800, 300), 40);
  EXPECT_LT(redness(156, 848), -40);
  EXPECT_LT(std::abs(redness(156, 300)), 20);
}

TEST_F(InspectCommand, RefusesWhatItCannotInspect) {
  write("a.raw", "short");
  write("a.pgm", "P5 2 2 255\nabcd");
  EXPECT_TRUE(fails("ispd inspect a.raw", {"a.raw", "5 bytes"}));
  EXPECT_TRUE(fails("ispd inspect a.raw --format NV12", {"NV12 is not raw"}));
  EXPECT_TRUE(fails("ispd inspect a.pgm", {"not raw", "--format"}));
  EXPECT_TRUE(holds(ok("ispd inspect a.pgm --format SRGGB8"), {"2x2 SRGGB8", "100.0"}));
}

}  // namespace
}  // namespace ispd::test
