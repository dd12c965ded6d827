// Brings a chroma plane up to the size of its luma. Chroma sits at the centre of its pixels.

// How the pixels that share a sample get their chroma, along one axis.
enum {
  CHROMA_BLENDED,
  // For a store that averages them again, which would blur a blend.
  CHROMA_REPEATED,
  // The same with a curve on the way, which would show the steps in luma. A slope keeps their mean.
  CHROMA_SLOPED
};

INLINE int chroma_filter(bool averaged) {
  return !averaged ? CHROMA_BLENDED : ALL_AFFINE ? CHROMA_REPEATED : CHROMA_SLOPED;
}

// What `own` gains in a quarter of a sample. It stays between its neighbours, so that edges do not ring, and
// is flat beside a flat one, as in a wide mask or at the frame's border.
INLINE Pixel quarter_slope(Pixel before, Pixel own, Pixel after) {
  UNROLLED (c, 2) {
    const floatN in = own.c[c] - before.c[c], out = after.c[c] - own.c[c];
    const floatN lowest = smaller(larger(in, out), 0.0f), highest = larger(smaller(in, out), 0.0f);
    own.c[c] = 0.5f * clamped(0.25f * (in + out), lowest, highest);
  }
  return own;
}

INLINE Pixel sloped(Pixel pixel, Pixel slope, int second) {
  UNROLLED (c, 2)
    pixel.c[c] += second ? slope.c[c] : -slope.c[c];
  return pixel;
}

INLINE Quad chroma_row(Plane chroma, int filter, int x, int y) {
  if (!chroma.layout.halved_x)
    return load_quad(chroma, x, y);
  const intN first = lane_columns(x) >> 1;
  const Quad pair = load_pair(chroma, x >> 1, y);
  Quad quad;
  UNROLLED (i, 4) {
    quad.at[i] = pair.at[i / 2];
    if (filter != CHROMA_REPEATED) {
      const Pixel before = i < 2 ? gather_nearest(chroma, first - 1, y) : pair.at[0];
      const Pixel after = i < 2 ? pair.at[1] : gather_nearest(chroma, first + 2, y);
      quad.at[i] = filter == CHROMA_BLENDED
                       ? blend_pixels(quad.at[i], i % 2 ? after : before, 0.25f)
                       : sloped(quad.at[i], quarter_slope(before, quad.at[i], after), i % 2);
    }
  }
  return quad;
}

INLINE Quad with_chroma(const Pass* pass, int x, int y, int r, Quad luma) {
  const Plane chroma = pass->src_chroma;
  const int across = chroma_filter(pass->dst.layout.halved_x || pass->dst_chroma.layout.halved_x);
  const int down = chroma.layout.halved_y ? chroma_filter(pass->dst_chroma.layout.halved_y) : CHROMA_REPEATED;
  const int row = chroma.layout.halved_y ? y >> 1 : y + r;
  Quad quad = chroma_row(chroma, across, x, row);
  if (down == CHROMA_BLENDED) {
    const Quad far = chroma_row(chroma, across, x, row + 2 * r - 1);
    UNROLLED (i, 4)
      quad.at[i] = blend_pixels(quad.at[i], far.at[i], 0.25f);
  } else if (down == CHROMA_SLOPED) {
    const Quad above = chroma_row(chroma, CHROMA_REPEATED, x, row - 1);
    const Quad own = chroma_row(chroma, CHROMA_REPEATED, x, row);
    const Quad below = chroma_row(chroma, CHROMA_REPEATED, x, row + 1);
    UNROLLED (i, 4)
      quad.at[i] = sloped(quad.at[i], quarter_slope(above.at[i], own.at[i], below.at[i]), r);
  }
  UNROLLED (i, 4) {
    UNROLLED (c, 2)
      luma.at[i].c[c + 1] = quad.at[i].c[c];
  }
  return luma;
}
