# A camera on a screen, with no desktop: a kiosk, a door viewer, a microscope. See docs/outputs.md.
version: 1
source: {type: v4l2}
sinks:
  # The first screen that is plugged in, in the mode that it prefers. `ispd devices` lists the others.
  - type: drm
    # connector: HDMI-A-1
    # mode: 1920x1080@60
