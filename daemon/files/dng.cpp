#include "daemon/files/dng.h"

#include <libraw/libraw.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "daemon/files/dng_color.h"
#include "daemon/files/samples.h"
#include "isp/base/error.h"

namespace ispd {
namespace {

/// LibRaw seeks, which a pipe cannot.
std::vector<uint8_t> readWhole(InputFile& file) {
  constexpr size_t kLargest = size_t{1} << 30;
  constexpr size_t kBlock = size_t{1} << 20;
  std::vector<uint8_t> bytes;
  while (!file.atEnd()) {
    const size_t done = bytes.size();
    if (done + file.remaining().value_or(1) > kLargest)
      throw InputError("{} is too large: the limit for a DNG is 1 GiB", file.name());
    bytes.resize(done + kBlock);
    bytes.resize(done + file.read(std::span(bytes).subspan(done)));
  }
  return bytes;
}

/// Nothing for an absent tag, which LibRaw leaves as zeros.
template <typename Rows>
std::optional<Matrix3> matrixOf(const Rows& rows) {
  Matrix3 matrix;
  for (size_t row = 0; row < 3; ++row)
    std::copy_n(rows[row], 3, matrix.rows[row].begin());
  return matrix == Matrix3::diagonal({}) ? std::nullopt : std::optional(matrix);
}

std::optional<Vector3> positiveVectorOf(const float* values) {
  if (!std::all_of(values, values + 3, [](float value) { return value > 1e-4f && value < 1e4f; }))
    return std::nullopt;
  return Vector3{values[0], values[1], values[2]};
}

/// LibRaw moves an odd corner of the active area inwards, but leaves the black pattern at the stated corner.
class Decoder : public LibRaw {
public:
  Decoder() {
    callbacks.post_identify_cb = [](void* context) {
      auto& self = static_cast<Decoder&>(*static_cast<LibRaw*>(context));
      self.statedLeft_ = self.imgdata.sizes.left_margin;
      self.statedTop_ = self.imgdata.sizes.top_margin;
    };
  }

  int movedRight() const { return imgdata.sizes.left_margin - statedLeft_; }
  int movedDown() const { return imgdata.sizes.top_margin - statedTop_; }

private:
  int statedLeft_ = 0;
  int statedTop_ = 0;
};

class DngReader : public FrameReader {
public:
  explicit DngReader(InputFile& file) : name_(file.name()) {
    std::vector<uint8_t> bytes = readWhole(file);
    raw_.set_dataerror_handler([](void* damaged, const char*, auto) { *static_cast<bool*>(damaged) = true; },
                               &damaged_);
    if (raw_.open_buffer(bytes.data(), bytes.size()) != LIBRAW_SUCCESS || raw_.imgdata.idata.dng_version == 0)
      throw InputError("{} is truncated, or is a TIFF but not a DNG; convert it to DNG or PNG", name_);
    const libraw_image_sizes_t& sizes = raw_.imgdata.sizes;
    validateFormatOf(name_, {PixelFormat::named("Y16"), {sizes.raw_width, sizes.raw_height}});
    const bool mono = raw_.imgdata.idata.colors == 1;
    const BayerOrder order = mono ? BayerOrder::Rggb : bayerOrder();
    unpack();

    const auto whiteBits = static_cast<int>(std::bit_width(raw_.imgdata.color.maximum));
    const int bits = std::clamp(roundUp(whiteBits, 2), 8, 16);
    info_.format = {*unpackedRawFormat(mono ? ColorModel::Mono : ColorModel::Bayer, order, bits),
                    {sizes.width, sizes.height}};
    info_.format.monoIsRaw = mono;
    validateFormatOf(name_, info_.format);
    info_.frameCount = 1;
    readLevels();
    if (!mono)
      readColor();
  }

