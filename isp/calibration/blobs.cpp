#include "isp/calibration/blobs.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace ispd::calibration {
namespace {

constexpr float kNoWayThrough = std::numeric_limits<float>::infinity();

/// The gradient in each 2x2 of pixels, at its top left, as a share of the level. It is thus the same at any
/// exposure, and in a lens's dark corners.
std::vector<float> contrastOf(const Thumbnail& picture) {
  constexpr float kDarkest = 0.002f;
  const auto [width, height] = picture.size;
  std::vector<float> contrast(picture.colors.size(), kNoWayThrough);
  // The frame's edge stays closed, so that a fill needs no check of its bounds.
  for (int y = 1; y + 1 < height; ++y) {
    for (int x = 1; x + 1 < width; ++x) {
      const float* above = picture.at(x, y).data();
      const float* aboveRight = picture.at(x + 1, y).data();
      const float* below = picture.at(x, y + 1).data();
      const float* belowRight = picture.at(x + 1, y + 1).data();
      float change = 0;
      float level = kDarkest * kDarkest;
      for (size_t c = 0; c < 3; ++c) {
        const float falling = above[c] - belowRight[c];
        const float rising = below[c] - aboveRight[c];
        const float mean = (above[c] + aboveRight[c] + below[c] + belowRight[c]) / 4;
        change += (falling * falling + rising * rising) / 2;
        level += mean * mean;
      }
      contrast[size_t(y) * width + x] = std::sqrt(change / level);
    }
  }
  return contrast;
}

std::optional<Blob> blobOf(const Thumbnail& picture, const std::vector<int>& pixels) {
  constexpr size_t kFewest = 3;
  constexpr size_t kMost = 900;
  if (pixels.size() < kFewest || pixels.size() > kMost)
    return std::nullopt;
  const auto count = static_cast<float>(pixels.size());
  const auto step = static_cast<float>(picture.step);
  const auto middleOf = [&](int pixel) {
    const int row = pixel / picture.size.width;
    return Point{(pixel % picture.size.width + 1) * step - 0.5f, (row + 1) * step - 0.5f};
  };
  const float ownVariance = step * step / 12;
  Blob blob{.area = count * step * step, .xx = ownVariance, .yy = ownVariance};
  for (const int pixel : pixels) {
    blob.centre = blob.centre + middleOf(pixel) * (1 / count);
    for (size_t c = 0; c < 3; ++c)
      blob.color[c] += picture.colors[pixel][c] / count;
  }
  for (const int pixel : pixels) {
    const auto [x, y] = middleOf(pixel) - blob.centre;
    blob.xx += x * x / count;
    blob.xy += x * y / count;
    blob.yy += y * y / count;
  }

  // A parallelogram's area is 12 times this, and a ragged shape's is less.
  const float spread = std::sqrt(blob.xx * blob.yy - blob.xy * blob.xy);
  constexpr float kLeastFill = 0.75f;
  constexpr float kLongest = 4;
  if (blob.area < kLeastFill * 12 * spread || blob.xx + blob.yy > (kLongest + 1 / kLongest) * spread)
    return std::nullopt;
  return blob;
}

/// Fills each area in which the contrast stays under the threshold.
std::vector<Blob> blobsUnder(float threshold, const Thumbnail& picture, std::vector<float> contrast) {
  const int width = picture.size.width;
  std::vector<Blob> blobs;
  std::vector<int> pixels;
  const auto take = [&](int pixel) {
    if (contrast[pixel] < threshold) {
      contrast[pixel] = kNoWayThrough;
      pixels.push_back(pixel);
    }
  };
  for (int seed = 0; seed < picture.size.area(); ++seed) {
    take(seed);
    // The list grows as it is walked.
    for (size_t walked = 0; walked < pixels.size();) {
      const int pixel = pixels[walked++];
      for (const int neighbour : {pixel - 1, pixel + 1, pixel - width, pixel + width})
        take(neighbour);
    }
    if (const std::optional<Blob> blob = blobOf(picture, pixels))
      blobs.push_back(*blob);
    pixels.clear();
  }
  return blobs;
}

}  // namespace

std::vector<std::vector<Blob>> findBlobs(const Thumbnail& picture) {
  const std::vector<float> contrast = contrastOf(picture);
  std::vector<std::vector<Blob>> lists;
  for (const float threshold : {0.025f, 0.05f, 0.09f, 0.15f, 0.23f, 0.34f, 0.5f})
    lists.push_back(blobsUnder(threshold, picture, contrast));
  return lists;
}

}  // namespace ispd::calibration
