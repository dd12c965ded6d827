// Moves bytes between memory and lanes. `aligned` promises rows that start on 16 bytes; only GPUs care.

#define MAX_WORDS 6

#if LANES == 1

typedef float loose_floatN;
typedef uint loose_uintN;

INLINE uint gather_u8(GLOBAL const uchar* bytes, int offset) {
  return bytes[offset];
}

INLINE uint gather_u16(GLOBAL const uchar* bytes, int offset, bool aligned) {
  return aligned ? *(GLOBAL const ushort*)(bytes + offset) : bytes[offset] | bytes[offset + 1] << 8;
}

INLINE uint gather_u32(GLOBAL const uchar* bytes, int offset) {
  return *(GLOBAL const uint*)(bytes + offset);
}

INLINE float gather_float(GLOBAL const float* values, int index) {
  return values[index];
}

// Reads `count` bytes for each lane, one lane's after another's, as little-endian words.
INLINE void load_words(GLOBAL const uchar* bytes, int count, bool aligned, uint* words) {
  UNROLLED (w, MAX_WORDS) {
    if (4 * w >= count)
      continue;
    if (aligned && count == 16) {
      // NVRTC would narrow a vector's load to the one word that is taken from it.
      if (w == 0) {
        const uint4 all = *(GLOBAL const uint4*)bytes;
        words[0] = all.x, words[1] = all.y, words[2] = all.z, words[3] = all.w;
      }
    } else if (aligned && count % 8 == 0) {
      if (w % 2 == 0) {
        const uint2 pair = ((GLOBAL const uint2*)bytes)[w / 2];
        words[w] = pair.x, words[w + 1] = pair.y;
      }
    } else if (aligned && count % 4 == 0) {
      words[w] = ((GLOBAL const uint*)bytes)[w];
    } else {
      words[w] = 0;
      UNROLLED (b, 4)
        words[w] |= 4 * w + b < count ? (uint)bytes[4 * w + b] << 8 * b : 0u;
    }
  }
}

// Four words, from an offset that is a multiple of 16.
INLINE void gather_words(GLOBAL const uchar* bytes, int offset, uint words[4]) {
  load_words(bytes + offset, 16, true, words);
}

// The reverse of load_words(), for a `count` of 2 or a multiple of 4.
INLINE void store_words(GLOBAL uchar* bytes, int count, bool aligned, const uint* words) {
  if (aligned && count == 2) {
    *(GLOBAL ushort*)bytes = words[0];
  } else if (aligned && count == 16) {
    *(GLOBAL uint4*)bytes = make_uint4(words[0], words[1], words[2], words[3]);
  } else if (aligned && count % 8 == 0) {
    UP_TO (w, count / 8, MAX_WORDS / 2)
      ((GLOBAL uint2*)bytes)[w] = make_uint2(words[2 * w], words[2 * w + 1]);
  } else if (aligned) {
    UP_TO (w, count / 4, MAX_WORDS)
      ((GLOBAL uint*)bytes)[w] = words[w];
  } else {
    UP_TO (b, count, 4 * MAX_WORDS)
      bytes[b] = words[b / 4] >> b % 4 * 8;
  }
}

// Writes only the first `limit` bytes, for the end of a row.
INLINE void store_words_up_to(GLOBAL uchar* bytes, int count, int limit, const uint* words) {
  UP_TO (b, count, 4 * MAX_WORDS) {
    if (b < limit)
      bytes[b] = words[b / 4] >> b % 4 * 8;
  }
}

#else

// PoCL's vload and vstore go an element at a time; these casts become single instructions.
typedef ushort __attribute__((aligned(1))) loose_ushort;
typedef uint __attribute__((aligned(1))) loose_uint;
typedef uint4 __attribute__((aligned(1))) loose_uint4;
typedef WIDE(ushort, LANES) ushortN;
typedef ushortN __attribute__((aligned(1))) loose_ushortN;
typedef uintN __attribute__((aligned(1))) loose_uintN;
typedef floatN __attribute__((aligned(4))) loose_floatN;

INLINE uintN gather_u8(GLOBAL const uchar* bytes, intN offset) {
  uintN values;
  FOR_EACH_LANE (lane)
    values[lane] = bytes[offset[lane]];
  return values;
}

INLINE uintN gather_u16(GLOBAL const uchar* bytes, intN offset, bool aligned) {
  uintN values;
  FOR_EACH_LANE (lane)
    values[lane] = *(GLOBAL const loose_ushort*)(bytes + offset[lane]);
  return values;
}

