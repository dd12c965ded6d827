#include "daemon/files/flow_files.h"

#include <gtest/gtest.h>

#include "daemon/files/frame_reader.h"
#include "tests/support/scratch_folder.h"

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

}  // namespace
}  // namespace ispd::test
