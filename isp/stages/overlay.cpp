// A text overlay (OSD) with the frame's time and the camera's name, in white with a black outline. Each
// output draws its own, after its scaling and cropping. So no stage filters or turns the letters, and no sink
// shrinks them or cuts them off. The host draws a band of text when that changes, and a pixel function lays
// it on.

#include <algorithm>
#include <ctime>
#include <list>
#include <ratio>

#include "isp/image/text/lettering.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace kernel {
#include "cl_kernels/overlay_params.h"
}
namespace {

struct OverlaySettings {
  enum class Corner { TopLeft, TopRight, BottomLeft, BottomRight };

  std::string text;
  std::optional<bool> time = true;
  std::string timeFormat = "%Y-%m-%d %H:%M:%S";
  Corner position = Corner::TopLeft;
  float size = 0.033f;
  std::string font = "Sans Bold";

  bool showsTime() const { return time.value_or(!text.empty()); }
  bool operator==(const OverlaySettings&) const = default;
};

/// By the calendar, or else from the start of a clip that has no date.
struct ShownTime {
  bool hasDate = false;
  int64_t seconds = 0;

  static ShownTime of(const FrameMetadata& frame) {
    const bool hasDate = frame.wallClockNs != 0;
    return {hasDate, (hasDate ? frame.wallClockNs : frame.timestampNs) / std::nano::den};
  }
  bool operator==(const ShownTime&) const = default;
};

constexpr size_t kLongestOverlayText = 256;

/// Empty if the format gives too much.
std::string timeText(ShownTime time, const std::string& format) {
  if (!time.hasDate)
    return fmt::format("{:02}:{:02}:{:02}", time.seconds / 3600, time.seconds / 60 % 60, time.seconds % 60);
  // Without this, localtime_r() would not notice that the machine has been given another time zone.
  tzset();
  const time_t seconds = time.seconds;
  std::tm local{};
  localtime_r(&seconds, &local);
  std::array<char, kLongestOverlayText> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format.c_str(), &local)};
}

std::string overlayText(const OverlaySettings& settings, ShownTime time) {
  const std::string clock = settings.showsTime() ? timeText(time, settings.timeFormat) : "";
  if (clock.empty() || settings.text.empty())
    return clock + settings.text;
  // The isolate keeps a name that runs from right to left from reordering the time.
  return fmt::format("{}  \u2068{}\u2069", clock, settings.text);
}

/// The overlay of one output.
class OverlayPainter final : public Stage {
public:
  explicit OverlayPainter(const OverlaySettings& settings) : settings_(settings) {}

  Params params() override { return {}; }

  void plan(Planner& planner) override {
    constexpr int kLeastPixels = 11;
    // Three lines, and the margins.
    constexpr int kBandInLetters = 5;
    const Planner::Naming naming(planner, "overlay");
    Picture& picture = planner.picture();
    picture_ = picture.size();
    pixels_ =
        std::max<int>(std::lround(settings_.size * std::min(picture_.width, picture_.height)), kLeastPixels);
    band_ = {picture_.width, std::min(kBandInLetters * pixels_, picture_.height)};
    coverage_.resize(band_.area());
    table_.values.resize(divideUp(coverage_.size(), sizeof(float)));
    const int table = planner.addTable(table_);

    const Affine fromRgb = colorConversion(ColorModel::Rgb, {}, picture.model, picture.encoding);
    const Vector3 range = fromRgb.matrix * Vector3{1, 1, 1};
    const auto paint = [&](Plane& plane, size_t firstChannel, kernel::OverlayParams& params) {
      params = {.width = band_.width,
                .step = {plane.layout.subsampling.width, plane.layout.subsampling.height}};
      for (size_t c = firstChannel; c < 3; ++c) {
        params.black[c - firstChannel] = fromRgb.offset[c];
        params.white[c - firstChannel] = fromRgb.offset[c] + range[c];
      }
      planner.filter(
          plane, {.kernel = Pass::kConvert,
                  .onStore = {{"overlay", "overlay", "OverlayParams", KernelValue::live(params), table}}});
    };
    paint(picture.image.main, 0, kernels_[0]);
    if (picture.image.chroma)
      paint(picture.image.chroma, 1, kernels_[1]);
  }

