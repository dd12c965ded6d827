# The simulated camera, through the default chain, into a video file.
# The camera never ends, so give a length: ispd run -c config/demo.yaml --frames 90
version: 1
source: {type: simulated, size: 1280x720, fps: 30}
sinks:
  - {type: file, path: demo.y4m}
