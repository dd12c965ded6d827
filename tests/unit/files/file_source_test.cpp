#include <array>

#include "daemon/files/decoded_picture.h"
#include "daemon/files/input_file.h"
#include "daemon/files/sample_depth.h"
#include "isp/base/unique_fd.h"
#include "tests/unit/files/file_helpers.h"

namespace ispd::test {
namespace {

using namespace std::string_literals;

class FileSourceTest : public FileTest {
protected:
  /// The path of a pipe that holds these bytes, and then ends.
  std::string pipeOf(const std::string& bytes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    pipe_.reset(ends[0]);
    const UniqueFd writer(ends[1]);
    EXPECT_EQ(write(writer.get(), bytes.data(), bytes.size()), std::ssize(bytes));
    return fmt::format("/dev/fd/{}", pipe_.get());
  }

  static testing::AssertionResult refused(const std::string& path, const Settings& settings,
                                          std::initializer_list<std::string_view> words) {
    const auto source = makeFileSource();
    configure(*source, path, settings);
    return failsWith([&] { source->open(); }, words);
  }

  const Settings bayer_{{"format", "SRGGB8"}, {"size", "2x2"}};
  UniqueFd pipe_;
};

TEST_F(FileSourceTest, ReadsHeaderlessFrames) {
  const Clip clip =
      readClip(put("a.raw", "ab.cd.ef.gh."), {{"format", "GREY"}, {"size", "2x2"}, {"stride", "3"}});
  EXPECT_EQ(clip.frames, (Frames{"ab.cd.", "ef.gh."}));
  EXPECT_EQ(clip.stream.frameCount, 2u);
  EXPECT_TRUE(clip.stream.format.isRaw());
  const Clip yuv = readClip(put("b", "abcdef"), {{"format", "NV12"}, {"size", "2x2"}, {"matrix", "bt709"}});
  EXPECT_EQ(yuv.stream.format.encoding, (YuvEncoding{YuvMatrix::Bt709, YuvRange::Limited}));
}

TEST_F(FileSourceTest, SamplesMaySpellASignature) {
  EXPECT_EQ(readClip(put("a.raw", "P5\n2"), bayer_).frames, Frames{"P5\n2"});
  EXPECT_EQ(readClip(pipeOf("\xff\xd8\xff."), bayer_).frames, Frames{"\xff\xd8\xff."});
}

TEST_F(FileSourceTest, RefusesBadFilesUpFront) {
  EXPECT_TRUE(refused(folder_ / "none", {}, {"none", "No such file"}));
  EXPECT_TRUE(refused(put("a.raw", ""), bayer_, {"is empty"}));
  EXPECT_TRUE(refused(put("a.raw", "abcd"), {}, {"--format and --size"}));
  EXPECT_TRUE(refused(put("a.raw", "abcde"), bayer_, {"5 bytes", "of 4 bytes", "truncated"}));
  EXPECT_TRUE(refused(put("a.raw", "abcdef"), bayer_, {"--stride 3"}));
  EXPECT_TRUE(refused(put("a.png", "abcd"), bayer_, {"wrong extension"}));
  EXPECT_TRUE(refused(put("a.mp4", "abcd"), {}, {"ffmpeg"}));
  EXPECT_TRUE(refused(put("a", "P5 99999 99999 255\n"), {}, {"too large"}));
  EXPECT_TRUE(refused(put("a", "P5 9000 9000 255\nab"), {}, {"81000000 bytes", "2 are left"}));
  EXPECT_TRUE(refused(put("a", "P2 1 1 9 10"), {}, {"from 0 to 9"}));
  EXPECT_TRUE(refused(put("a", "P5 1 1 255\na"), {{"size", "2x2"}}, {"1x1 GREY", "--size or source.size"}));
  EXPECT_TRUE(refused(put("a", "YUV4MPEG2 W20000 H2\nFRAME\n"), {}, {"too large"}));
  EXPECT_TRUE(refused(put("a", "YUV4MPEG2 W2 H2 C411\nFRAME\n"), {}, {"'411'"}));
  EXPECT_TRUE(refused(put("a", "YUV4MPEG2 W2 H2\n"), {}, {"no frames"}));
  EXPECT_TRUE(refused(put("a", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nabFRAME\nc"), {}, {"truncated", "frame 1"}));
  EXPECT_TRUE(refused(put("a", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nabcFRAME\ncd"), {}, {"frame 1", "FRAME"}));
  EXPECT_TRUE(refused(put("a", "\x89PNG\r\n\x1a\n\0\0"s), {}, {"truncated"}));
  EXPECT_TRUE(refused(put("a", "\x89PNG\r\n\x1a\n\0\0\0\0IHDRabcd"s), {}, {"damaged PNG"}));
  EXPECT_TRUE(refused(put("a", "\xff\xd8\xff\xdb"), {}, {"truncated"}));
}

TEST_F(FileSourceTest, ReadsY4mOfOddSizeWithFrameParameters) {
  const std::string y4m = "YUV4MPEG2 W3 H1 F30000:1001 C420mpeg2 XOTHER=1\nFRAME\nabcdefgFRAME Ip\nhijklmn";
  const Clip clip = readClip(put("a.y4m", y4m));
  EXPECT_EQ(clip.frames, (Frames{"abcdefg", "hijklmn"}));
  EXPECT_EQ(clip.stream.frameCount, 2u);
  EXPECT_EQ(clip.stream.fps, (Fraction{30000, 1001}));
  EXPECT_EQ(clip.stream.format.encoding.range, YuvRange::Limited);
  EXPECT_EQ(readClip(pipeOf(y4m)).frames, clip.frames);

  const Clip deep = readClip(put("b.y4m", "YUV4MPEG2 W1 H1 C444p16 XCOLORRANGE=FULL\nFRAME\nabcdef"));
  EXPECT_EQ(deep.stream.format.describe(), "1x1 YUV444P16");
  EXPECT_EQ(deep.stream.format.encoding.range, YuvRange::Full);
}

TEST_F(FileSourceTest, ReadsY4mWithGstreamersPadding) {
  const std::string header = "YUV4MPEG2 C420 W3 H1 Ip F30:1 A1:1\n";
  const std::string first = "FRAME\nabc.....de..fg..";
  const std::string both = header + first + "FRAME\nhij.....kl..mn..";
  EXPECT_EQ(readClip(put("a", both)).frames, (Frames{"abcdefg", "hijklmn"}));
  EXPECT_EQ(readClip(pipeOf(both)).frames, (Frames{"abcdefg", "hijklmn"}));
  EXPECT_EQ(readClip(pipeOf(header + first)).frames, Frames{"abcdefg"});
  EXPECT_EQ(readClip(pipeOf(header + "FRAME\nabcdefgFRAME\nhijklmn")).frames, (Frames{"abcdefg", "hijklmn"}));
}

TEST_F(FileSourceTest, ReadsY4mWithFfmpegsShortChromaRows) {
  const std::string header = "YUV4MPEG2 W3 H1 C422p16\n";
  const std::string frame = "FRAME\naabbccuuxvvy";
  EXPECT_EQ(readClip(put("a", header + frame + frame)).frames, Frames(2, "aabbccuuuuvvvv"));
  EXPECT_EQ(readClip(put("a", header + "FRAME\naabbccuuxxvvyy")).frames, Frames{"aabbccuuxxvvyy"});
}

TEST_F(FileSourceTest, AHeaderAloneClaimsNoMemory) {
  EXPECT_TRUE(refused(pipeOf("YUV4MPEG2 W11000 H11000 C444p16\nFRAME\nab"), {}, {"2 are left"}));
  InputFile piped(pipeOf("ab"));
  EXPECT_TRUE(failsWith([&] { piped.expect(1 << 30, "a picture"); }, {"2 are left"}));

  DecodedPicture picture = DecodedPicture::describe("a", {11000, 11000}, false, 255);
  *picture.row(1) = 7;
  picture.row(0);
  EXPECT_EQ(picture.bytes.at(11000), 7);
  EXPECT_LT(picture.bytes.capacity(), 200'000u);
}

TEST_F(FileSourceTest, ReadsBitmaps) {
  const Frames expected{"\0\xff\0\xff\xff\0"s};
  EXPECT_EQ(readClip(put("a", "P1 3 2\n101\n0 0 1\n")).frames, expected);
  EXPECT_EQ(readClip(put("a", "P4 3 2\n\xa0\x20")).frames, expected);
  EXPECT_TRUE(refused(put("a", "P1 3 2\n101"), {}, {"truncated"}));
}

TEST_F(FileSourceTest, ReportsAPipeThatEndsInAFrame) {
  EXPECT_TRUE(
      failsWith([&] { readClip(pipeOf("abcdef"), bayer_); }, {"frame 1 needs 4 bytes", "2 are left"}));
}

TEST_F(FileSourceTest, ScalesPnmToFullRange) {
  EXPECT_EQ(readClip(put("a", "P2 # note\n3 1\n#\n15\n0 1 15")).frames, Frames{"\0\x11\xff"s});
  EXPECT_EQ(readClip(put("a", "P3 1 1 255 97 98 99\n")).frames, Frames{"abc"});
  EXPECT_EQ(readClip(put("a", "P5 2 1 1023\n\3\xff\2\0"s)).frames, Frames{"\xff\xff\x20\x80"});
  EXPECT_EQ(readClip(pipeOf("P5 2 1 255\n\n#P5 2 1 255\nab\n")).frames, (Frames{"\n#", "ab"}));
  EXPECT_TRUE(failsWith([&] { readClip(pipeOf("P5 1 1 255\naP5 2 1 255\nab")); }, {"1x1", "2x1"}));
}

TEST_F(FileSourceTest, MosaicsKeepTheirCounts) {
  const std::string deep = put("a.pgm", "P2 2 2 65535 1 2 3 513");
  const Clip clip = readClip(deep, {{"format", "SGRBG10P"}});
  EXPECT_EQ(clip.stream.format.pixel.name, "SGRBG10");
  EXPECT_EQ(clip.frames, Frames{"\1\0\2\0\3\0\1\2"s});
  EXPECT_EQ(readClip(put("b.pgm", "P2 1 1 255 7"), {{"format", "Y12"}}).frames, Frames{"\7\0"s});
  EXPECT_FALSE(readClip(deep).stream.format.isRaw());
  EXPECT_TRUE(failsWith([&] { readClip(deep, bayer_); }, {"513", "SRGGB8"}));
  EXPECT_TRUE(refused(put("c.ppm", "P6 1 1 255\nabc"), bayer_, {"colour picture"}));
}

TEST_F(FileSourceTest, ReadsSequences) {
  put("%s01.raw", "abcd");
  put("%s02.raw", "efgh");
  const Clip clip = readClip(folder_ / "%s%02d.raw", bayer_);
  EXPECT_EQ(clip.frames, (Frames{"abcd", "efgh"}));
  EXPECT_EQ(clip.stream.frameCount, 2u);
  EXPECT_TRUE(refused(folder_ / "%04d.png", {}, {"0000.png", "0001.png"}));
  put("0.pgm", "P5 1 1 255\na");
  put("1.pgm", "P5 2 1 255\nab");
  EXPECT_TRUE(failsWith([&] { readClip(folder_ / "%d.pgm"); }, {"1.pgm", "2x1", "1x1"}));
}

TEST_F(FileSourceTest, LoopsWithAGapAndRisingTime) {
  const auto source = makeFileSource();
  configure(*source, put("a", "ab"), {{"format", "GREY"}, {"size", "1x1"}, {"fps", "50"}, {"loop", "true"}});
  EXPECT_FALSE(source->open().frameCount);
  std::array<uint8_t, 1> frame{};
  for (int i = 0; i < 5; ++i) {
    const FrameMetadata metadata = source->read(frame).value_or(FrameMetadata{});
    EXPECT_EQ(frame[0], 'a' + i % 2);
    EXPECT_EQ(metadata.timestampNs, i * 20'000'000);
    EXPECT_EQ(metadata.afterGap, i == 2 || i == 4);
  }
  EXPECT_TRUE(refused(pipeOf("a"), {{"loop", "true"}}, {"cannot loop"}));
}

TEST(SampleDepthTest, SuggestsTheShiftAndIgnoresPadding) {
  const std::array<uint8_t, 4> frame{0xc0, 0x3f, 0xff, 0xff};
  FrameFormat format{PixelFormat::named("Y10"), {1, 1}, 4};
  EXPECT_EQ(shiftThatFits(format, frame), 4);
  format.shift = 4;
  EXPECT_EQ(shiftThatFits(format, frame), std::nullopt);
}

#ifdef ISPD_DNG

/// A 32x32 DNG whose samples are their own index, with an active area of 28x26 at (4, 2).
class TinyDng {
public:
  enum Type { Byte = 1, Short = 3, Long = 4, Rational = 5, SignedRational = 10 };
  enum Tag {
    Width = 256,
    Height = 257,
    Bits = 258,
    Compression = 259,
    Photometric = 262,
    StripOffset = 273,
    StripBytes = 279,
    CfaSize = 33421,
    Cfa = 33422,
    Version = 50706,
    BlackSize = 50713,
    Black = 50714,
    White = 50717,
    ColorMatrix1 = 50721,
    ColorMatrix2 = 50722,
    Neutral = 50728,
    Illuminant1 = 50778,
    Illuminant2 = 50779,
    ActiveArea = 50829,
  };
  struct Field {
    Type type;
    std::vector<double> values;
  };

  std::map<Tag, Field> fields{{Width, {Long, {32}}},           {Height, {Long, {32}}},
                              {Bits, {Short, {16}}},           {Compression, {Short, {1}}},
                              {Photometric, {Short, {32803}}}, {StripOffset, {Long, {kSamplesAt}}},
                              {StripBytes, {Long, {2048}}},    {CfaSize, {Short, {2, 2}}},
                              {Cfa, {Byte, {1, 0, 2, 1}}},     {Version, {Byte, {1, 4, 0, 0}}},
                              {BlackSize, {Short, {2, 2}}},    {Black, {Short, {60, 61, 62, 63}}},
                              {White, {Short, {4000}}},        {ActiveArea, {Long, {2, 4, 28, 32}}}};

  std::string bytes() const {
    std::string head = "II*\0"s + little(8, 4) + little(std::ssize(fields), 2);
    std::string values;
    for (const auto& [tag, field] : fields) {
      std::string data;
      for (double value : field.values) {
        data += field.type >= Rational
                    ? little(static_cast<int64_t>(value * 10000), 4) + little(10000, 4)
                    : little(static_cast<int64_t>(value), field.type == Short ? 2 : field.type);
      }
      head += little(tag, 2) + little(field.type, 2) + little(std::ssize(field.values), 4);
      if (data.size() > 4)
        values += std::exchange(data, little(kValuesAt + std::ssize(values), 4));
      head += data + std::string(4 - data.size(), '\0');
    }
    head.resize(kValuesAt);
    std::string file = head + values;
    file.resize(kSamplesAt);
    for (int i = 0; i < 32 * 32; ++i)
      file += little(i, 2);
    return file;
  }

  static std::string little(int64_t value, int count) {
    std::string bytes;
    for (int i = 0; i < count; ++i)
      bytes += static_cast<char>(value >> (8 * i));
    return bytes;
  }

private:
  static constexpr int kValuesAt = 512;
  static constexpr int kSamplesAt = 1024;
};

TEST_F(FileSourceTest, ReadsADngsActiveAreaAndLevels) {
  const Clip clip = readClip(pipeOf(TinyDng().bytes()));
  EXPECT_EQ(clip.stream.format.describe(), "28x26 SGRBG12");
  ASSERT_EQ(clip.frames.size(), 1u);
  EXPECT_EQ(clip.frames[0].substr(0, 2), TinyDng::little(2 * 32 + 4, 2));
  EXPECT_EQ(clip.stream.sensor.whiteLevel, 4000.f / 4095);
  EXPECT_EQ(clip.stream.sensor.blackLevel, (std::array{60.f / 4095, 61.f / 4095, 62.f / 4095, 63.f / 4095}));
  EXPECT_FALSE(clip.stream.sensor.colorMatrix());
}

TEST_F(FileSourceTest, ADngsPatternsStartAtItsActiveArea) {
  TinyDng dng;
  dng.fields[TinyDng::ActiveArea].values = {1, 3, 29, 31};
  const Clip clip = readClip(put("a.dng", dng.bytes()));
  // LibRaw may move the corner to an even place, and then the patterns must move with it.
  const int corner = static_cast<uint8_t>(clip.frames.at(0)[0]);
  const int x = corner % 32 - 3;
  const int y = corner / 32 - 1;
  const auto black = clip.stream.sensor.blackLevel.value_or(std::array<float, 4>{});
  for (int i = 0; i < 4; ++i) {
    const int column = (x + i % 2) % 2;
    const int row = (y + i / 2) % 2;
    EXPECT_EQ(colorAt(clip.stream.format.pixel.order, i % 2, i / 2), colorAt(BayerOrder::Grbg, column, row));
    EXPECT_FLOAT_EQ(black[i] * 4095, 60 + 2 * row + column);
  }
}

TEST_F(FileSourceTest, TakesTheDngMatrixOfTheLightAsShot) {
  // In daylight this camera sees sRGB, with red halved and blue quartered.
  TinyDng dng;
  dng.fields[TinyDng::Illuminant1] = {TinyDng::Short, {17}};
  dng.fields[TinyDng::ColorMatrix1] = {TinyDng::SignedRational, {1.5, -0.6, -0.2, -0.8, 1.7, 0.1, 0, 0, 0.2}};
  dng.fields[TinyDng::Illuminant2] = {TinyDng::Short, {21}};
  dng.fields[TinyDng::ColorMatrix2] = {
      TinyDng::SignedRational, {1.6202, -0.7686, -0.2493, -0.9693, 1.8760, 0.0416, 0.0139, -0.0510, 0.2643}};
  dng.fields[TinyDng::Neutral] = {TinyDng::Rational, {0.5, 1, 0.25}};
  const SensorProfile sensor = readClip(put("a.dng", dng.bytes())).stream.sensor;
  EXPECT_EQ(sensor.balance, (Vector3{2, 1, 4}));
  const Matrix3 matrix = sensor.colorMatrix().value_or(Matrix3::diagonal({}));
  for (size_t i = 0; i < 9; ++i)
    EXPECT_NEAR(matrix.rows[i / 3][i % 3], i % 4 == 0 ? 1 : 0, 0.005);
}

TEST_F(FileSourceTest, ANeutralOfOnesIsNoBalance) {
  TinyDng dng;
  dng.fields[TinyDng::Neutral] = {TinyDng::Rational, {1, 1, 1}};
  EXPECT_FALSE(readClip(put("a.dng", dng.bytes())).stream.sensor.balance);
}

TEST_F(FileSourceTest, ReadsAMonochromeDng) {
  TinyDng dng;
  dng.fields.erase(TinyDng::Cfa);
  dng.fields.erase(TinyDng::CfaSize);
  dng.fields[TinyDng::Photometric].values = {34892};
  const FrameFormat format = readClip(put("a.dng", dng.bytes())).stream.format;
  EXPECT_EQ(format.describe(), "28x26 Y12");
  EXPECT_TRUE(format.isRaw());
}

TEST_F(FileSourceTest, RefusesATruncatedOrQuadBayerDng) {
  TinyDng dng;
  EXPECT_TRUE(refused(put("a.dng", dng.bytes().substr(0, 2000)), {}, {"truncated"}));
  dng.fields[TinyDng::CfaSize].values = {4, 4};
  dng.fields[TinyDng::Cfa].values = {0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 2, 2, 1, 1, 2, 2};
  EXPECT_TRUE(refused(put("a.dng", dng.bytes()), {}, {"2x2 Bayer"}));
}

#else

TEST_F(FileSourceTest, NamesTheOptionForDng) {
  EXPECT_TRUE(refused(put("a.dng", "II*\0"s), {}, {"ISPD_DNG"}));
}

#endif

}  // namespace
}  // namespace ispd::test
