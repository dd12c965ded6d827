// Reads and writes planes of any pixel format as floats. isp/pipeline/kernel_source.cpp writes out each
// Layout.

#include "plane_params.h"

enum { PACKING_BYTE, PACKING_WORD, PACKING_MIPI, PACKING_IPU3 };
enum { BORDER_REFLECT101, BORDER_REPLICATE, BORDER_REFLECT, BORDER_WRAP, BORDER_CONSTANT };

// Known when the kernel is compiled, so every test of it folds away.
typedef struct {
  int channels;  // 0 for a plane that is absent.
  int packing;
  int bits;  // 32 for floats.
  int step;
  int positions[3];
  int planar;
  int halved_x;  // How often, against the picture's own size.
  int halved_y;
  int aligned;
  int whole_blocks;  // Promises a width that is a multiple of 4, and an even height.
  int bias_folds;    // Promises that a float holds decode_bias - 2^23 * decode_scale exactly.
} Layout;

typedef struct {
  GLOBAL uchar* bytes;
  Geometry at;
  Layout layout;
} Plane;

// Channels that a plane lacks are zero.
typedef struct {
  floatN c[3];
} Pixel;

// Four neighbours in a row.
typedef struct {
  Pixel at[4];
} Quad;

// Where a pixel function is applied. `phase` is the place in the 2x2, in reading order.
typedef struct {
  intN x;
  int y;
  int phase;
} PixelCoord;

INLINE Pixel zero_pixel() {
  Pixel pixel;
  UNROLLED (c, 3)
    pixel.c[c] = 0.0f;
  return pixel;
}

INLINE Pixel blend_pixels(Pixel from, Pixel to, floatN share) {
  UNROLLED (c, 3)
    from.c[c] = blend(from.c[c], to.c[c], share);
  return from;
}

// CPUs have no vector division of integers, and a GPU's is slow.
INLINE intN quotient(intN value, int divisor) {
  return to_intN((to_floatN(value) + 0.5f) * (1.0f / divisor));
}

// Brings a coordinate from any distance into the frame.
INLINE intN fold(intN x, int size, int border) {
  if (border == BORDER_REPLICATE || border == BORDER_CONSTANT)
    return clamped_index(x, size);
  const int repeat = border == BORDER_REFLECT101 ? 0 : 1;
  const int period = border == BORDER_WRAP ? size : size == 1 ? 1 : 2 * (size - 1 + repeat);
  // The extra period changes nothing, but Oclgrind cannot run what a plain negation compiles to.
  intN folded = x < 0 ? period - repeat - x : x;
  folded -= quotient(folded, period) * period;
  if (border == BORDER_WRAP)
    return x < 0 ? size - 1 - folded : folded;
  return folded < size ? folded : period - repeat - folded;
}

#if LANES == 1
#define fold_row fold
#else
OUT_OF_LINE int fold_row(int y, int height, int border) {
  return fold(y, height, border)[0];
}
#endif

INLINE int sample_bytes(Layout layout) {
  return layout.packing == PACKING_WORD ? 2 : 1;
}

INLINE int mipi_group(Layout layout) {
  return layout.bits == 12 ? 2 : 4;
}

INLINE float largest_sample(Layout layout) {
  return (1 << layout.bits) - 1;
}

INLINE GLOBAL uchar* channel_start(Plane plane, int channel) {
  return plane.bytes + (plane.at.offset + (plane.layout.planar ? channel * plane.at.channel_gap : 0));
}

INLINE GLOBAL uchar* place_in(Plane plane, int channel, int byte, int y) {
  return channel_start(plane, channel) + (uint)(y * plane.at.stride + byte);
}

