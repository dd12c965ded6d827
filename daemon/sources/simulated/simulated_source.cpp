#include "daemon/sources/simulated/simulated_source.h"

#include <map>

#include "daemon/sources/simulated/backdrop.h"
#include "daemon/sources/simulated/defocus.h"
#include "daemon/sources/simulated/lighting.h"
#include "daemon/sources/simulated/random.h"
#include "daemon/sources/simulated/sensor_model.h"
#include "daemon/sources/simulated/still_life.h"
#include "daemon/sources/simulated/test_targets.h"
#include "isp/base/error.h"
#include "isp/image/raw_samples.h"

namespace ispd {
namespace simulated {
namespace {

constexpr Size kDefaultSize{1280, 720};
constexpr Fraction kDefaultRate{30, 1};
constexpr Range kExposureMs{0.01, 1000};
constexpr Range kGain{1, 64};
/// The share of a frame's time that the rolling shutter takes from top to bottom.
constexpr double kReadoutShare = 0.9;
constexpr Vector3 kLuminance{0.2126f, 0.7152f, 0.0722f};

enum RandomStream : uint64_t { kHotPixelStream, kShakeStream, kFirstFrameStream };

struct Settings {
  Size size = kDefaultSize;
  std::optional<Fraction> fps = kDefaultRate;
  std::string format = "SRGGB10";
  int seed = 1;
  float lux = 40;
  float kelvin = 4500;
  float backlight = 0;
  float shake = 1.5f;
  float motion = 1;
  float noise = 1;
  float shading = 0.2f;
  int hotPixels = 8;
  float flickerHz = 0;
  float flickerDepth = 0.3f;
  float exposureMs = 20;
  float gain = 8;
  int exposureDelay = 2;
  int gainDelay = 1;
  float daySeconds = 0;
  float headlights = 0;
  float infrared = 1;
  bool irCut = true;
  bool lamp = false;
  float lampLux = 60;
  bool focusMotor = false;
  float lens = 0.2f;
  float subject = 0.55f;
  float defocus = 16;
};

struct HotPixel {
  int x;
  float leak;
};

class SimulatedSource final : public Source {
public:
  Params params() override;
  StreamInfo open() override;
  std::optional<FrameMetadata> read(std::span<uint8_t> frame) override;
  void requestExposure(const ExposureRequest& request) override;
  float allowFramesUpTo(float ms) override {
    return longestFrameMs_ = std::min(ms, static_cast<float>(kExposureMs.max));
  }
  void moveLens(float position) override { settings_.lens = position; }
  void setNight(bool night) override {
    settings_.irCut = !night;
    settings_.lamp = night;
  }

private:
  bool isMono() const { return format_.pixel.model == ColorModel::Mono; }
  int blackCount() const { return 1 << (format_.pixel.bits - 4); }
  int whiteCount() const { return (1 << format_.pixel.bits) - 1; }
  std::array<int, 2> channelsOf(int y) const;
  Grid shakenView(double seconds) const;

  // The steps from the scene to a row of counts.
  void gatherLight(int y, std::array<int, 2> channels, const Grid& view, const Drawing& changing,
                   std::span<float> row) const;
  void focusLight(const Grid& view, const Drawing& changing);
  void takeRow(int y, std::array<int, 2> channels, const Grid& view, const Drawing& changing,
               std::span<float> row) const;
  void expose(int y, const FrameMetadata& metadata);
  void digitise(float gain, Random& random);

  Settings settings_;
  FrameFormat format_;
  double frameSeconds_ = 0;
  Matrix3 response_;
  std::unique_ptr<Backdrop> backdrop_;
  std::multimap<int, HotPixel> hotPixelsByRow_;

