#include "isp/image/color.h"

namespace ispd {
namespace {

Vector3 lumaWeights(YuvMatrix matrix) {
  return matrix == YuvMatrix::Bt601 ? Vector3{0.299f, 0.587f, 0.114f} : Vector3{0.2126f, 0.7152f, 0.0722f};
}

/// From luma in 0 to 1 and chroma about 0, to stored levels.
Affine quantisation(YuvRange range) {
  if (range == YuvRange::Full)
    return {{}, {0, kNeutralChroma, kNeutralChroma}};
  return {Matrix3::diagonal({219.0f / 255, 224.0f / 255, 224.0f / 255}),
          {16.0f / 255, kNeutralChroma, kNeutralChroma}};
}

Affine dequantisation(YuvRange range) {
  Affine inverse = quantisation(range);
  for (size_t c = 0; c < 3; ++c) {
    inverse.matrix.rows[c][c] = 1 / inverse.matrix.rows[c][c];
    inverse.offset[c] *= -inverse.matrix.rows[c][c];
  }
  return inverse;
}

Affine rgbToYuv(YuvMatrix matrix) {
  const auto [r, g, b] = lumaWeights(matrix);
  const float u = 0.5f / (1 - b);
  const float v = 0.5f / (1 - r);
  return {{{{{r, g, b}, {-r * u, -g * u, 0.5f}, {0.5f, -g * v, -b * v}}}}};
}

Affine yuvToRgb(YuvMatrix matrix) {
  const auto [r, g, b] = lumaWeights(matrix);
  const float u = 2 * (1 - b);
  const float v = 2 * (1 - r);
  return {{{{{1, 0, v}, {1, -u * b / g, -v * r / g}, {1, u, 0}}}}};
}

}  // namespace

Affine Affine::after(const Affine& first) const {
  const Vector3 moved = matrix * first.offset;
  return {matrix * first.matrix, {moved[0] + offset[0], moved[1] + offset[1], moved[2] + offset[2]}};
}

Affine colorConversion(ColorModel from, YuvEncoding fromEncoding, ColorModel to, YuvEncoding toEncoding) {
  Affine conversion;
  if (from != ColorModel::Rgb)
    conversion = dequantisation(fromEncoding.range);
  if (from == ColorModel::Mono)
    conversion = Affine{Matrix3::diagonal({1, 0, 0})}.after(conversion);

  const bool changesMatrix =
      from == ColorModel::Yuv && to == ColorModel::Yuv && fromEncoding.matrix != toEncoding.matrix;
  if (from != ColorModel::Rgb && (to == ColorModel::Rgb || changesMatrix))
    conversion = yuvToRgb(fromEncoding.matrix).after(conversion);
  if (to != ColorModel::Rgb && (from == ColorModel::Rgb || changesMatrix))
    conversion = rgbToYuv(toEncoding.matrix).after(conversion);
  return to == ColorModel::Rgb ? conversion : quantisation(toEncoding.range).after(conversion);
}

}  // namespace ispd
