#include "isp/control/balance.h"

#include <algorithm>
#include <cmath>

#include "isp/control/awb_network.h"

namespace ispd {
namespace {

using ZoneWeight = float SceneFeatures::Zone::*;

struct ColorCluster {
  Chroma centre;
  float weight = 0;
};

/// Mean shift: moves a colour to the middle of the zones that are within `reach` of it.
ColorCluster clusterNear(const SceneFeatures& scene, Chroma color, float reach,
                         ZoneWeight weightOf = &SceneFeatures::Zone::light) {
  ColorCluster cluster{color - scene.greyWorld()};
  for (int step = 0; step < 3; ++step) {
    Chroma sum;
    float total = 0;
    for (const SceneFeatures::Zone& zone : scene.zones()) {
      const float nearness = 1 - zone.color.squaredDistance(cluster.centre) / (reach * reach);
      if (nearness > 0) {
        sum = sum + zone.color * (nearness * zone.*weightOf);
        total += nearness * zone.*weightOf;
      }
    }
    if (total == 0)
      break;
    cluster = {sum * (1 / total), total};
  }
  return {scene.greyWorld() + cluster.centre, cluster.weight};
}

/// Infrared light passes all three filters about alike, and a mono sensor has none. Either way the whole
/// picture has one colour, which is close to no cast at all and far from any curve.
std::optional<Chroma> castOfColorless(const SceneFeatures& scene) {
  const Chroma mean = scene.greyWorld();
  if (!couldBeInfrared(mean))
    return {};
  const ColorCluster cluster = clusterNear(scene, mean, 0.25f);
  float light = 0;
  for (const SceneFeatures::Zone& zone : scene.zones())
    light += zone.light;
  return cluster.weight > 0.9f * light ? std::optional(cluster.centre) : std::nullopt;
}

/// Whether things of many colours are all on the magenta side of the sensor's greys, as in daylight with no
/// IR-cut filter. Visible light alone leaves something grey or green in all but a picture of one surface.
bool hasInfraredInIt(const SceneFeatures& scene, const GreyLocus& locus) {
  float light = 0;
  float greyOrGreener = 0;
  for (const SceneFeatures::Zone& zone : scene.zones()) {
    const Chroma color = scene.greyWorld() + zone.color;
    light += zone.light;
    greyOrGreener +=
        color.magenta() - locus.nearest(color).magenta() < 1e-3f ? std::max(zone.light, 1.0f) : 0;
  }
  return greyOrGreener < 0.1f * std::min<float>(light, scene.zones().size()) &&
         clusterNear(scene, scene.greyWorld(), 0.12f).weight < 0.9f * light;
}

/// The eye sees a cast on what is nearly grey, so the estimate meets such surfaces half way.
Chroma drawnToGreyEdges(const SceneFeatures& scene, Chroma estimate) {
  return (estimate + clusterNear(scene, estimate, 0.2f, &SceneFeatures::Zone::greyEdge).centre) * 0.5f;
}

/// If most of what is nearly grey has exactly one colour, as on a chart, that is the light's.
Chroma settledOnTrueGreys(const SceneFeatures& scene, Chroma estimate) {
  const ColorCluster near = clusterNear(scene, estimate, 0.12f);
  if (near.weight == 0)
    return estimate;
  const ColorCluster exact = clusterNear(scene, near.centre, 0.02f);
  return estimate +
         (exact.centre - estimate) * std::clamp((exact.weight / near.weight - 0.45f) / 0.3f, 0.0f, 1.0f);
}

}  // namespace

std::optional<Chroma> estimateLight(const ZoneColors& zones, const ByTemperature<WhitePoint>& ctCurve) {
  if (std::ranges::none_of(zones, &ZoneColor::valid))
    return {};
  const SceneFeatures scene(zones);
  if (const std::optional<Chroma> cast = castOfColorless(scene))
    return cast;

  const GreyLocus locus(ctCurve);
  // The curve was measured without it.
  if (locus.isMeasured() && hasInfraredInIt(scene, locus))
    return estimateLight(zones);
  const auto couldBeGrey = [&](const ZoneColor& zone) {
    constexpr float kPale = 0.15f;
    return zone.valid && (zone.color - locus.nearest(zone.color)).length() < kPale;
  };
  if (std::ranges::none_of(zones, couldBeGrey))
    return {};

  // With nothing to compare it with, a blank surface is taken for grey.
  const Chroma light = isBlank(zones)
                           ? scene.greyWorld()
                           : settledOnTrueGreys(scene, drawnToGreyEdges(scene, inferLight(scene, locus)));
  return locus.snapped(locus.nearest(light));
}

bool couldBeInfrared(Chroma color) {
  return color.magenta() >= -0.25f && color.magenta() <= 1 && std::abs(color.warmth()) <= 0.7f;
}

float temperatureOf(const Vector3& gains, const ByTemperature<WhitePoint>& ctCurve) {
  return GreyLocus(ctCurve).kelvin({std::log(gains[1] / gains[0]), std::log(gains[1] / gains[2])});
}

}  // namespace ispd
