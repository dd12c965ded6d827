#pragma once

// The parameters of the stages that set colour and tone.

// matrix * value + offset.
typedef struct {
  float matrix[9];  // Row by row. Rusticl 22 miscounts the size of an array of arrays.
  float offset[3];
} AffineParams;

typedef struct {
  float level;  // Where every channel is cut off.
} ClipParams;

// A root is sqrt((light + lift) / (1 + lift)).
typedef struct {
  float lift;
  // The square of a mean of roots is too low. By channel, light is then (1 + lift) * square + offset +
  // bias / max(square, black_square).
  float black_square;
  float offset[3];
  float bias[3];
  float floor_mean[3];  // What darkness averages to on a sensor that clips its noise at black. All or none
                        // are 0.
  float neutral_below;  // Colour fades out in squared light under this, where what is left of it is noise.
} RootParams;

enum { TONE_TABLE_STEPS = 1024 };

// slope * x under toe, and (1 + lift) * x^power - lift from there.
typedef struct {
  float toe;
  float slope;
  float power;
  float lift;
} PowerCurve;

// peak^2 - (peak - r)^2, where r = x / sqrt(toe + scale * x + max(bend * x + bend_start, 0)^2), and x is the
// light times `gain`, up to 1. White comes to 2 * peak - 1.
typedef struct {
  float gain;
  float toe;
  float scale;
  float bend;
  float bend_start;
  float peak;
} CameraCurve;

typedef struct {
  float gain;
  CameraCurve camera;
  PowerCurve curve;
  float contrast[3];  // The factors of a cubic, from its first power up. It also brings white to 1.
  float saturation;
} ToneParams;

typedef struct {
  float amount;     // The factor on the detail that is added.
  float threshold;  // Detail under it is noise.
  float overshoot;  // How far a pixel may pass its neighbours.
} SharpenParams;
