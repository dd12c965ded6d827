// Arithmetic on PACK pixels at once, in 16-bit floats if HALF is set, which most small GPUs work on at twice
// the rate. Some need two in a register for that, and have a PACK of 2. The second pixel then lies
// TILE_HEIGHT rows under the first, so a kernel walks the upper half of its tile as it would a whole one.

#if !HALF

typedef floatN packedN;

#define to_packed(word) (word)
#define from_packed(value) (value)
#define pack(upper, lower) ((packedN)(upper))
#define unpacked(value, part) (value)
#define packed_saturated_mad saturated_mad

#elif defined(HAS_PTX)

// NVIDIA's OpenCL has no type for these, and NVRTC none without the toolkit's headers.
typedef uint packedN;

#define to_packed as_uint
#define from_packed as_float

INLINE packedN pack(float upper, float lower) {
  packedN both;
  asm("{.reg .f16 a, b; cvt.rn.f16.f32 a, %1; cvt.rn.f16.f32 b, %2; mov.b32 %0, {a, b};}"
      : "=r"(both)
      : "f"(upper), "f"(lower));
  return both;
}

INLINE float unpacked(packedN both, int part) {
  float upper, lower;
  asm("{.reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b;}"
      : "=f"(upper), "=f"(lower)
      : "r"(both));
  return part ? lower : upper;
}

#define OF_TWO(name, instruction)                                     \
  INLINE packedN name(packedN a, packedN b) {                         \
    asm(instruction ".f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b)); \
    return a;                                                         \
  }
#define OF_THREE(name, instruction)                                               \
  INLINE packedN name(packedN a, packedN b, packedN c) {                          \
    asm(instruction ".f16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c)); \
    return a;                                                                     \
  }
OF_TWO(packed_add, "add")
OF_TWO(packed_sub, "sub")
OF_TWO(packed_mul, "mul")
OF_THREE(packed_mad, "fma.rn")
OF_THREE(packed_saturated_mad, "fma.rn.sat")

#else

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if PACK == 1

typedef half packedN;

#define to_packed(word) as_half2(word).x
#define from_packed(value) as_float((half2)(value))
#define pack(upper, lower) ((half)(upper))
#define unpacked(value, part) ((float)(value))

#else

typedef half2 packedN;

#define to_packed as_half2
#define from_packed as_float
#define pack(upper, lower) ((half2)((half)(upper), (half)(lower)))
#define unpacked(value, part) ((float)((part) ? (value).y : (value).x))

#endif

#define packed_saturated_mad(a, b, c) clamp((a) * (b) + (c), (packedN)0, (packedN)1)

#endif

#if !HALF || !defined(HAS_PTX)
#define packed_add(a, b) ((a) + (b))
#define packed_sub(a, b) ((a) - (b))
#define packed_mul(a, b) ((a) * (b))
#define packed_mad(a, b, c) ((a) * (b) + (c))
#endif

// packed_weight() is 2^(min(exponent, 0) + top), for a `top` of 0 at most. It takes the exponent as
// x * slope + sum, in units of OCTAVE and counted from zero_exponent(), which suit each device's
// instructions.
#if LANES > 1

#define OCTAVE 0x1p23f
#define zero_exponent(top) ((fmax(top, -100.0f) + 125.946f) * OCTAVE)

// Good to 1%. Read as a float, an integer is a chord of the exponential; this averages two chords half a step
// apart.
INLINE packedN packed_weight(packedN x, packedN slope, packedN sum, float top) {
  const uintN bits = as_uintN(to_intN(clamped(x * slope + sum, 25.0f * OCTAVE, zero_exponent(top))));
  return as_floatN(bits) + 0.70710678f * as_floatN(bits + 0x400000u);
}

#else

// A GPU clamps from 0 to 1 for nothing.
#define OCTAVE (1.0f / 32)
#define zero_exponent(top) 1.0f

INLINE packedN packed_weight(packedN x, packedN slope, packedN sum, float top) {
  const packedN share = packed_saturated_mad(x, slope, sum);
  const float least = top - 1.0f / OCTAVE;
#if !HALF
  return fast_exp2(share * (1.0f / OCTAVE) + least);
#elif defined(HAS_PTX)
  // Exponentials would take longer than all the rest, so this is one chord, good to 3% once it is lowered. A
  // denormal's bits are the integer, with 32 steps to an octave.
  const float step = 0x1p-19f / OCTAVE, start = (least + (top < 0.0f ? 14.957f : 15.0f)) * 0x1p-19f;
  return packed_saturated_mad(share, pack(step, step), pack(start, start)) << 5;
#else
  return exp2(share * (half)(1.0f / OCTAVE) + (half)least);
#endif
}

#endif
