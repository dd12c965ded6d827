# A door camera: a wide lens with a focus motor, an IR-cut filter and an infrared lamp. See docs/outdoor.md.
# As it stands it runs on the simulated camera. It has not been run with real hardware.
version: 1
source:
  # For a real camera, replace these lines with: {type: v4l2, size: 1920x1080, on_demand: false}
  type: simulated
  size: 1280x720
  on_demand: false        # It follows the light while nobody watches.
  focus_motor: true
  light: 400              # A whole day every two minutes, with passing cars.
  day_s: 120
  headlights: 200

# The model's profile, from the tuning page or `ispd calibrate`. Each unit's hot pixels stay in a file beside it.
# sensor: door-sensor.yaml

exposure:
  region: [0.25, 0.2, 0.5, 0.7]   # Where a visitor stands, rather than the sky.

focus:
  mode: continuous
  region: [0.3, 0.2, 0.4, 0.5]

day_night:
  mode: auto
  night_below_lux: 5
  day_above_lux: 15
  # filter_in_gpio: gpiochip0:17   # Your board's lines; `gpioinfo` lists them.
  # filter_out_gpio: gpiochip0:27
  # lamp_gpio: gpiochip0:22
  night:                  # On top of a grey picture with no colour matrix.
    sharpen.amount: 0.3

privacy:
  drawn_at: 1280x720      # At any other capture size there is no picture, until the masks have been checked.
  masks:                  # The neighbour's window. Draw your own on the tuning page.
    - [[0, 0], [0.26, 0], [0.26, 0.6], [0, 0.6]]

set:
  # A made-up lens. Calibrate your own with OpenCV or ROS.
  dewarp: {calibration: lenses/example.yaml, view: fill, pitch: -5}
  overlay: {text: Front door}

sinks:
  - {type: shared, name: main}
  - {type: shared, name: small, size: 640x360}
