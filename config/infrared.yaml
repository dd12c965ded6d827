# A grey picture in infrared light, from a colour sensor without its infrared filter (a "NoIR" module).
# For a mono sensor, delete the demosaic line. See docs/noise.md.
version: 1
source: {type: v4l2}
# Infrared passes the three colour filters about equally, so there is no white_balance and no color_matrix,
# whose gains would only add noise.
stages:
  - black_level
  - defects
  - demosaic
  - {type: tone, saturation: 0}
  - tnr
  - {type: nlm, coarse_chroma: false}
  - sharpen
sinks:
  - {type: loopback, format: YUYV}