  bool read(std::span<uint8_t> frame) override {
    if (std::exchange(done_, true))
      return false;
    const libraw_image_sizes_t& sizes = raw_.imgdata.sizes;
    const PixelFormat& pixel = info_.format.pixel;
    const unsigned largest = largestSample(pixel);
    for (size_t y = 0; y < sizes.height; ++y) {
      const uint16_t* row =
          raw_.imgdata.rawdata.raw_image + (sizes.top_margin + y) * (sizes.raw_pitch / 2) + sizes.left_margin;
      for (size_t x = 0; x < sizes.width; ++x)
        storeSample(pixel, frame, y * sizes.width + x, std::min<unsigned>(row[x], largest));
    }
    return true;
  }

private:
  BayerOrder bayerOrder() {
    // LibRaw describes eight rows of two columns in `filters`, and gives other layouts small codes.
    const libraw_iparams_t& image = raw_.imgdata.idata;
    if (image.filters == 0)
      throw InputError("{} is a linear DNG, which is demosaiced already; export it as PNG", name_);
    for (BayerOrder order : {BayerOrder::Rggb, BayerOrder::Grbg, BayerOrder::Gbrg, BayerOrder::Bggr}) {
      bool matches = image.filters >= 1000 && image.colors == 3;
      for (int i = 0; i < 16 && matches; ++i)
        matches = image.cdesc[raw_.COLOR(i / 2, i % 2)] == "RGB"[colorAt(order, i % 2, i / 2)];
      if (matches)
        return order;
    }
    throw InputError(
        "{} has a colour filter that is not a 2x2 Bayer pattern; only those and monochrome are read", name_);
  }

  void unpack() {
    const int status = raw_.unpack();
    if (damaged_ || status == LIBRAW_IO_ERROR)
      throw InputError("{} is truncated or damaged: its raw picture is incomplete", name_);
    if (status != LIBRAW_SUCCESS)
      throw InputError("cannot decode {}: {}", name_, libraw_strerror(status));
    const libraw_image_sizes_t& sizes = raw_.imgdata.sizes;
    if (!raw_.imgdata.rawdata.raw_image || sizes.left_margin + sizes.width > sizes.raw_width ||
        sizes.top_margin + sizes.height > sizes.raw_height)
      throw InputError("{} is damaged: it has no raw picture that covers its active area", name_);
  }

  /// LibRaw splits black into a common part, one for each colour, and a pattern of any size.
  float blackAt(int x, int y) {
    const libraw_colordata_t& color = raw_.imgdata.color;
    const unsigned plane = raw_.imgdata.idata.filters ? raw_.COLOR(y, x) : 0;
    const auto base = static_cast<float>(color.black + color.cblack[plane]);
    const size_t rows = color.cblack[4];
    const size_t columns = color.cblack[5];
    if (rows * columns == 0 || rows * columns > LIBRAW_CBLACK_SIZE - 6)
      return base;
    x += raw_.movedRight();
    y += raw_.movedDown();
    float sum = 0;
    for (size_t row = 0; row < rows; ++row) {
      for (size_t column = 0; column < columns; ++column)
        sum += color.cblack[6 + (y + 2 * row) % rows * columns + (x + 2 * column) % columns];
    }
    return base + sum / (rows * columns);
  }

  void readLevels() {
    const auto largest = static_cast<float>(largestSample(info_.format.pixel));
    const float white = std::min<float>(raw_.imgdata.color.maximum, largest);
    std::array<float, 4> black{};
    for (int i = 0; i < 4; ++i) {
      const float level = blackAt(i % 2, i / 2);
      if (level >= white)
        throw InputError("{} is damaged: its black level, {}, is not below its white level, {}", name_, level,
                         white);
      black[i] = level / largest;
    }
    info_.sensor.blackLevel = black;
    info_.sensor.whiteLevel = white / largest;
  }

  void readColor() {
    const libraw_colordata_t& color = raw_.imgdata.color;
    const std::optional<Vector3> neutral = positiveVectorOf(color.dng_levels.asshotneutral);
    // Cameras write ones when their white balance was off, which says nothing about the light.
    if (neutral && *neutral != Vector3{1, 1, 1})
      info_.sensor.balance = {(*neutral)[1] / (*neutral)[0], 1, (*neutral)[1] / (*neutral)[2]};
    const Matrix3 analogBalance =
        Matrix3::diagonal(positiveVectorOf(color.dng_levels.analogbalance).value_or(Vector3{1, 1, 1}));
    std::vector<DngCalibration> calibrations;
    for (const libraw_dng_color_t& tags : color.dng_color) {
      if (const auto matrix = matrixOf(tags.colormatrix))
        calibrations.push_back(
            {tags.illuminant, analogBalance * matrixOf(tags.calibration).value_or(Matrix3{}) * *matrix});
    }
    if (const std::optional<Matrix3> matrix = srgbFromBalancedCamera(calibrations, neutral))
      info_.sensor.colorMatrices.entries = {{.value = *matrix}};
  }

  std::string name_;
  Decoder raw_;
  bool damaged_ = false;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<FrameReader> makeDngReader(InputFile& file) {
  return std::make_unique<DngReader>(file);
}

}  // namespace ispd
