#include "daemon/service/before_after.h"

#include <algorithm>

#include "daemon/config/factory.h"
#include "daemon/files/picture.h"

namespace ispd {
namespace {

Size halfSize(Size picture) {
  constexpr int kWidest = 1280;
  if (picture.width <= kWidest)
    return picture;
  return {kWidest, divideUp(picture.height * kWidest, picture.width)};
}

Chain plainDevelopment(const Job& job) {
  const FrameFormat& input = job.stream.format;
  if (!input.isRaw())
    return {};
  std::vector<config::Section> stages{{.type = "black_level"}};
  const auto ownBlackLevel = std::find_if(job.stages.begin(), job.stages.end(),
                                          [](const config::Section& s) { return s.type == "black_level"; });
  if (ownBlackLevel != job.stages.end())
    stages.front().settings = ownBlackLevel->settings;
  if (input.pixel.model == ColorModel::Bayer)
    stages.push_back({.type = "demosaic"});
  stages.push_back({.type = "tone", .settings = {{"curve", "srgb"}}});
  return config::makeChain(stages);
}

}  // namespace

BeforeAfter::BeforeAfter(Job& job) {
  const FrameFormat half{PixelFormat::named("RGB24"), halfSize(job.plan.picture().size)};
  halves_ = {job.plan.addOutput({half}, Plan::kSourceTap, plainDevelopment(job)), job.plan.addOutput({half})};
  format_ = {half.pixel, {2 * half.size.width, half.size.height}};
  pixels_.resize(format_.byteSize());
}

void BeforeAfter::keep(const Result& result) {
  for (size_t side = 0; side < halves_.size(); ++side) {
    const FrameView& half = result.frames.at(halves_[side]);
    const PlaneLayout plane = half.format->planes().front();
    for (size_t y = 0; y < size_t(plane.rows); ++y)
      std::copy_n(&half.bytes[y * plane.stride], plane.rowBytes, &pixels_[(2 * y + side) * plane.rowBytes]);
  }
}

void BeforeAfter::write(const std::string& path) const {
  writePicture(path, {&format_, pixels_});
}

}  // namespace ispd
