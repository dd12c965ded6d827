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
  // By channel. The mean of roots is too low by (shot * light + read) / (light + lift), once squared.
  float shot[3];
  float read[3];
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

typedef struct {
  float gain;
  float knee;  // The shoulder: above `knee`, d more light adds d / (1 + d * bend).
  float bend;
  PowerCurve curve;
  float contrast;  // How much of the S-curve is added, from -1 to 1.
  float saturation;
} ToneParams;

typedef struct {
  float amount;     // The factor on the detail that is added.
  float threshold;  // Detail under it is noise.
  float overshoot;  // How far a pixel may pass its neighbours.
} SharpenParams;
