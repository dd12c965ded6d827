// The lane types. On a GPU a work-item has one lane. On a CPU it has LANES, which do the work of as many GPU
// items side by side, each four pixels right of the last. Code on lanes chooses with ?: and never branches.

#if LANES == 1

typedef float floatN;
typedef int intN;
typedef uint uintN;

#define LANE_INDEX 0
#define LANE(value, lane) (value)
#define as_floatN as_float
#define as_uintN as_uint
#define to_floatN(value) ((float)(value))
#define to_intN(value) ((int)(value))
#define to_uintN(value) ((uint)(value))

#if GROUP_ITEMS > 1
#define smaller fmin
#define larger fmax
#endif
#define magnitude fabs
#define round_down floor
#define any_lane(holds) (holds)

#ifdef HAS_PTX

// NVIDIA's OpenCL wraps each of these in three more instructions for denormals, whatever its options say.
#define FROM_PTX(name, instruction)                                \
  INLINE float name(float x) {                                     \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x)); \
    return x;                                                      \
  }
FROM_PTX(fast_exp2, "ex2")
FROM_PTX(fast_log2, "lg2")
FROM_PTX(fast_sqrt, "sqrt")
FROM_PTX(fast_rsqrt, "rsqrt")
FROM_PTX(reciprocal, "rcp")

// Neither compiler sees that the clamp costs nothing here.
INLINE float saturated_mad(float a, float b, float c) {
  asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;" : "=f"(c) : "f"(a), "f"(b), "f"(c));
  return c;
}
#define saturated_mad saturated_mad

// A part of a word would be converted on the few special-function units. Floats from 2^23 on count in whole
// steps, so an addition does the same.
INLINE float sample_to_float(uint sample) {
  return as_float(sample | 0x4b000000u) - 8388608.0f;
}

#else

#define fast_exp2 native_exp2
#define fast_log2 native_log2
#define fast_sqrt native_sqrt
#define fast_rsqrt native_rsqrt
#define reciprocal native_recip
#define sample_to_float to_floatN

#endif

#else

#define PASTE(a, b) a##b
#define WIDE(name, count) PASTE(name, count)

typedef WIDE(float, LANES) floatN;
typedef WIDE(int, LANES) intN;
typedef WIDE(uint, LANES) uintN;

#if LANES == 8
#define LANE_INDEX ((intN)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define LANE_INDEX ((intN)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif
#define LANE(value, lane) (value)[lane]
#define as_floatN WIDE(as_float, LANES)
#define as_uintN WIDE(as_uint, LANES)
#define to_floatN(value) __builtin_convertvector(value, floatN)
#define to_intN(value) __builtin_convertvector(value, intN)
#define to_uintN(value) __builtin_convertvector(value, uintN)

INLINE bool any_lane(intN holds) {
#if LANES == 16
  const int8 eight = holds.lo | holds.hi;
#else
  const int8 eight = holds;
#endif
  const long2 two = as_long2(eight.lo | eight.hi);
  return two.x | two.y;
}

// A CPU runtime's own maths is exact in every corner, and several times slower than these.

INLINE floatN magnitude(floatN x) {
  return as_floatN(as_uintN(x) & 0x7fffffffu);
}

INLINE floatN round_down(floatN x) {
  const floatN whole = to_floatN(to_intN(x));
  return whole > x ? whole - 1.0f : whole;
}

// For x under 128; good to 1 part in 10,000.
INLINE floatN fast_exp2(floatN x) {
  x = x > -126.0f ? x : (floatN)-126.0f;
  const floatN rounded = x + 12582912.0f;
  const floatN rest = x - (rounded - 12582912.0f);
  const floatN power = 1.0f + rest * (0.6932829f + rest * (0.2422110f + rest * 0.0550089f));
  return as_floatN(as_uintN(power) + (as_uintN(rounded) << 23));
}

// For x above 0; good to 0.0002.
INLINE floatN fast_log2(floatN x) {
  // Read as an integer, a float is a chord of its logarithm. The polynomial is the bulge above that.
  const floatN chord = to_floatN(to_intN(as_uintN(x))) * (1.0f / 8388608.0f) - 127.0f;
  const floatN m = as_floatN((as_uintN(x) & 0x007fffffu) | 0x3f800000u) - 1.0f;
  return chord + m * (0.4387257f + m * (-0.6777839f + m * (0.3211888f + m * -0.0821306f)));
}

#define fast_sqrt sqrt
#define fast_rsqrt(x) (1.0f / sqrt(x))
#define reciprocal(x) (1.0f / (x))

INLINE floatN sample_to_float(uintN sample) {
  return to_floatN(to_intN(sample));
}

#endif

// On a CPU, fmin() and fmax() take three instructions, to get NaNs right.
#if LANES > 1 || GROUP_ITEMS == 1

INLINE floatN smaller(floatN a, floatN b) {
  return a < b ? a : b;
}

INLINE floatN larger(floatN a, floatN b) {
  return a > b ? a : b;
}

#endif

#define FOR_EACH_LANE(lane) UNROLLED (lane, LANES)
#define FOR_EACH_LANE_WHERE(lane, holds) \
  ROLLED for (int lane = 0; lane < LANES; ++lane) if (LANE(holds, lane))

// A function of lanes, on one float.
#define OF_ONE(function, x) LANE(function((floatN)(x)), 0)

// Rounds a value from 0 to 65535 to the nearest whole one.
INLINE uintN float_to_sample(floatN value) {
  return as_uintN(value + 8388608.0f) - 0x4b000000u;
}

INLINE floatN clamped(floatN x, floatN low, floatN high) {
  return smaller(larger(x, low), high);
}

INLINE floatN saturated(floatN x) {
#ifdef HAS_PTX
  asm("cvt.ftz.sat.f32.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
#else
  return clamped(x, 0.0f, 1.0f);
#endif
}

#ifndef saturated_mad
#define saturated_mad(a, b, c) saturated((a) * (b) + (c))
#endif

INLINE floatN blend(floatN from, floatN to, floatN share) {
  return from + share * (to - from);
}

INLINE intN clamped_index(intN index, int count) {
  index = index < 0 ? (intN)0 : index;
  return index < count ? index : (intN)(count - 1);
}

// Each lane's column, given the first lane's.
INLINE intN lane_columns(int x) {
  return x + 4 * LANE_INDEX;
}
