#pragma once

namespace ispd {

/// The light on most of the scene, which is what day and night go by. Lamps in the picture count for little.
struct AmbientLight {
  /// Visible and infrared together, as green sees them.
  float lux = 0;
  /// How far off that may be, because the frame was exposed too little for it. 0 if the exposure is unknown,
  /// and `lux` with it.
  float error = 0;
  /// The mean of red and blue over green: about 0.6 in visible light of any temperature, and 1 or more in
  /// infrared. 0 if no colour can be seen.
  float redAndBlue = 0;
  /// Whether the whole picture has the one colour of infrared light.
  bool infrared = false;
  /// Most of the frame has clipped, so there is more light than `lux`, and its colour is unknown.
  bool clipped = false;

  bool isMetered() const { return error > 0; }
};

}  // namespace ispd
