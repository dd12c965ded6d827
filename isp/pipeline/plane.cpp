#include "isp/pipeline/plane.h"

namespace ispd {

/// A cache line, and room for the last vector of a row.
constexpr int kRowAlignment = 64;

void Geometry::setEncoding(float scale, float bias) {
  encodeScale = scale;
  encodeBias = bias;
  decodeScale = 1 / scale;
  decodeBias = -bias / scale;
}

Plane Plane::working(Size size, int channels, Size subsampling) {
  // Every 8-bit level is held exactly.
  constexpr float kWhite = 255 * 128;
  constexpr float kFootroom = kWhite / 8;

  // U and V share a word, so that one gather fetches both.
  const bool paired = channels == 2;
  Plane plane;
  plane.layout = {.channels = channels,
                  .step = paired ? 2 : 1,
                  .positions = {0, paired ? 1 : 0, 0},
                  .planar = channels == 3,
                  .subsampling = subsampling};
  plane.at.size = size;
  plane.at.stride = roundUp(2 * plane.layout.step * size.width, kRowAlignment);
  plane.at.channelGap = plane.at.stride * size.height;
  plane.at.setEncoding(kWhite, kFootroom);
  return plane;
}

Plane Plane::floats(Size size, int channels) {
  const int stride = roundUp(4 * size.width, kRowAlignment);
  return {.layout = {.channels = channels, .bits = 32, .planar = true},
          .at = {.size = size, .stride = stride, .channelGap = stride * size.height}};
}

Plane Plane::aged(int frames) const {
  Plane older = *this;
  older.age += frames;
  return older;
}

bool Plane::aligned() const {
  return (at.offset | at.stride | at.channelGap) % 16 == 0;
}

size_t Plane::sampleBytes() const {
  const int storedBits = layout.packing == Packing::Word ? roundUp(layout.bits, 16) : layout.bits;
  const int samples = layout.channels == 3 && !layout.planar ? layout.step : layout.channels;
  return at.size.area() * samples * storedBits / 8;
}

Image Image::forReading(const FrameFormat& format, int buffer) {
  const PixelFormat& pixel = format.pixel;
  const std::vector<PlaneLayout> planes = format.planes();
  const bool limited =
      format.encoding.range == YuvRange::Limited && !format.isRaw() && pixel.model != ColorModel::Rgb;
  // Limited range at more than 8 bits is the 8-bit levels shifted up; full range ends at all ones.
  const auto white = static_cast<float>(limited ? 255 << (pixel.bits - 8) : (1 << pixel.bits) - 1);

  Image image;
  image.main = {
      buffer,
      {pixel.model == ColorModel::Rgb ? 3 : 1, pixel.packing, pixel.bits, pixel.step, pixel.positions},
      {.size = format.size, .offset = format.offset, .stride = planes[0].stride, .shift = format.shift}};
  image.main.at.setEncoding(white, 0);
  if (pixel.model != ColorModel::Yuv)
    return image;

  const PlaneLayout& first = planes.size() > 1 ? planes[1] : planes[0];
  const bool planar = pixel.arrangement == Arrangement::Planar;
  Plane& chroma = image.chroma = image.main;
  chroma.layout.channels = 2;
  chroma.layout.step = planar ? 1 : 2 * pixel.step;
  chroma.layout.positions = {pixel.positions[1], pixel.positions[2], 0};
  chroma.layout.planar = planar;
  chroma.layout.subsampling = pixel.subsampling;
  chroma.at.size = format.chromaSize();
  chroma.at.offset = static_cast<int>(first.offset);
  chroma.at.stride = first.stride;
  chroma.at.channelGap = static_cast<int>(planes.back().offset - first.offset);
  chroma.at.setEncoding(white, static_cast<float>(1 << (pixel.bits - 1)) - white * 128 / 255);
  return image;
}

Image Image::forWriting(const FrameFormat& format, int buffer) {
  Image image = forReading(format, buffer);
  if (image.chroma && format.pixel.arrangement == Arrangement::Interleaved) {
    image.main.layout.channels = 3;
    image.main.layout.subsampling = format.pixel.subsampling;
    image.chroma = {};
  }
  return image;
}

}  // namespace ispd
