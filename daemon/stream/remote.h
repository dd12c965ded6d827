#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/calibration/procedure.h"
#include "daemon/outputs/sink_runner.h"
#include "daemon/outputs/watch.h"
#include "daemon/settings/saved_effects.h"
#include "daemon/settings/setup.h"
#include "daemon/stream/timing_report.h"

namespace ispd {

struct ServiceStatus {
  /// "starting", "streaming", "idle" or "waiting".
  std::string state = "starting";
  std::string activity;  ///< The same for people, with what is waited for.
  std::string lastError;
  uint64_t frames = 0;
  uint64_t dropped = 0;  ///< Frames of the camera that were never processed.
  double fps = 0;
  double latencyMs = 0;  ///< From a frame's arrival to handing it to the sinks.
  int readers = 0;       ///< Sinks that are being read.
  std::optional<TimingReport> timings;
  Size frameSize;       ///< The source's.
  PictureInfo picture;  ///< Night's, at night.
  LensFiles lenses;     ///< Those of the day and of the night.

  // Of the latest frame.
  std::optional<compute::MemoryPath> inputPath;
  FrameMetadata taken;
  float digitalGain = 1;
  Vector3 balance{1, 1, 1};
  float kelvin = 0;
  float lux = 0;
  int flickerHz = 0;  ///< The mains frequency that has been detected.
  bool night = false;
  std::optional<FocusStatus> focus;  ///< Absent with no focus motor.
  /// What settings came to, or would come to, at "auto". Keyed "section.param".
  std::map<std::string, std::string> resolved;

  std::vector<SinkStatus> sinks;
  /// What load shedding holds at present, such as "nlm.search=5".
  std::vector<std::string> shed;
};

struct Reloaded {
  std::vector<std::string> needsRestart;  ///< The keys of the changes that wait for a restart.
  std::vector<SavedOverride> overridden;
};

/// A file or a sequence that the service reads or writes.
struct FileInUse {
  std::string role;  ///< Such as "configuration".
  std::string path;  ///< Absolute.
};

struct LiveCalibration {
  CalibrationRequest::Subject subject;
  calibration::Calibration result;
  std::string file;                     ///< The service's own profile.
  std::vector<std::string> overriding;  ///< The keys that are set by hand, and so hide the result.
};

/// The profile in use, as a file for other cameras of the model.
struct ModelProfile {
  std::string text;
  // What the service has calibrated itself.
  bool hasDark = false;
  bool hasFlat = false;
  bool hasChart = false;
};

/// A running service as other threads see it. Changes throw InputError, saying where and why, and then change
/// nothing. They return once they have acted, which can take a compilation.
class Remote {
public:
  virtual ~Remote() = default;

  virtual ServiceStatus status() const = 0;
  virtual std::vector<SectionState> sections() const = 0;
  virtual std::vector<FileInUse> files() const = 0;

  /// Keyed "section.param". All or none.
  virtual void set(const std::vector<config::Setting>& settings) = 0;
  /// Reads the files again.
  virtual Reloaded reload() = 0;
  /// Keeps the live changes for later starts. Returns the file.
  virtual std::string save() = 0;

  enum class Revert {
    Live,         ///< Drops the changes since the last save.
    LastSave,     ///< Those, and the last save too. Doing it twice restores that save.
    All,          ///< Goes back to the configuration's files, but keeps saved masks; LastSave undoes it.
    Calibration,  ///< Drops the service's own profile, and nothing else.
  };
  virtual void revert(Revert what) = 0;

  /// Measures what the camera is shown, which takes seconds, and keeps the result for later starts.
  virtual LiveCalibration calibrate(const CalibrationRequest& request) = 0;
  virtual ModelProfile profile() const = 0;

  /// Has AF search again, and returns before it has. Throws InputError if there is no AF.
  virtual void focus() = 0;

  virtual std::shared_ptr<Watch> watch(const WatchOptions& options) = 0;
};

}  // namespace ispd
