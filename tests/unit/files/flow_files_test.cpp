#include "daemon/files/flow_files.h"

#include <gtest/gtest.h>

#include <fstream>

#include "daemon/files/frame_reader.h"
#include "daemon/files/points_csv.h"
#include "isp/base/scratch_folder.h"
#include "tests/support/errors.h"

namespace ispd::test {
namespace {

TEST(FlowFiles, TheWheelHasMiddleburysColors) {
  const ScratchFolder folder;
  OutputFile file(folder / "wheel.png");
  const FlowField field{{5, 1}, {{{0, 0}}, {{4, 0}}, {{0, 4}}, {{-2, 0}}, {{0, -4}}}};
  EXPECT_EQ(writeColorWheel(file, field), 4);
  file.commit();

  std::vector<uint8_t> pixels(15);
  ASSERT_TRUE(openFrameReader(folder / "wheel.png", {})->read(pixels));
  // White, red, yellow, a pale sky blue and violet.
  EXPECT_EQ(pixels,
            (std::vector<uint8_t>{255, 255, 255, 255, 0, 0, 255, 234, 0, 128, 226, 255, 103, 0, 255}));
}

TEST(FlowFiles, PointsAreReadAsSpreadsheetsSaveThem) {
  const ScratchFolder folder;
  const auto read = [&](const char* text) {
    std::ofstream(folder / "in.csv") << text;
    InputFile file(folder / "in.csv");
    std::string shown;
    for (const Position point : readPoints(file))
      shown += fmt::format("({} {})", point.x, point.y);
    return shown;
  };
  for (const char* text : {"x,y\r\n1.5,2\r\n,\r\n", "# note\n1.5,\t2,7\n", "name,\"x\",y\n\"a, 7\",\"1.5\",2",
                           "# id,x,y\n7,1.5,2\n", "#,Y,X\n# note\n7,2,1.5\n# x,y", "# x,y\nid,x,y\n7,1.5,2"})
    EXPECT_EQ(read(text), "(1.5 2)") << text;
  for (const char* text : {"x;y\n1;2", "1.5\t2", "# id,col,row\n7,1,2"})
    EXPECT_TRUE(failsWith([&] { read(text); }, {"in.csv:", "commas"})) << text;
  EXPECT_TRUE(failsWith([&] { read("x,y\n\"1,200\",3"); }, {"in.csv:2", "'1,200'"}));
  EXPECT_TRUE(failsWith([&] { read("x,y\n#N/A,3\n1,2"); }, {"in.csv:2", "#N/A"}));
}

}  // namespace
}  // namespace ispd::test
