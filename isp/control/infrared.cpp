// Infrared light passes a sensor's three filters about alike, so everything in it has one colour, far on the
// magenta side of any grey. AWB follows it, but takes some frames, waits out a blank picture, and cannot undo
// the colour shading of visible light. So such a picture is made grey at once, by the CCM. A magenta scene in
// visible light differs in that some of it has another colour.

#include <algorithm>
#include <cmath>
#include <memory>

#include "isp/control/algorithm.h"
#include "isp/control/balance.h"

namespace ispd {
namespace {

/// Nothing if the frame is too dark to have one.
std::optional<Chroma> frameColor(const Statistics& statistics, const FrameControls& frame) {
  Vector3 sums{};
  for (const kernel::Zone& zone : statistics.totals.zones) {
    const Vector3 mean = zoneMean(zone, frame.black);
    for (size_t c = 0; c < 3; ++c)
      sums[c] += mean[c] * zone.cells;
  }
  if (std::ranges::min(sums) <= statistics.cells() * statistics.shadowSlope / 4096)
    return std::nullopt;
  return Chroma{std::log(sums[0] / sums[1]), std::log(sums[2] / sums[1])};
}

bool isAllOfOneColor(const ZoneColors& zones, Chroma color) {
  // What noise does to the colour of the darkest zones that have one.
  constexpr float kSame = 0.25f;
  const auto others = std::ranges::count_if(zones, [&](const ZoneColor& zone) {
    return zone.valid && zone.color.squaredDistance(color) > kSame * kSame;
  });
  return 50 * others <= std::ranges::count_if(zones, &ZoneColor::valid);
}

class Infrared final : public Algorithm {
public:
  void prepare(const ControlContext& context, FrameControls& frame) override {
    if (!context.statistics || context.input.pixel.model != ColorModel::Bayer)
      return;
    const Statistics& statistics = *context.statistics;
    if (const std::optional<Chroma> color = frameColor(statistics, frame)) {
      color_ = *color;
      infrared_ = couldBeInfrared(color_) &&
                  isAllOfOneColor(zoneColors(statistics, frame.black, frame.sensorNoise), color_);
    }
    frame.ambient.infrared = infrared_;

    // Input that is balanced already looks the same, and keeps what little colour it has. So does a picture
    // whose gains the user has given.
    const Chroma neutral{std::log(frame.balance[1] / frame.balance[0]),
                         std::log(frame.balance[1] / frame.balance[2])};
    const bool wouldBeTinted =
        !context.sensor.ctCurve.empty() || frame.shading || (color_ - neutral).length() > 0.15f;
    const bool automatic = context.chain.balance && !context.chain.balance->gains;
    // Colour comes back as slowly as AWB finds the visible light.
    frame.desaturation =
        infrared_ && wouldBeTinted && automatic ? 1 : std::max(frame.desaturation - 0.06f, 0.0f);
  }

private:
  Chroma color_;
  bool infrared_ = false;
};

}  // namespace

std::unique_ptr<Algorithm> makeInfrared() {
  return std::make_unique<Infrared>();
}

}  // namespace ispd
