# An IMX219 on a Jetson, through CUDA, without Argus. Close Argus programs such as nvarguscamerasrc first.
version: 1
compute: {backend: cuda}
source:
  type: v4l2
  device: imx219
  format: SRGGB10
  size: 1920x1080
  fps: 30
  # shift: 6  # follows the SoC; set it if the picture is far too dark, or all white
sinks:
  - {type: loopback, format: NV12}