INLINE uintN gather_u32(GLOBAL const uchar* bytes, intN offset) {
  uintN values;
  FOR_EACH_LANE (lane)
    values[lane] = *(GLOBAL const loose_uint*)(bytes + offset[lane]);
  return values;
}

INLINE floatN gather_float(GLOBAL const float* table, intN index) {
  floatN values;
  FOR_EACH_LANE (lane)
    values[lane] = table[index[lane]];
  return values;
}

INLINE void unzip_words(uintN first, uintN second, uintN* even, uintN* odd) {
  *even = (uintN)(first.even, second.even);
  *odd = (uintN)(first.odd, second.odd);
}

INLINE void zip_words(uintN even, uintN odd, uintN pair[2]) {
  pair[0].even = even.lo;
  pair[0].odd = odd.lo;
  pair[1].even = even.hi;
  pair[1].odd = odd.hi;
}

// Whole vectors from each lane's place, and then shuffles, take a quarter of the time of four gathers.
INLINE void gather_words(GLOBAL const uchar* bytes, intN offset, uintN words[4]) {
  uintN lanes[4], evens[2], odds[2];
#define FOUR(lane) *(GLOBAL const loose_uint4*)(bytes + offset[lane])
  UNROLLED (k, 4) {
#if LANES == 8
    lanes[k] = (uintN)(FOUR(2 * k), FOUR(2 * k + 1));
#else
    lanes[k] = (uintN)(FOUR(4 * k), FOUR(4 * k + 1), FOUR(4 * k + 2), FOUR(4 * k + 3));
#endif
  }
#undef FOUR
  UNROLLED (k, 2)
    unzip_words(lanes[2 * k], lanes[2 * k + 1], &evens[k], &odds[k]);
  unzip_words(evens[0], evens[1], &words[0], &words[2]);
  unzip_words(odds[0], odds[1], &words[1], &words[3]);
}

// May read 11 bytes too many, which every buffer has room for.
INLINE void load_words(GLOBAL const uchar* bytes, int count, bool aligned, uintN* words) {
  GLOBAL const loose_uintN* vectors = (GLOBAL const loose_uintN*)bytes;
  if (count == 4) {
    words[0] = vectors[0];
  } else if (count == 8) {
    unzip_words(vectors[0], vectors[1], &words[0], &words[1]);
  } else if (count > 4 && count <= 16) {
    gather_words(bytes, count * LANE_INDEX, words);
  } else {
    UNROLLED (w, (count + 3) / 4) {
      uintN values;
      FOR_EACH_LANE (lane)
        values[lane] = *(GLOBAL const loose_uint*)(bytes + lane * count + 4 * w);
      words[w] = values;
    }
  }
}

INLINE void store_words(GLOBAL uchar* bytes, int count, bool aligned, const uintN* words) {
  GLOBAL loose_uintN* vectors = (GLOBAL loose_uintN*)bytes;
  if (count == 2) {
    *(GLOBAL loose_ushortN*)bytes = __builtin_convertvector(words[0], ushortN);
  } else if (count == 4) {
    vectors[0] = words[0];
  } else if (count == 8) {
    uintN pair[2];
    zip_words(words[0], words[1], pair);
    vectors[0] = pair[0];
    vectors[1] = pair[1];
  } else if (count == 16) {
    uintN evens[2], odds[2];
    zip_words(words[0], words[2], evens);
    zip_words(words[1], words[3], odds);
    UNROLLED (k, 2) {
      uintN pair[2];
      zip_words(evens[k], odds[k], pair);
      vectors[2 * k] = pair[0];
      vectors[2 * k + 1] = pair[1];
    }
  } else {
    FOR_EACH_LANE (lane) {
      UNROLLED (w, count / 4)
        *(GLOBAL loose_uint*)(bytes + lane * count + 4 * w) = words[w][lane];
    }
  }
}

OUT_OF_LINE void store_bytes(GLOBAL uchar* bytes, uint count, int limit, const uchar* words) {
  ROLLED for (uint b = 0; (int)b < limit; ++b) {
    const uint lane = b / count, place = b % count;
    bytes[b] = words[4 * (place / 4 * LANES + lane) + place % 4];
  }
}

INLINE void store_words_up_to(GLOBAL uchar* bytes, int count, int limit, const uintN* words) {
  uintN spilled[MAX_WORDS];
  UNROLLED (w, (count + 3) / 4)
    spilled[w] = words[w];
  store_bytes(bytes, count, limit, (const uchar*)spilled);
}

#endif
