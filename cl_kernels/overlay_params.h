#pragma once

// A byte of an overlay's band. Up to OVERLAY_OUTLINE it covers the picture with black, and from there to
// twice that it turns the black to white.
enum { OVERLAY_OUTLINE = 127 };

typedef struct {
  int top;  // The band's rows. It is as wide as the picture.
  int rows;
  int width;
  int step[2];  // The picture's pixels for each of the plane's.
  float black[3];
  float white[3];
} OverlayParams;
