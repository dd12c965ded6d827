#include "tests/reference/memory.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace ispd::reference {
namespace {

int divideUp(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

/// Says where each bit of each sample is. Channels are R, G, B or Y, U, V.
class BitMap {
public:
  explicit BitMap(const Memory& memory) : memory_(memory) {
    readName(memory.format);
    stride_ = std::max(memory.stride, rowBytes());
    const int chromaBytes = chromaWidth() * sampleBytes();
    chromaStride_ = kind_ == Kind::SemiPlanar ? std::max(memory.stride, 2 * chromaBytes)
                                              : std::max(memory.stride / sampling_.x, chromaBytes);
  }

  int bits() const { return bits_; }

  size_t byteSize() const {
    return chromaPlane(kind_ == Kind::Planar ? 2 : kind_ == Kind::SemiPlanar ? 1 : 0);
  }

  Planes blank() const {
    const auto zero = [](int, int, int) { return 0.0; };
    const bool yuv = kind_ == Kind::Pairs || kind_ == Kind::SemiPlanar || kind_ == Kind::Planar;
    return {Raster::of(memory_.width, memory_.height, kind_ == Kind::Rgb ? 3 : 1, zero),
            yuv ? Raster::of(chromaWidth(), chromaHeight(), 2, zero) : Raster{}, sampling_};
  }

  /// Deeper limited range shifts the 8-bit levels up, while full range ends at all ones.
  double white() const { return memory_.limited ? 255 << (bits_ - 8) : (1 << bits_) - 1; }
  /// What makes neutral chroma half of the range at any depth.
  double chromaBias() const { return (1 << (bits_ - 1)) - kNeutral * white(); }

  size_t place(int x, int y, int channel, int bit) const {
    const size_t row = size_t(y) * stride_;
    const auto plain = [&](size_t start, size_t sample) {
      return 8 * (start + sample * sampleBytes()) + memory_.shift + bit;
    };
    switch (kind_) {
    case Kind::Mipi: {
      const int low = bits_ - 8;
      const size_t group = row + x / mipiGroup() * mipiGroup() * bits_ / 8;
      const int index = x % mipiGroup();
      return bit >= low ? 8 * (group + index) + bit - low : 8 * (group + mipiGroup()) + index * low + bit;
    }
    case Kind::Ipu3:
      return 8 * (row + x / 25 * 32) + x % 25 * 10 + bit;
    case Kind::Rgb:
      return plain(row, x * order_.size() + order_.find("RGB"[channel]));
    case Kind::Pairs:
      return plain(row, (channel == 0 ? 2 : 4) * x + order_.find("YUV"[channel]));
    case Kind::SemiPlanar:
      return channel == 0 ? plain(row, x)
                          : plain(chromaPlane(0) + y * chromaStride_, 2 * x + order_.find("YUV"[channel]));
    case Kind::Planar:
      return plain(channel == 0 ? row : chromaPlane(channel - 1) + y * chromaStride_, x);
    case Kind::Plain:
      break;
    }
    return plain(row, x);
  }

private:
  enum class Kind { Plain, Mipi, Ipu3, Rgb, Pairs, SemiPlanar, Planar };

  void readName(const std::string& name) {
    const auto set = [&](Kind kind, int bits, std::string_view order = {}, Sampling sampling = {}) {
      kind_ = kind;
      bits_ = bits;
      order_ = order;
      sampling_ = sampling;
    };
    if (name == "RGB24" || name == "RGB48")
      set(Kind::Rgb, name == "RGB24" ? 8 : 16, "RGB");
    else if (name == "RGBA" || name == "XRGB8888")
      set(Kind::Rgb, 8, name == "RGBA" ? "RGBA" : "BGRX");
    else if (name == "YUYV" || name == "UYVY")
      set(Kind::Pairs, 8, name, {2, 1});
    else if (name == "NV12" || name == "NV21")
      set(Kind::SemiPlanar, 8, name == "NV12" ? "UV" : "VU", {2, 2});
    else if (name == "YU12")
      set(Kind::Planar, 8, {}, {2, 2});
    else if (name.starts_with("YUV4"))
      set(Kind::Planar, name.size() > 7 ? std::stoi(name.substr(7)) : 8, {},
          {name[4] == '2' ? 2 : 1, name[5] == '0' ? 2 : 1});
    else if (name.starts_with("IPU3"))
      set(Kind::Ipu3, 10);
    else if (name != "GREY")
      set(name.ends_with('P') ? Kind::Mipi : Kind::Plain, std::stoi(name.substr(name.find_first_of("18"))));
  }

  int sampleBytes() const { return bits_ > 8 ? 2 : 1; }
  int mipiGroup() const { return bits_ == 12 ? 2 : 4; }
  int chromaWidth() const { return divideUp(memory_.width, sampling_.x); }
  int chromaHeight() const { return divideUp(memory_.height, sampling_.y); }

  size_t chromaPlane(int index) const {
    return size_t(stride_) * memory_.height + size_t(chromaStride_) * chromaHeight() * index;
  }

  int rowBytes() const {
    if (kind_ == Kind::Mipi)
      return divideUp(memory_.width, mipiGroup()) * mipiGroup() * bits_ / 8;
    if (kind_ == Kind::Ipu3)
      return divideUp(memory_.width, 25) * 32;
    if (kind_ == Kind::Pairs)
      return 4 * chromaWidth();
    return memory_.width * sampleBytes() * (kind_ == Kind::Rgb ? static_cast<int>(order_.size()) : 1);
  }

  Memory memory_;
  Kind kind_ = Kind::Plain;
  int bits_ = 8;
  std::string order_;
  Sampling sampling_;
  int stride_ = 0;
  int chromaStride_ = 0;
};

}  // namespace

std::vector<uint8_t> pack(const Memory& memory, const Planes& picture) {
  const BitMap map(memory);
  std::vector<uint8_t> bytes(map.byteSize(), 0xa5);
  const auto write = [&](const Raster& plane, int firstChannel, double bias) {
    plane.forEach([&](int x, int y, int c) {
      const long count =
          std::clamp(std::lround(plane(x, y, c) * map.white() + bias), 0L, (1L << map.bits()) - 1);
      // A word is zero above its sample.
      const bool word = map.bits() > 8 && !memory.format.ends_with('P') && !memory.format.starts_with("IPU3");
      for (int bit = 0; bit < (word ? 16 - memory.shift : map.bits()); ++bit) {
        const size_t place = map.place(x, y, firstChannel + c, bit);
        uint8_t& byte = bytes.at(place / 8);
        byte = (byte & ~(1 << place % 8)) | (count >> bit & 1) << place % 8;
      }
    });
  };
  write(picture.main, 0, 0);
  write(picture.chroma, 1, map.chromaBias());
  return bytes;
}

Planes unpack(const Memory& memory, std::span<const uint8_t> bytes) {
  const BitMap map(memory);
  if (bytes.size() != map.byteSize())
    throw std::length_error("a frame of " + memory.format + " takes " + std::to_string(map.byteSize()) +
                            " bytes");
  const auto read = [&](Raster& plane, int firstChannel, double bias) {
    plane.forEach([&](int x, int y, int c) {
      int count = 0;
      for (int bit = 0; bit < map.bits(); ++bit) {
        const size_t place = map.place(x, y, firstChannel + c, bit);
        count |= (bytes[place / 8] >> place % 8 & 1) << bit;
      }
      plane(x, y, c) = (count - bias) / map.white();
    });
  };
  Planes picture = map.blank();
  read(picture.main, 0, 0);
  read(picture.chroma, 1, map.chromaBias());
  return picture;
}

}  // namespace ispd::reference
