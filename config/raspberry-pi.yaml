# A Raspberry Pi camera module, through libcamera, as a webcam at /dev/video42.
# libcamera runs the exposure here. This file has not been run on a Pi. By a projection (docs/performance.md),
# a Pi 5 holds its frame rate, and a Pi 4 about 13 frames a second.
version: 1
source:
  type: libcamera
  # camera: imx219    # With several modules, one that `ispd devices` lists.
  size: 1640x1232     # The nearest mode is taken. This one has the whole view of Camera Module 2.
  fps: 30
set:                  # The Pi has no OpenCL driver for its GPU, so the chain is cut down for its CPU.
  defects.enabled: false
  demosaic.method: mhc  # Leave this out for a mono sensor.
  tnr.motion: none
  nlm.patch: 2
  nlm.search: 3
  nlm.scales: 1
  nlm.coarse_chroma: false
  local_tone.enabled: false
  sharpen.enabled: false
sinks:
  - {type: loopback, device: /dev/video42, format: YUYV}  # With a size, scaling would cost more than the denoisers.
