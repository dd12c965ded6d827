// Measures the default chain's picture quality. The simulated camera shows each scene twice: as it is, and
// with neither noise nor denoisers. Every run prints its figures. When the chain improves, tighten the
// limits.

#include <array>
#include <cmath>
#include <vector>

#include "tests/cli/shell.h"

namespace ispd::test {
namespace {

struct Figures {
  double lumaPsnr = 0;
  double chromaPsnr = 0;
  double worstBlockPsnr = 0;  ///< Of luma. Ghosts and lost detail show here first.
  double fog = 0;             ///< How far the mean of the shadows is off, in levels.
  double cast = 0;  ///< How far the mean chroma is off, in levels: in the shadows, or else in the whole.
};

struct Scene {
  const char* name;
  const char* light;
  const char* motion;
  Figures limits;
};

constexpr const char* kDay = "light: 2000, exposure_ms: 3, gain: 1";
constexpr const char* kDim = "light: 12, exposure_ms: 30, gain: 16";
constexpr const char* kNight = "light: 1, exposure_ms: 30, gain: 64";
constexpr const char* kStill = "shake: 0, motion: 0";
constexpr const char* kMoving = "shake: 1.5, motion: 2";

// clang-format off
constexpr std::array kScenes{
    //                                     least PSNR, in dB     most levels
    //                                     luma  chroma  block   fog   cast
    Scene{"DayStill",    kDay,   kStill,  {50.2, 51.9,   47.1,    0.5, 1.8}},
    Scene{"DayMoving",   kDay,   kMoving, {45.6, 49.9,   42.0,    0.5, 1.7}},
    Scene{"DimStill",    kDim,   kStill,  {41.6, 44.7,   36.0,    0.8, 2.5}},
    Scene{"DimMoving",   kDim,   kMoving, {37.7, 43.0,   30.9,    0.8, 2.1}},
    Scene{"NightStill",  kNight, kStill,  {30.8, 36.4,   26.2,    5.0, 4.1}},
    Scene{"NightMoving", kNight, kMoving, {28.9, 35.9,   20.9,    6.5, 4.1}}};
// clang-format on

constexpr const char* kNoiseFree =
    "--set source.noise=0 --set source.hot_pixels=0 --set tnr.enabled=false --set nlm.enabled=false";

constexpr int kClipWidth = 512;
constexpr int kClipHeight = 288;
constexpr int kBlockSide = 32;
constexpr int kFrames = 24;
/// By then the control loops and the history have settled.
constexpr int kFirstScored = 16;
constexpr double kShadowShare = 0.05;

/// The frames of a 4:2:0 Y4M file.
class Clip {
public:
  explicit Clip(const std::string& y4m) : bytes_(y4m.substr(y4m.find('\n') + 1)) {}

  bool complete() const { return bytes_.size() == kFrames * kFrameBytes; }
  int luma(int frame, int x, int y) const { return sample(frame, y * kClipWidth + x); }
  int chroma(int frame, int x, int y, int c) const {
    return sample(frame, kArea + c * kArea / 4 + y / 2 * (kClipWidth / 2) + x / 2);
  }

private:
  static constexpr int kArea = kClipWidth * kClipHeight;
  static constexpr size_t kMarkerBytes = std::string_view("FRAME\n").size();
  static constexpr size_t kFrameBytes = kMarkerBytes + kArea * 3 / 2;

  int sample(int frame, int index) const {
    return static_cast<uint8_t>(bytes_[frame * kFrameBytes + kMarkerBytes + index]);
  }

  std::string bytes_;
};

class Errors {
public:
  void add(int error) {
    sum_ += error;
    squares_ += error * error;
    ++count_;
  }