INLINE floatN decode(Plane plane, uintN sample) {
  const Layout layout = plane.layout;
  const bool has_spare_bits = layout.packing == PACKING_WORD && layout.bits < 16;
#ifdef HAS_PTX
  // Unpacked samples fill their register, so the plain conversion is the cheaper.
  if (layout.packing == PACKING_MIPI)
    return to_floatN(to_intN(sample)) * plane.at.decode_scale + plane.at.decode_bias;
  // The subtraction in sample_to_float() moves into the bias.
  if (layout.bias_folds && !has_spare_bits)
    return fma(as_float(sample | 0x4b000000u), plane.at.decode_scale,
               plane.at.decode_bias - 0x1p23f * plane.at.decode_scale);
#endif
  const floatN count = has_spare_bits
                           ? smaller(sample_to_float(sample >> plane.at.shift), largest_sample(layout))
                           : sample_to_float(sample);
  return count * plane.at.decode_scale + plane.at.decode_bias;
}

INLINE uintN encode(Plane plane, floatN value) {
  // A GPU clamps from 0 to 1 for nothing.
  const float largest = largest_sample(plane.layout), unit = 1.0f / largest;
  return float_to_sample(largest *
                         saturated_mad(value, plane.at.encode_scale * unit, plane.at.encode_bias * unit));
}

INLINE uintN gather_sample(Plane plane, int channel, intN x, intN y) {
  const Layout layout = plane.layout;
  GLOBAL const uchar* bytes = channel_start(plane, channel);
  const intN row = y * plane.at.stride;
  if (layout.packing == PACKING_IPU3) {
    const intN bit = 10 * x + 6 * quotient(x, 25);
    return gather_u16(bytes, row + (bit >> 3), false) >> to_uintN(bit & 7) & 1023u;
  }
  if (layout.packing == PACKING_MIPI) {
    const int count = mipi_group(layout), spare = layout.bits - 8;
    const intN group = row + (x >> count / 2) * (count * layout.bits / 8), place = x & (count - 1);
    const intN low_byte = group + count + (place * spare >> 3);
    // Only the six low bits of RAW14 can straddle two bytes.
    const uintN low = spare == 6 ? gather_u16(bytes, low_byte, false) : gather_u8(bytes, low_byte);
    return gather_u8(bytes, group + place) << spare |
           (low >> to_uintN(place * spare & 7) & ((1u << spare) - 1));
  }
  const intN offset = row + (x * layout.step + layout.positions[channel]) * sample_bytes(layout);
  return layout.packing == PACKING_WORD ? gather_u16(bytes, offset, layout.aligned)
                                        : gather_u8(bytes, offset);
}

INLINE uintN bit_field(const uintN* words, int first, int count) {
  return words[first / 32] >> first % 32 & ((1u << count) - 1);
}

INLINE uintN unpack_sample(Layout layout, const uintN* words, int i, int channel) {
  if (layout.packing == PACKING_MIPI) {
    const int count = mipi_group(layout), spare = layout.bits - 8, group = i / count * count * layout.bits;
    return bit_field(words, group + i % count * 8, 8) << spare |
           bit_field(words, group + count * 8 + i % count * spare, spare);
  }
  const int bits = 8 * sample_bytes(layout);
  return bit_field(words, (i * layout.step + layout.positions[channel]) * bits, bits);
}

// Any pixel inside the frame, for each lane.
INLINE Pixel gather_pixel(Plane plane, intN x, intN y) {
  const Layout layout = plane.layout;
  const bool one_word =
      layout.step * sample_bytes(layout) == 4 && !layout.planar && (LANES > 1 || layout.aligned);
  const uintN word = one_word ? gather_u32(channel_start(plane, 0), y * plane.at.stride + 4 * x) : (uintN)0;
  Pixel pixel = zero_pixel();
  FOR_EACH_CHANNEL (c, layout) {
    if (layout.bits == 32)
      pixel.c[c] = gather_float((GLOBAL const float*)channel_start(plane, c), y * (plane.at.stride / 4) + x);
    else if (one_word)
      pixel.c[c] = decode(plane, unpack_sample(layout, &word, 0, c));
    else
      pixel.c[c] = decode(plane, gather_sample(plane, c, x, y));
  }
  return pixel;
}

// Outside the frame, the nearest one inside.
INLINE Pixel gather_nearest(Plane plane, intN x, intN y) {
  return gather_pixel(plane, clamped_index(x, plane.at.width), clamped_index(y, plane.at.height));
}

