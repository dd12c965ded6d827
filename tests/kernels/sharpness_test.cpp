#include "tests/reference/sharpness.h"

#include <cstring>

#include "isp/pipeline/sensor_sharpness.h"
#include "tests/kernels/harness.h"

namespace ispd::test {
namespace {

/// Runs AF's pass on a grid, and keeps its cells as they come.
class FocusGauge final : public Stage {
public:
  FocusGauge(int greenX, kernel::SharpnessParams grid, std::vector<kernel::FocusCell>& cells)
      : greenX_(greenX), grid_(grid), cells_(cells) {}

  Params params() override { return {}; }
  void plan(Planner& planner) override {
    planner.addPass({.kernel = "sharpness",
                     .defines = {{"GREEN_X", greenX_}},
                     .work = {.items = {kernel::FOCUS_COLUMNS, kernel::FOCUS_ROWS}},
                     .src = {planner.picture().image.main},
                     .writes = {{"cells", planner.addMeasurement(measurement_)}},
                     .params = KernelValue::live(grid_)});
  }
  void prepare(FrameState& /*frame*/) override {
    cells_.resize(measurement_.values.size() / sizeof(kernel::FocusCell));
    if (!cells_.empty())
      std::memcpy(cells_.data(), measurement_.values.data(), measurement_.values.size());
  }

private:
  Measurement measurement_{sizeof(kernel::FocusCell) * kernel::FOCUS_COLUMNS * kernel::FOCUS_ROWS, 1};
  int greenX_;
  kernel::SharpnessParams grid_;
  std::vector<kernel::FocusCell>& cells_;
};

void expectFocusCell(const kernel::FocusCell& cell, const reference::FocusCell& model) {
  constexpr double kRounding = 1e-5;
  EXPECT_NEAR(cell.level, model.level, kRounding);
  EXPECT_NEAR(cell.least, model.least, kRounding);
  EXPECT_NEAR(cell.peak, model.peak, kRounding);
  for (size_t green = 0; green < 2; ++green) {
    EXPECT_NEAR(cell.energy[green], model.energy[green], 1e-3 * model.energy[green]);
    EXPECT_NEAR(cell.across[green], model.across[green], kRounding);
    EXPECT_NEAR(cell.down[green], model.down[green], kRounding);
  }
}

KERNEL_SUITE(FocusMeasure, Target::Cpu, Target::Gpu);

TEST_P(FocusMeasure, AgreesInEveryCellOfTheGridAndWritesNoOther) {
  // One for each place of the greens, since each costs a compilation.
  const int greenX = GetParam() == Target::Cpu ? 1 : 0;
  const FrameFormat format = formatOf(greenX == 1 ? "SRGGB10" : "SGRBG10P", {199, 70});
  const kernel::SharpnessParams grid{.origin = {4, 8}, .pitch = {20, 16}, .cells = {9, 3}};
  std::vector<kernel::FocusCell> cells;
  Chain chain = chainOf({"demosaic"});
  chain.insert(chain.begin(), {"gauge", std::make_unique<FocusGauge>(greenX, grid, cells)});
  Plan plan(format, {}, std::move(chain));
  plan.addOutput({formatOf("RGB24", format.size)});
  Pipeline pipeline(testDevice(), std::move(plan), launchAs());
  const Planes picture = scene(format);
  runClip(pipeline, std::vector(2, pack(format, picture)));

  ASSERT_EQ(cells.size(), size_t{kernel::FOCUS_COLUMNS} * kernel::FOCUS_ROWS);
  for (int i = 0; i < std::ssize(cells); ++i) {
    const int column = i % kernel::FOCUS_COLUMNS;
    const int row = i / kernel::FOCUS_COLUMNS;
    SCOPED_TRACE(fmt::format("cell {}, {}", column, row));
    const int left = grid.origin[0] + column * grid.pitch[0];
    const int top = grid.origin[1] + row * grid.pitch[1];
    expectFocusCell(cells[i], column < grid.cells[0] && row < grid.cells[1]
                                  ? reference::measureFocus(picture.main, greenX, left, top)
                                  : reference::FocusCell{.least = 0});
  }
}

}  // namespace
}  // namespace ispd::test