  void prepare(FrameState& frame) override {
    using Corner = OverlaySettings::Corner;
    const ShownTime time = settings_.showsTime() ? ShownTime::of(frame.metadata) : ShownTime{};
    if (std::exchange(drawnTime_, time) == time && drawn_ == settings_)
      return;
    drawn_ = settings_;
    const Corner corner = settings_.position;
    const bool right = corner == Corner::TopRight || corner == Corner::BottomRight;
    const int rows = drawText(overlayText(settings_, time), {settings_.font, pixels_, pixels_ / 2, right},
                              band_, coverage_);
    outline(rows);
    ++table_.version;
    for (kernel::OverlayParams& params : kernels_) {
      params.top = corner >= Corner::BottomLeft ? picture_.height - rows : 0;
      params.rows = rows;
    }
  }

private:
  /// Fills the table from the first rows of the coverage.
  void outline(int rows) {
    constexpr int kFull = kernel::OVERLAY_OUTLINE;
    const int radius = std::clamp((pixels_ + 8) / 16, 1, 4);
    const std::span band(reinterpret_cast<uint8_t*>(table_.values.data()), size_t(rows) * band_.width);
    std::ranges::fill(band, 0);
    for (int i = 0; i < std::ssize(band); ++i) {
      if (coverage_[i] == 0)
        continue;
      const int x = i % band_.width, y = i / band_.width;
      // Twice as dark as the letter is light, so that a stroke thinner than a pixel has an outline too.
      const auto shade = static_cast<uint8_t>(std::min<int>(coverage_[i], kFull));
      for (int v = std::max(y - radius, 0); v <= std::min(y + radius, rows - 1); ++v) {
        for (int u = std::max(x - radius, 0); u <= std::min(x + radius, band_.width - 1); ++u) {
          uint8_t& paint = band[v * band_.width + u];
          if ((u - x) * (u - x) + (v - y) * (v - y) <= radius * (radius + 1))
            paint = std::max(paint, shade);
        }
      }
      band[i] = kFull + coverage_[i] * kFull / 255;
    }
  }

  const OverlaySettings& settings_;
  Size picture_;
  Size band_;
  int pixels_ = 0;
  std::optional<ShownTime> drawnTime_;
  OverlaySettings drawn_;
  std::vector<uint8_t> coverage_;
  Table table_;
  std::array<kernel::OverlayParams, 2> kernels_{};
};

class Overlay final : public Stage {
public:
  Params params() override {
    return {
        {"text", &settings_.text, "The camera's name, or any text. It is shown as it is written."},
        {"time", &settings_.time,
         "Whether to show when the frame was taken. Auto, as in the default chain, does if there is a "
         "`text`."},
        {"time_format", &settings_.timeFormat, "As `strftime` takes it."},
        {"position",
         &settings_.position,
         {"top_left", "top_right", "bottom_left", "bottom_right"},
         "The corner of each output that it goes in."},
        Param("size", &settings_.size, {0.01, 0.15},
              "The letters' height, as a share of each output's shorter side. It is never under 11 pixels.")
            .rebuilds(),
        {"font", &settings_.font, "A family that fontconfig knows, and a style."}};
  }

  void plan(Planner& planner) override {
    if (settings_.text.empty() && !settings_.showsTime())
      return;
    check();
    planner.picture().finishing.emplace_back([this](Planner& tail) {
      Stage& painter = painters_.emplace_back(settings_);
      painter.plan(tail);
      tail.addHostWork(painter);
    });
  }

private:
  /// Every change is planned before it acts, so no frame meets settings that cannot be drawn.
  void check() const {
    const ShownTime sample{true, 1'000'000'000};
    if (std::max({settings_.text.size(), settings_.timeFormat.size(), settings_.font.size()}) >
        kLongestOverlayText)
      throw InputError("its text is too long; the limit is {} bytes", kLongestOverlayText);
    if (timeText(sample, settings_.timeFormat).empty())
      throw InputError("time_format must give from 1 to {} bytes; for no time, set time to false",
                       kLongestOverlayText - 1);
    std::array<uint8_t, 1> pixel{};
    drawText(overlayText(settings_, sample), {settings_.font, 1}, {1, 1}, pixel);
  }

  OverlaySettings settings_;
  std::list<OverlayPainter> painters_;
};

}  // namespace

std::unique_ptr<Stage> makeOverlay() {
  return std::make_unique<Overlay>();
}

}  // namespace ispd
