#pragma once

#include <cstdint>
#include <optional>

#include "isp/base/param.h"
#include "isp/control/ambient_light.h"

namespace ispd {

/// When it is day, and when night.
struct DayNightSettings {
  enum class Mode { Auto, Day, Night };

  Mode mode = Mode::Day;
  float nightBelowLux = 5;
  float dayAboveLux = 15;
  float nightAfterSeconds = 5;
  float dayAfterSeconds = 10;

  Params params();
  /// Throws InputError for what no single parameter shows.
  void validate() const;
};

/// Decides between day and night by the visible light. At night the IR-cut filter is out and the lamp is on,
/// so what the sensor sees is mostly infrared. That is told from visible light by its colour, and what is
/// left of the lamp's light is learnt from the step that it made when it came on. It outlasts clips, unlike
/// an Algorithm, since the filter and the lamp do.
class DayNightSwitch {
public:
  /// With a filter in the way, a picture by day cannot be infrared, whatever its colour.
  explicit DayNightSwitch(bool hasFilter = false) : hasFilter_(hasFilter) {}

  bool isNight() const { return night_; }
  bool isAutomatic() const { return settings_.mode == DayNightSettings::Mode::Auto; }
  /// Whether night's picture is due. It lasts until the filter is back in, and AWB has followed.
  bool looksLikeNight() const { return night_ || !sinceSwitch_.isOver(kBalancing); }

  /// Follows a mode that is not auto.
  void configure(const DayNightSettings& settings);
  /// The camera has been off. The first sure reading then decides at once.
  void restart();
  /// Call it for each frame.
  void update(const AmbientLight& light, int64_t timestampNs);

private:
  struct Period {
    float seconds = 0;
    int frames = 0;

    bool isOver(const Period& length) const { return seconds >= length.seconds && frames >= length.frames; }
    void add(float frameSeconds);
  };

  // For the filter to move, and then for AE or AWB to follow.
  static constexpr Period kSettling{1, 15};
  static constexpr Period kBalancing{1, 25};
  static constexpr Period kLearning{15, 30};

  void switchTo(bool night);
  void learnInfraredColor(const AmbientLight& light);
  void learnLamp(const AmbientLight& light);
  float visibleLux(const AmbientLight& light) const;
  bool decideAtStart(const AmbientLight& light, float lux);

  bool hasFilter_;
  DayNightSettings settings_;
  bool night_ = false;
  std::optional<int64_t> lastTimestampNs_;
  std::optional<Period> sinceStart_ = Period{};  ///< Empty once the first decision has been made.
  Period sinceSwitch_ = kBalancing;
  float heldSeconds_ = 0;  ///< How long the light has been beyond the threshold.
  float clippedSeconds_ = 0;

  bool dayIsOnTrial_ = false;  ///< It has just begun, and its first sure reading is still to come.
  bool wasFooled_ = false;     ///< A day has turned out to be the lamp.

  AmbientLight lastOfDay_;
  float infraredColor_ = 1;  ///< As AmbientLight::redAndBlue.
  float colorLearntAtLux_ = 0;
  /// What passes for visible light but is the lamp's: all of it on a mono sensor, or from a white lamp.
  std::optional<float> lampLux_;
};

}  // namespace ispd