// Whether some columns and rows from each lane's place are all in the frame.
INLINE bool window_inside(Plane plane, intN left, intN top, int columns, int rows) {
  return !any_lane(left < 0 || top < 0 || left + columns > plane.at.width || top + rows > plane.at.height);
}

#define MAX_RUN 8

// `count` neighbours in a row, from each lane's own place on. All are inside the frame.
INLINE void gather_run(Plane plane, intN x, intN y, int count, Pixel* pixels) {
  const Layout layout = plane.layout;
  const int pixel_bytes = layout.step * sample_bytes(layout);
  const bool plain = layout.packing <= PACKING_WORD && layout.bits < 32 && !layout.planar && pixel_bytes <= 4;
  const intN offset = y * plane.at.stride + x * pixel_bytes;
#if LANES > 1
  uintN words[MAX_RUN];
  if (plain && count * pixel_bytes <= 4) {
    words[0] = gather_u32(channel_start(plane, 0), offset);
  } else if (plain) {
    UNROLLED (k, (count * pixel_bytes + 15) / 16)
      gather_words(channel_start(plane, 0) + 16 * k, offset, words + 4 * k);
  }
  UNROLLED (i, count) {
    pixels[i] = plain ? zero_pixel() : gather_pixel(plane, x + i, y);
    UNROLLED (c, plain ? layout.channels : 0)
      pixels[i].c[c] = decode(plane, unpack_sample(layout, words, i, c));
  }
#else
  // One address serves them all.
  if (plain) {
    plane.bytes += (uint)(plane.at.offset + offset);
    plane.at.offset = 0;
  }
  UP_TO (i, count, MAX_RUN)
    pixels[i] = plain ? gather_pixel(plane, i, 0) : gather_pixel(plane, x + i, y);
#endif
}

// The first `pixels` of a quad, 2 or 4, with the lanes as many apart. `x` is a multiple of that.
INLINE Quad load_inner_pixels(Plane plane, int x, int y, int pixels) {
  const Layout layout = plane.layout;
  const int count =
      layout.packing == PACKING_MIPI ? layout.bits / 2 : pixels * layout.step * sample_bytes(layout);
  Quad quad;
  UNROLLED (i, 4)
    quad.at[i] = zero_pixel();
  FOR_EACH_CHANNEL (c, layout) {
    uintN words[MAX_WORDS];
    load_words(place_in(plane, c, (x >> pixels / 2) * count, y), count, layout.aligned, words);
    UP_TO (i, pixels, 4)
      quad.at[i].c[c] = decode(plane, unpack_sample(layout, words, i, c));
  }
  return quad;
}

INLINE Quad load_inner_quad(Plane plane, int x, int y) {
  return load_inner_pixels(plane, x, y, 4);
}

// A quad from each lane's own place, which is a multiple of 4, in any packing but IPU3's.
INLINE Quad gather_inner_quad(Plane plane, intN x, int y) {
#if LANES == 1
  return load_inner_quad(plane, x, y);
#else
  const Layout layout = plane.layout;
  const int count = layout.packing == PACKING_MIPI ? layout.bits / 2 : 4 * layout.step * sample_bytes(layout);
  Quad quad;
  UNROLLED (i, 4)
    quad.at[i] = zero_pixel();
  FOR_EACH_CHANNEL (c, layout) {
    uintN words[8];
    UNROLLED (k, (count + 15) / 16)
      gather_words(place_in(plane, c, 16 * k, y), (x >> 2) * count, words + 4 * k);
    UNROLLED (i, 4)
      quad.at[i].c[c] = decode(plane, unpack_sample(layout, words, i, c));
  }
  return quad;
#endif
}

// The two pixels from `x` on, in a plane of half the quads' width. Outside the frame, the nearest inside.
INLINE Quad load_pair(Plane plane, int x, int y) {
  if (LANES > 1 && x >= 0 && x + 2 * LANES <= plane.at.width && y >= 0 && y < plane.at.height)
    return load_inner_pixels(plane, x, y, 2);
  Quad quad;
  UNROLLED (i, 4)
    quad.at[i] = i < 2 ? gather_nearest(plane, x + i + 2 * LANE_INDEX, y) : zero_pixel();
  return quad;
}