  uint64_t sequence_ = 0;
  float longestFrameMs_ = 0;
  double stretchSeconds_ = 0;  ///< What long exposures have added to the time so far.
  double sceneSeconds_ = 0;
  std::map<uint64_t, float> pendingExposureMs_;  ///< By the frame that each request acts on.
  std::map<uint64_t, float> pendingGain_;
  std::array<float, 2> earlierLens_{};         ///< The settings for the last frame, and for the one before.
  std::array<std::vector<float>, 3> focused_;  ///< Each channel's whole picture, with a focus motor.
  std::vector<float> signal_;
  std::vector<float> red_;  ///< Under every pixel of the row, while the IR-cut filter is out.
  std::vector<uint16_t> counts_;
};

Params SimulatedSource::params() {
  Settings& s = settings_;
  return {
      Param("size", &s.size, "The frame's size.").rebuilds(),
      Param("fps", &s.fps, "Frames a second.").rebuilds(),
      Param("format", &s.format, "Any Bayer or mono pixel format.").rebuilds(),
      Param("seed", &s.seed, {0, 1e9}, "Picks the noise, the shake and the hot pixels.").rebuilds(),
      Param("light", &s.lux, {0, 100000}, "The light on the colour chart, in lux."),
      Param("temperature", &s.kelvin, {2000, 12000}, "The light's colour temperature, in kelvin."),
      Param("backlight", &s.backlight, {0, 12}, "Makes the window brighter by this many stops."),
      Param("shake", &s.shake, {0, 64}, "The furthest that hand shake moves the view, in pixels.").rebuilds(),
      Param("motion", &s.motion, {0, 16}, "The speed of the moving objects; 0 stops them."),
      Param("noise", &s.noise, {0, 16}, "Scales shot and read noise; 0 turns them off."),
      Param("shading", &s.shading, {0, 0.9}, "The share of light that the lens loses in the corners."),
      Param("hot_pixels", &s.hotPixels, {0, 100000}, "How many pixels are hot.").rebuilds(),
      Param("flicker", &s.flickerHz, {0, 1000}, "The mains frequency in Hz; 0 for steady light."),
      Param("flicker_depth", &s.flickerDepth, {0, 1}, "How far flickering light swings about its mean."),
      Param("exposure_ms", &s.exposureMs, kExposureMs, "The exposure time. A frame's time caps it."),
      Param("gain", &s.gain, kGain, "The analogue gain."),
      Param("exposure_delay", &s.exposureDelay, {1, 16}, "Frames until a requested exposure acts.")
          .rebuilds(),
      Param("gain_delay", &s.gainDelay, {1, 16}, "Frames until a requested gain acts.").rebuilds(),
      Param("day_s", &s.daySeconds, {0, 1e6},
            "The length of a day that has `light` at noon; 0 for steady light."),
      Param("headlights", &s.headlights, {0, 100000}, "The light from passing cars, in lux."),
      Param("infrared", &s.infrared, {0, 100}, "The infrared that comes with `light`, as a share of it."),
      Param("ir_cut", &s.irCut, "Whether the IR-cut filter is in. `day_night` switches it."),
      Param("lamp", &s.lamp, "Whether the infrared lamp is on. `day_night` switches it."),
      Param("lamp_lux", &s.lampLux, {0, 100000},
            "The visible light that would give as much green as the lamp."),
      Param("focus_motor", &s.focusMotor, "Without one, everything is sharp.").rebuilds(),
      Param("lens", &s.lens, {0, 1}, "Where the lens starts.").rebuilds(),
      Param("subject", &s.subject, {0, 1}, "The lens position at which the scene is sharp."),
      Param("defocus", &s.defocus, {0, 256}, "The blur with the lens its whole travel off, in pixels."),
  };
}

StreamInfo SimulatedSource::open() {
  FrameFormat format{PixelFormat::named(settings_.format),
                     settings_.size.empty() ? kDefaultSize : settings_.size};
  format.monoIsRaw = format.pixel.model == ColorModel::Mono;
  if (!format.isRaw())
    throw InputError(
        "the simulated camera cannot give {}; use a Bayer or mono format, such as SRGGB10 or Y10",
        format.pixel.name);
  format.validate();
  format_ = format;
  const Fraction fps = settings_.fps.value_or(kDefaultRate);
  frameSeconds_ = 1 / fps.value();

  response_ = isMono() ? Matrix3{{kLuminance, kLuminance, kLuminance}} : crosstalk();
  backdrop_ = std::make_unique<Backdrop>(stillLife(), viewOfScene(format.size), settings_.shake, response_);
  signal_.resize(format.size.width);
  red_.resize(format.size.width);
  counts_.resize(format.size.width);
  for (std::vector<float>& plane : focused_)
    plane.resize(settings_.focusMotor ? format.size.area() : 0);
  earlierLens_.fill(settings_.lens);

  hotPixelsByRow_.clear();
  Random random(settings_.seed, kHotPixelStream);
  for (int i = 0; i < settings_.hotPixels; ++i) {
    const int y = random.below(format.size.height);
    hotPixelsByRow_.emplace(y, HotPixel{random.below(format.size.width), mix(0.3f, 1.0f, random.uniform())});
  }
  sequence_ = 0;
  sceneSeconds_ = stretchSeconds_ = 0;
  pendingExposureMs_ = pendingGain_ = {};

  StreamInfo info{format, fps};
  const float black = static_cast<float>(blackCount()) / whiteCount();
  info.sensor.blackLevel = {black, black, black, black};
  if (!isMono())
    info.sensor.colorMatrices.entries = {{.value = kColorMatrix}};
  // The still life reflects a quarter of the light.
  info.sensor.luxReference = {.lux = kSaturatingExposure, .exposureMs = 1, .gain = 1, .level = 0.253f};
  info.exposure = {static_cast<float>(kExposureMs.min),
                   static_cast<float>(std::clamp(frameSeconds_ * 1e3, kExposureMs.min, kExposureMs.max)),
                   static_cast<float>(kGain.min), static_cast<float>(kGain.max)};
  if (settings_.focusMotor)
    info.lensPosition = settings_.lens;
  return info;
}

void SimulatedSource::requestExposure(const ExposureRequest& request) {
  // Unlike std::clamp, this brings a NaN into range too.
  const auto limited = [](float value, Range range) {
    return static_cast<float>(std::fmin(std::fmax(value, range.min), range.max));
  };
  pendingExposureMs_[sequence_ + settings_.exposureDelay - 1] = limited(request.exposureMs, kExposureMs);
  pendingGain_[sequence_ + settings_.gainDelay - 1] = limited(request.analogueGain, kGain);
}

std::optional<FrameMetadata> SimulatedSource::read(std::span<uint8_t> frame) {
  if (!backdrop_ || frame.size() < format_.byteSize())
    throw Error("the simulated camera was read before it was opened, or into too small a buffer");
  if (const auto due = pendingExposureMs_.extract(sequence_))
    settings_.exposureMs = due.mapped();
  if (const auto due = pendingGain_.extract(sequence_))
    settings_.gain = due.mapped();
  const auto frameMs = static_cast<float>(frameSeconds_ * 1e3);
  const float exposureMs = std::min(settings_.exposureMs, std::max(frameMs, longestFrameMs_));
  const double stretch = std::max(exposureMs - frameMs, 0.0f) / 1e3;
  stretchSeconds_ += stretch;
  sceneSeconds_ += settings_.motion * stretch;
  const double seconds = static_cast<double>(sequence_) * frameSeconds_ + stretchSeconds_;
  const FrameMetadata metadata{sequence_, std::llround(seconds * 1e9), exposureMs, settings_.gain};

  const Grid view = shakenView(seconds);
  backdrop_->aim(view);
  Drawing changing = movingObjects(sceneSeconds_);
  if (settings_.backlight > 0)
    changing.insert(changing.begin(), backlight(settings_.backlight));
  Random random(settings_.seed, kFirstFrameStream + sequence_);
  const size_t rowBytes = format_.pixel.rowBytes(format_.size.width);
  if (settings_.focusMotor)
    focusLight(view, changing);
  for (int y = 0; y < format_.size.height; ++y) {
    takeRow(y, channelsOf(y), view, changing, signal_);
    if (!settings_.irCut)
      takeRow(y, {0, 0}, view, changing, red_);
    expose(y, metadata);
    digitise(metadata.analogueGain, random);
    packRow(format_.pixel, counts_, frame.subspan(y * rowBytes, rowBytes));
  }
  ++sequence_;
  sceneSeconds_ += settings_.motion * frameSeconds_;
  return metadata;
}

std::array<int, 2> SimulatedSource::channelsOf(int y) const {
  if (isMono())
    return {1, 1};
  return {colorAt(format_.pixel.order, 0, y), colorAt(format_.pixel.order, 1, y)};
}

Grid SimulatedSource::shakenView(double seconds) const {
  // A slow sway, a wobble and a hand's tremor, as {hertz, share of the amplitude}.
  constexpr std::array<std::array<double, 2>, 3> kWaves{{{0.4, 0.5}, {1.9, 0.3}, {7, 0.2}}};
  Random random(settings_.seed, kShakeStream);
  const auto wander = [&] {
    double offset = 0;
    for (const auto& [hertz, share] : kWaves) {
      const double detuned = hertz * mix(0.8f, 1.2f, random.uniform());
      offset += share * std::sin(2 * std::numbers::pi * (detuned * seconds + random.uniform()));
    }
    return static_cast<float>(offset);
  };
  Grid view = viewOfScene(format_.size);
  view.corner = view.corner + Point{wander(), wander()} * (settings_.shake * view.pitch);
  return view;
}

void SimulatedSource::gatherLight(int y, std::array<int, 2> channels, const Grid& view,
                                  const Drawing& changing, std::span<float> row) const {
  backdrop_->sampleRow(y, channels, row);
  view.paintRow(changing, y, [&](int x, const Paint& paint) {
    const Vector3& filter = response_.rows[channels[x & 1]];
    row[x] = row[x] * paint.keep + dot(filter, {paint.add.r, paint.add.g, paint.add.b});
  });
}

void SimulatedSource::focusLight(const Grid& view, const Drawing& changing) {
  // The frame after a request is exposed already, and the lens is on its way during the next.
  const float position = (earlierLens_[0] + earlierLens_[1]) / 2;
  earlierLens_ = {settings_.lens, earlierLens_[0]};
  const size_t width = format_.size.width;
  for (int channel = 0; channel < 3; ++channel) {
    const std::span plane(focused_[channel]);
    for (int y = 0; y < format_.size.height; ++y)
      gatherLight(y, {channel, channel}, view, changing, plane.subspan(y * width, width));
    defocus(plane, format_.size, settings_.defocus * std::abs(position - settings_.subject));
  }
}

void SimulatedSource::takeRow(int y, std::array<int, 2> channels, const Grid& view, const Drawing& changing,
                              std::span<float> row) const {
  if (!settings_.focusMotor) {
    gatherLight(y, channels, view, changing, row);
    return;
  }
  for (size_t x = 0; x < row.size(); ++x)
    row[x] = focused_[channels[x & 1]][y * row.size() + x];
}

void SimulatedSource::expose(int y, const FrameMetadata& metadata) {
  const auto [width, height] = format_.size;
  const double readAt =
      (static_cast<double>(metadata.sequence) + kReadoutShare * y / height) * frameSeconds_ + stretchSeconds_;
  const float flicker =
      flickerLevel(settings_.flickerHz, settings_.flickerDepth, readAt, metadata.exposureMs / 1e3);
  const auto scaleOf = [&](float lux) {
    return lux * metadata.exposureMs * metadata.analogueGain / kSaturatingExposure;
  };
  const float scale = scaleOf(settings_.lux * daylightShare(readAt, settings_.daySeconds) * flicker);
  const Vector3 white = whiteResponse(settings_.kelvin);
  const LensShading lens(settings_.shading);
  const std::array<int, 2> channels = channelsOf(y);
  const Point centre{width / 2.0f, height / 2.0f};
  const float perRadius = 1 / centre.length();
  for (int x = 0; x < width; ++x) {
    const Point offset = (Point{x + 0.5f, y + 0.5f} - centre) * perRadius;
    const int channel = channels[x & 1];
    const float radiusSquared = offset.x * offset.x + offset.y * offset.y;
    float visible = scale;
    if (settings_.headlights > 0)
      visible += scaleOf(settings_.headlights * headlightShare(readAt, static_cast<float>(x) / width));
    signal_[x] *= visible * white[channel] * lens.transmission(channel, radiusSquared);
    if (settings_.irCut)
      continue;
    const float lamp = settings_.lamp ? scaleOf(settings_.lampLux * lampShare(radiusSquared)) : 0;
    signal_[x] += infraredReflectance(red_[x]) * (scale * settings_.infrared + lamp) *
                  kInfraredResponse[channel] * lens.transmission(1, radiusSquared);
  }
  for (auto [hot, end] = hotPixelsByRow_.equal_range(y); hot != end; ++hot)
    signal_[hot->second.x] += hot->second.leak;
}

void SimulatedSource::digitise(float gain, Random& random) {
  const auto black = static_cast<float>(blackCount());
  const auto white = static_cast<float>(whiteCount());
  for (size_t x = 0; x < signal_.size(); ++x) {
    const float signal = signal_[x] + settings_.noise * noiseDeviation(signal_[x], gain) * random.gaussian();
    counts_[x] = static_cast<uint16_t>(std::clamp(black + signal * (white - black) + 0.5f, 0.0f, white));
  }
}

}  // namespace
}  // namespace simulated

std::unique_ptr<Source> makeSimulatedSource() {
  return std::make_unique<simulated::SimulatedSource>();
}

std::array<std::array<float, 2>, 4> simulatedChartCorners(Size size) {
  const simulated::Grid view = simulated::viewOfScene(size);
  const auto pixelOf = [&](int column, int row) {
    const Point offset = simulated::chartPatchCentre(column, row) - view.centreOf(0, 0);
    return std::array{offset.x / view.pitch, offset.y / view.pitch};
  };
  return {pixelOf(0, 0), pixelOf(5, 0), pixelOf(5, 3), pixelOf(0, 3)};
}

}  // namespace ispd
