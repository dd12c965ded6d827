#include "tests/reference/color.h"

#include <algorithm>
#include <cmath>

namespace ispd::reference {
namespace {

/// The constants of ITU-R BT.601 and BT.709.
struct Standard {
  explicit Standard(Encoding encoding)
      : red(encoding.bt709 ? 0.2126 : 0.299),
        blue(encoding.bt709 ? 0.0722 : 0.114),
        green(1 - red - blue),
        black(encoding.limited ? 16 * kLevel : 0),
        lumaSpan(encoding.limited ? 219 * kLevel : 1),
        chromaSpan(encoding.limited ? 224 * kLevel : 1) {}

  double luma(const Raster& rgb, int x, int y) const {
    return red * rgb(x, y, 0) + green * rgb(x, y, 1) + blue * rgb(x, y, 2);
  }

  double red, blue, green, black, lumaSpan, chromaSpan;
};

double saturate(double value) {
  return std::clamp(value, 0.0, 1.0);
}

/// The two samples of an axis that make up sample `i` at another sampling, and the second's share.
struct Taps {
  Taps(int i, int from, int to) : first(i), second(i) {
    if (from < to) {
      first = 2 * i;
      second = first + 1;
      share = 0.5;
    } else if (from > to) {
      const double place = (i + 0.5) / 2 - 0.5;
      first = static_cast<int>(std::floor(place));
      second = first + 1;
      share = place - first;
    }
  }

  int first, second;
  double share = 0;
};

}  // namespace

Planes withSampling(const Planes& yuv, Sampling sampling) {
  const auto sample = [&](int x, int y, int c) {
    const Taps across(x, yuv.sampling.x, sampling.x);
    const Taps down(y, yuv.sampling.y, sampling.y);
    const auto row = [&](int at) {
      return std::lerp(yuv.chroma.at(across.first, at, c, Border::Replicate),
                       yuv.chroma.at(across.second, at, c, Border::Replicate), across.share);
    };
    return std::lerp(row(down.first), row(down.second), down.share);
  };
  return {yuv.main,
          Raster::of((yuv.main.width + sampling.x - 1) / sampling.x,
                     (yuv.main.height + sampling.y - 1) / sampling.y, 2, sample),
          sampling};
}

Planes toYuv(const Raster& rgb, Encoding encoding, Sampling sampling) {
  const Standard k(encoding);
  const auto luma = [&](int x, int y, int) { return k.black + k.lumaSpan * k.luma(rgb, x, y); };
  const auto chroma = [&](int x, int y, int c) {
    const double difference = rgb(x, y, c == 0 ? 2 : 0) - k.luma(rgb, x, y);
    return kNeutral + k.chromaSpan * difference / (2 - 2 * (c == 0 ? k.blue : k.red));
  };
  return withSampling(
      {Raster::of(rgb.width, rgb.height, 1, luma), Raster::of(rgb.width, rgb.height, 2, chroma)}, sampling);
}

Raster toRgb(const Planes& yuv, Encoding encoding) {
  const Standard k(encoding);
  const Raster chroma = withSampling(yuv, {1, 1}).chroma;
  return Raster::of(chroma.width, chroma.height, 3, [&](int x, int y, int c) {
    const double luma = (yuv.main(x, y) - k.black) / k.lumaSpan;
    const double blue = luma + (chroma(x, y, 0) - kNeutral) / k.chromaSpan * (2 - 2 * k.blue);
    const double red = luma + (chroma(x, y, 1) - kNeutral) / k.chromaSpan * (2 - 2 * k.red);
    return std::array{red, (luma - k.red * red - k.blue * blue) / k.green, blue}[c];
  });
}

Raster colorMatrix(const Raster& rgb, const std::array<double, 9>& matrix) {
  return rgb.like([&](int x, int y, int c) {
    return matrix[3 * c] * rgb(x, y, 0) + matrix[3 * c + 1] * rgb(x, y, 1) + matrix[3 * c + 2] * rgb(x, y, 2);
  });
}

double srgb(double light) {
  return light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
}

double bt709(double light) {
  return light < 0.018 ? 4.5 * light : 1.099 * std::pow(light, 0.45) - 0.099;
}

Curve gammaCurve(double gamma) {
  return [gamma](double light) { return std::pow(light, 1 / gamma); };
}

Curve tableCurve(std::vector<double> points) {
  return [points = std::move(points)](double light) {
    if (light <= points[0])
      return points[1];
    for (size_t i = 2; i < points.size(); i += 2) {
      if (light <= points[i])
        return std::lerp(points[i - 1], points[i + 1], (light - points[i - 2]) / (points[i] - points[i - 2]));
    }
    return points.back();
  };
}

Tone Tone::camera(double gain, double contrast, double saturation) {
  const auto curve = [gain](double light) {
    const double white = std::max(1.0, 0.93 * gain);
    const double lit = std::clamp(gain * light, 0.0, white);
    const auto squaredRoot = [](double x) { return 1.005 * x * x / (x + 0.005); };
    // The shoulder adds to the inverse, from nothing at the knee to what brings `white` to 1.
    const double share = lit > 0.42 ? (1 - 0.42 / lit) / (1 - 0.42 / white) : 0;
    const double root = 1 / std::sqrt(1 / squaredRoot(lit) + share * share * (1 - 1 / squaredRoot(white)));
    return root + root * (1 - root) / 5.9;
  };
  return {1, curve, contrast + 0.15, saturation};
}

Raster tone(const Raster& picture, const Tone& settings) {
  Raster curved = picture.like([&](int x, int y, int c) {
    const double value = settings.curve(saturate(settings.gain * picture(x, y, c)));
    // The cubic through black, mid-grey and white whose slope at mid-grey is the contrast.
    return value + 4 * (settings.contrast - 1) * value * (1 - value) * (value - 0.5);
  });
  if (picture.channels == 1)
    return curved;
  const Standard k({});
  return curved.like([&](int x, int y, int c) {
    return saturate(std::lerp(k.luma(curved, x, y), curved(x, y, c), settings.saturation));
  });
}

}  // namespace ispd::reference