#if LANES == 1

INLINE Quad load_edge_quad(Plane plane, int x, int y, int border) {
  Quad quad;
  UNROLLED (i, 4)
    quad.at[i] = gather_pixel(plane, fold(x + i, plane.at.width, border), y);
  return quad;
}

#else

// One copy for all planes, with the layout tested as it runs: inlined, edges would be most of a kernel's
// code.
OUT_OF_LINE void gather_edge_samples(Plane plane, int x, int y, int border, uintN samples[4][3]) {
  ROLLED for (int i = 0; i < 4; ++i) {
    const intN columns = fold(lane_columns(x + i), plane.at.width, border);
    ROLLED for (int c = 0; c < plane.layout.channels; ++c) samples[i][c] =
        gather_sample(plane, c, columns, y);
  }
}

INLINE Quad load_edge_quad(Plane plane, int x, int y, int border) {
  uintN samples[4][3];
  gather_edge_samples(plane, x, y, border, samples);
  Quad quad;
  UNROLLED (i, 4) {
    quad.at[i] = zero_pixel();
    FOR_EACH_CHANNEL (c, plane.layout)
      quad.at[i].c[c] = decode(plane, samples[i][c]);
  }
  return quad;
}

#endif

INLINE bool quad_inside(Plane plane, int x) {
  return plane.layout.packing != PACKING_IPU3 && x >= 0 && x + 4 * LANES <= plane.at.width;
}

// `x` is a multiple of 4. Neither it nor `y` need be inside the frame.
INLINE Quad load_bordered_quad(Plane plane, int x, int y, int border) {
  if (y < 0 || y >= plane.at.height)
    y = fold_row(y, plane.at.height, border);
  return quad_inside(plane, x) ? load_inner_quad(plane, x, y) : load_edge_quad(plane, x, y, border);
}

INLINE Quad load_quad(Plane plane, int x, int y) {
  return load_bordered_quad(plane, x, y, BORDER_REPLICATE);
}

// Writes the first `count` pixels of the quad, 2 or 4, where they are inside the frame.
INLINE void store_pixels(Plane plane, int x, int y, Quad quad, int count) {
  const Layout layout = plane.layout;
  // In YUYV and its like, two pixels share the chroma of the first.
  const bool paired = layout.channels == 3 && layout.halved_x;
  const int bits = 8 * sample_bytes(layout), pixel_bytes = layout.step * sample_bytes(layout);
  const int room = (paired ? (plane.at.width + 1) & ~1 : plane.at.width) - x;
  // With whole blocks, one test serves both of a block's rows.
  if ((layout.whole_blocks ? y & ~1 : y) >= plane.at.height)
    return;
  UP_TO (part, layout.planar ? layout.channels : 1, 3) {
    uintN words[MAX_WORDS];
    UNROLLED (w, MAX_WORDS)
      words[w] = layout.step == 4 ? 0xff000000u : 0u;  // A fourth byte is opaque alpha.
    UP_TO (i, count, 4) {
      FOR_EACH_CHANNEL (c, layout) {
        const int first = (i * layout.step + layout.positions[c]) * bits;
        if (layout.planar ? c == part : !(paired && c > 0 && i % 2))
          words[first / 32] += encode(plane, quad.at[i].c[c]) << first % 32;
      }
    }
    GLOBAL uchar* bytes = place_in(plane, part, x * pixel_bytes, y);
    if (layout.whole_blocks || room >= count * LANES)
      store_words(bytes, count * pixel_bytes, layout.aligned, words);
    else
      store_words_up_to(bytes, count * pixel_bytes, room * pixel_bytes, words);
  }
}

INLINE void store_quad(Plane plane, int x, int y, Quad quad) {
  store_pixels(plane, x, y, quad, 4);
}
