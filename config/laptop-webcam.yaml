# A laptop's raw MIPI camera, as an ordinary webcam for browsers and video calls.
# The sensor runs only while a program reads the loopback device.
version: 1
source:
  type: v4l2
  device: auto  # prefers a raw sensor; or name one from 'ispd devices', such as ov2740
  fps: 30
sinks:
  - {type: loopback, format: YUYV, size: 1280x720}