  double mean() const { return sum_ / count_; }
  double psnr() const { return 10 * std::log10(255 * 255 * count_ / squares_); }

private:
  double sum_ = 0;
  double squares_ = 0;
  double count_ = 0;
};

/// The luma up to which a pixel is among the darkest.
int shadowLevel(const Clip& clip) {
  std::vector<int> levels(size_t{kClipWidth} * kClipHeight);
  for (int i = 0; i < kClipWidth * kClipHeight; ++i)
    levels[i] = clip.luma(kFirstScored, i % kClipWidth, i / kClipWidth);
  const auto boundary = levels.begin() + std::lround(kShadowShare * kClipWidth * kClipHeight);
  std::nth_element(levels.begin(), boundary, levels.end());
  return *boundary;
}

Figures measure(const Clip& found, const Clip& truth) {
  constexpr int kColumns = kClipWidth / kBlockSide;
  const int shadow = shadowLevel(truth);
  std::vector<Errors> blocks(size_t{kColumns} * (kClipHeight / kBlockSide));
  Errors luma, chroma, shadowLuma;
  std::array<Errors, 2> tint, shadowTint;
  for (int frame = kFirstScored; frame < kFrames; ++frame) {
    for (int i = 0; i < kClipWidth * kClipHeight; ++i) {
      const int x = i % kClipWidth;
      const int y = i / kClipWidth;
      const bool inShadow = truth.luma(frame, x, y) <= shadow;
      const int lumaError = found.luma(frame, x, y) - truth.luma(frame, x, y);
      luma.add(lumaError);
      blocks[y / kBlockSide * kColumns + x / kBlockSide].add(lumaError);
      if (inShadow)
        shadowLuma.add(lumaError);
      for (int c = 0; c < 2; ++c) {
        const int chromaError = found.chroma(frame, x, y, c) - truth.chroma(frame, x, y, c);
        chroma.add(chromaError);
        tint[c].add(chromaError);
        if (inShadow)
          shadowTint[c].add(chromaError);
      }
    }
  }
  const auto castOf = [](const std::array<Errors, 2>& uv) { return std::hypot(uv[0].mean(), uv[1].mean()); };
  return {.lumaPsnr = luma.psnr(),
          .chromaPsnr = chroma.psnr(),
          .worstBlockPsnr = std::ranges::min(blocks, {}, &Errors::psnr).psnr(),
          .fog = std::abs(shadowLuma.mean()),
          .cast = std::max(castOf(tint), castOf(shadowTint))};
}

class DefaultChain : public Shell, public testing::WithParamInterface<Scene> {
protected:
  /// Both clips get the same light and the same rendering: AWB and local tone mapping would follow the noise.
  Clip film(const std::string& options) const {
    write("cam.yaml", fmt::format("version: 1\nsource: {{type: simulated, size: {}x{}, {}, {}}}\n"
                                  "exposure: {{mode: manual}}\nsinks: [{{type: file, path: out.y4m}}]\n",
                                  kClipWidth, kClipHeight, GetParam().light, GetParam().motion));
    ok(
        fmt::format("STATE_DIRECTORY=$PWD ispd run -c cam.yaml --socket socket --frames {} "
                    "--set local_tone.strength=0 --set white_balance.gains=1.79,1.66 {}",
                    kFrames, options));
    return Clip(read("out.y4m"));
  }
};

TEST_P(DefaultChain, ComesCloseToTheNoiseFreePicture) {
  const Clip found = film("");
  const Clip truth = film(kNoiseFree);
  ASSERT_TRUE(found.complete() && truth.complete());
  const Figures figures = measure(found, truth);
  fmt::print("{}: luma {:.2f} dB, chroma {:.2f} dB, worst block {:.2f} dB, fog {:.2f}, cast {:.2f}\n",
             GetParam().name, figures.lumaPsnr, figures.chromaPsnr, figures.worstBlockPsnr, figures.fog,
             figures.cast);
  const Figures& limits = GetParam().limits;
  EXPECT_GE(figures.lumaPsnr, limits.lumaPsnr);
  EXPECT_GE(figures.chromaPsnr, limits.chromaPsnr);
  EXPECT_GE(figures.worstBlockPsnr, limits.worstBlockPsnr);
  EXPECT_LE(figures.fog, limits.fog);
  EXPECT_LE(figures.cast, limits.cast);
}

INSTANTIATE_TEST_SUITE_P(Quality, DefaultChain, testing::ValuesIn(kScenes),
                         [](const auto& scene) { return scene.param.name; });

}  // namespace
}  // namespace ispd::test
