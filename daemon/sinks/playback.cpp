#include "daemon/sinks/playback.h"

#include <algorithm>
#include <cmath>

#include "isp/base/log.h"

namespace ispd {
namespace {

/// `ratio` times `factor`, in the lowest terms that nobody could tell from it.
Fraction scaled(Fraction ratio, double factor) {
  constexpr double kUnseen = 1e-4;
  if (std::abs(factor - 1) < kUnseen)
    return ratio;
  const double value = std::clamp(ratio.value() * factor, 0.01, 100.0);
  for (int denominator = 1;; ++denominator) {
    const Fraction near{static_cast<int>(std::lround(value * denominator)), denominator};
    if (std::abs(near.value() / value - 1) < kUnseen)
      return near;
  }
}

}  // namespace

Presentation presentationOf(const OutputFormat& output, const Presentation& input,
                            const PictureInfo& picture) {
  using Scan = Presentation::Scan;
  const SensorMapping& mapping = picture.mapping;
  const Size size = output.frame.size;
  Presentation result;

  // Whoever stretches square pixels wants the picture stretched.
  if (const auto [width, height] = input.pixelAspect; width != height) {
    double factor = std::abs(mapping.step[0] / mapping.step[1]);
    if (output.fit == Fit::Stretch)
      factor *= 1.0 * picture.size.width / size.width * size.height / picture.size.height;
    result.pixelAspect = scaled(mapping.transposed ? Fraction{height, width} : input.pixelAspect, factor);
  }

  const bool keepsRows = !mapping.transposed && !mapping.isWarped() && std::abs(mapping.step[1]) == 1 &&
                         size.height == picture.size.height &&
                         (output.fit == Fit::Stretch || size.width <= picture.size.width);
  if (keepsRows && input.isInterlaced()) {
    const bool swapsFields = static_cast<int>(mapping.toSensor({0.5f, 0.5f})[1]) % 2 != 0;
    result.scan =
        (input.scan == Scan::TopFieldFirst) != swapsFields ? Scan::TopFieldFirst : Scan::BottomFieldFirst;
  } else if (input.isInterlaced()) {
    log::warnOnce(
        "the input is interlaced, and scaling or turning it mixes its fields; deinterlace it first, as with "
        "ffmpeg -vf bwdif");
  } else {
    result.scan = input.scan;
  }

  if (!mapping.transposed && mapping.step[0] > 0 &&
      (mapping.step[1] > 0 || input.siting == Presentation::ChromaSiting::Left))
    result.siting = input.siting;
  return result;
}

void noteGuessedMatrix(const StreamInfo& stream, const FrameFormat& output) {
  const YuvMatrix guess = stream.format.encoding.matrix;
  const ColorModel model = output.pixel.model;
  if (!stream.matrixIsGuessed || model == ColorModel::Mono ||
      (model == ColorModel::Yuv && output.encoding.matrix == guess))
    return;
  const bool isHd = guess == YuvMatrix::Bt709;
  log::writeOnce(log::Level::Info,
                 fmt::format("Y4M does not state its matrix, so {} is taken for {} video, as players do; if "
                             "it is not, give --set source.matrix={}",
                             isHd ? "BT.709" : "BT.601", isHd ? "HD" : "SD", isHd ? "bt601" : "bt709"));
}

}  // namespace ispd
