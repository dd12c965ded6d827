#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "isp/base/error.h"
#include "isp/base/text.h"
#include "tests/support/plans.h"

namespace ispd::test {

/// The standard's distributions differ between libraries, and a seed must mean the same everywhere.
class Dice {
public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool oneIn(int odds) { return between(1, odds) == 1; }

  template <typename List>
  auto pick(const List& list) {
    return list[between(0, static_cast<int>(list.size()) - 1)];
  }

  /// Often an end, and otherwise more often low than high.
  double within(const Range& range) {
    const double share = oneIn(3) ? between(0, 1) : std::pow(between(0, 1000) / 1000.0, 3);
    return std::lerp(range.min, range.max, share);
  }

  Size size(int longest) { return {side(longest), side(longest)}; }

private:
  int side(int longest) { return static_cast<int>(std::lround(within({1, static_cast<double>(longest)}))); }

  std::mt19937 engine_;
};

/// An input, a chain and outputs, all made of a seed. Each value is in range, but the whole need not be
/// valid.
class RandomJob {
public:
  explicit RandomJob(uint32_t seed) : seed_(seed), dice_(seed) {
    chooseInput();
    chooseStages();
    for (const Param& param : motion_.params()) {
      if (dice_.oneIn(4)) {
        param.set(valueOf(param));
        motionText_ += fmt::format(" {}={}", param.name(), param.get());
      }
    }
    do {
      outputs_.push_back({{.pixel = pixelFormat(&PixelFormat::isOutput),
                           .size = dice_.oneIn(4) ? dice_.size(200) : Size{},
                           .encoding = encoding()},
                          dice_.oneIn(2) ? Fit::Crop : Fit::Stretch});
    } while (dice_.oneIn(4));
  }

  const Stages& stages() const { return stages_; }

  FrameFormat input(Size size) const {
    FrameFormat format = input_;
    format.size = size;
    format.stride = padding_ ? format.pixel.rowBytes(size.width) + padding_ : 0;
    return format;
  }

  /// Throws InputError if it is not valid.
  Plan plan(Size size) const {
    Plan plan(input(size), sensor_, chainOf(stages_), {.motion = motion_});
    for (OutputFormat output : outputs_) {
      output.frame.size = output.frame.size.empty() ? plan.picture().size : output.frame.size;
      plan.addOutput(output);
    }
    return plan;
  }

  std::string describe(Size size) const {
    std::string text = fmt::format("ISPD_TEST_SEED={}: {}, stride {}; {}; motion{}", seed_,
                                   input(size).describe(), input(size).stride, join(stages_), motionText_);
    for (const OutputFormat& output : outputs_)
      text += "; to " + (output.frame.size.empty() ? output.frame.pixel.name : output.frame.describe());
    return text;
  }

private:
  template <typename Suits>
  PixelFormat pixelFormat(Suits suits) {
    for (;;) {
      if (PixelFormat pixel = dice_.pick(PixelFormat::all()); std::invoke(suits, pixel))
        return pixel;
    }
  }

  YuvEncoding encoding() {
    return {static_cast<YuvMatrix>(dice_.between(0, 1)), static_cast<YuvRange>(dice_.between(0, 1))};
  }

  void chooseInput() {
    const auto model = static_cast<ColorModel>(dice_.between(0, 3));
    input_ = {.pixel = pixelFormat([&](const PixelFormat& pixel) { return pixel.model == model; }),
              .monoIsRaw = dice_.oneIn(2),
              .encoding = encoding()};
    if (input_.pixel.packing == Packing::Word && dice_.oneIn(4))
      input_.shift = dice_.between(0, 16 - input_.pixel.bits);
    padding_ = dice_.oneIn(3) ? dice_.between(1, 70) : 0;
    if (dice_.oneIn(3)) {
      sensor_.shading = {{{.value = {{3, 2}, std::vector<Vector3>(6, {1.5, 1.25, 2})}}}};
      sensor_.hotPixels = {{0, 0}};
    }
  }

  /// Stages in any order would seldom be valid, so raw data mostly gets some of its usual ones first.
  void chooseStages() {
    for (const std::string& type : developingChain(input_)) {
      if (dice_.oneIn(2) || type == "demosaic")
        addStage(type);
    }
    const std::vector<std::string> forRaw = developingChain(formatOf("SRGGB10", {2, 2}));
    for (int left = dice_.between(0, 4); left > 0;) {
      const std::string type(dice_.pick(stageTypes()).name);
      if (std::ranges::count(forRaw, type) == 0 || dice_.oneIn(6)) {
        addStage(type);
        --left;
      }
    }
  }

  void addStage(const std::string& type) {
    std::string& line = stages_.emplace_back(type);
    const std::unique_ptr<Stage> stage = createStage(type);
    for (const Param& param : stage->params()) {
      if (param.type() != Param::Type::Text && dice_.oneIn(3))
        line += fmt::format(" {}={}", param.name(), valueOf(param));
    }
  }

  std::string valueOf(const Param& param) {
    switch (param.type()) {
    case Param::Type::Number:
      return fmt::format("{:g}", dice_.within(param.range()));
    case Param::Type::Integer:
      return std::to_string(std::lround(dice_.within(param.range())) | (param.range().oddOnly ? 1 : 0));
    case Param::Type::Boolean:
      return dice_.oneIn(2) ? "true" : "false";
    case Param::Type::Choice:
      return dice_.pick(param.choices());
    case Param::Type::Numbers:
      return numbersOf(param);
    case Param::Type::Size:
      return toString(dice_.size(200));
    default:
      throw Error("the test cannot make up a value for '{}'", param.name());
    }
  }

  std::string numbersOf(const Param& param) {
    std::vector<std::string> numbers(std::lround(dice_.within(param.length())));
    for (std::string& number : numbers)
      number = fmt::format("{:g}", dice_.within(param.range()));
    return join(numbers, ",");
  }

  uint32_t seed_;
  Dice dice_;
  FrameFormat input_;
  int padding_ = 0;
  SensorProfile sensor_;
  Stages stages_;
  MotionSettings motion_;
  std::string motionText_;
  std::vector<OutputFormat> outputs_;  ///< An empty size is the picture's.
};

}  // namespace ispd::test
