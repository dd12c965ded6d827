#pragma once

#include <array>
#include <functional>
#include <vector>

#include "tests/reference/raster.h"

namespace ispd::reference {

struct Encoding {
  bool bt709 = false;
  bool limited = false;
};

/// A chroma sample is the mean of its pixels, and sits at their centre.
Planes toYuv(const Raster& rgb, Encoding encoding, Sampling sampling);
Raster toRgb(const Planes& yuv, Encoding encoding);
Planes withSampling(const Planes& yuv, Sampling sampling);

/// The matrix goes row by row.
Raster colorMatrix(const Raster& rgb, const std::array<double, 9>& matrix);

using Curve = std::function<double(double)>;

double srgb(double light);
double bt709(double light);
Curve gammaCurve(double gamma);
/// Joins pairs of input and output with straight lines.
Curve tableCurve(std::vector<double> points);

struct Tone {
  double gain = 1;
  Curve curve = [](double light) { return light; };
  double contrast = 1;
  double saturation = 1;

  /// Near sRGB, with 0.15 more slope at mid-grey, and a shoulder that reaches white at 93% of saturation.
  static Tone camera(double gain, double contrast = 1, double saturation = 1);
};

Raster tone(const Raster& picture, const Tone& settings);

}  // namespace ispd::reference
