# A grey picture in infrared light, from a colour sensor without its infrared filter (a "NoIR" module).
# For a mono sensor, delete the white_balance and color_matrix lines. See docs/day-night.md.
version: 1
source: {type: v4l2}
set:
  # Infrared passes the three colour filters about equally, so colour gains would only add noise.
  white_balance.enabled: false
  color_matrix.enabled: false
  lens_shading.enabled: false  # a profile's tables are for visible light
  tone.saturation: 0
  nlm.coarse_chroma: false
sinks:
  - {type: loopback, format: YUYV}
