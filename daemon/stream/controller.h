#pragma once

#include <condition_variable>
#include <future>
#include <mutex>

#include "daemon/base/wakeup.h"
#include "daemon/outputs/watchers.h"
#include "daemon/settings/layers.h"
#include "daemon/settings/setup.h"
#include "daemon/stream/remote.h"

namespace ispd {

/// Carries changes from control clients to the frame loop. A change is checked on its caller's thread, and
/// the loop only picks up the result.
class Controller final : public Remote {
public:
  Controller(Layers layers, const StreamInfo& stream, const Wakeup& loop);

  ServiceStatus status() const override;
  std::vector<SectionState> sections() const override { return current()->sections; }
  std::vector<FileInUse> files() const override;
  void set(const std::vector<config::Setting>& settings) override;
  Reloaded reload() override;
  std::string save() override;
  void revert(Revert what) override;
  LiveCalibration calibrate(const CalibrationRequest& request) override;
  ModelProfile profile() const override;
  void focus() override;
  std::shared_ptr<Watch> watch(const WatchOptions& options) override;

  // For a calibration.
  /// Takes the sensor from AE, or with nothing gives it back.
  void holdExposure(const std::optional<ExposureRequest>& exposure);
  bool isClosed() const;

  // For the frame loop.
  std::optional<ExposureRequest> heldExposure() const;
  Watchers& watchers() { return watchers_; }
  /// The last change that was accepted.
  std::shared_ptr<const Setup> current() const;
  /// What should run: the change that waits for its answer, or else the last one that was accepted.
  std::shared_ptr<const Setup> wanted() const;
  /// If `setup` waits for an answer: accepts it, or refuses it for a reason, and returns true.
  bool answer(const std::shared_ptr<const Setup>& setup, const std::string& refusal = {});
  /// A camera has been opened. Throws InputError if the chain does not suit it.
  void setStream(const StreamInfo& stream);
  /// After a SIGHUP, starts a reload in the background, once the last has ended. The outcome is logged.
  void serveReloadSignal();
  void updateStatus(const std::function<void(ServiceStatus&)>& change);
  /// Returns whether focus() has been called since the last time. If not, the status takes `now`.
  bool exchangeFocus(const std::optional<FocusStatus>& now);
  /// Refuses the change that waits, and all later ones.
  void close();

private:
  /// Proposes a setup to the frame loop. Keeps its layers if the loop accepts it, and throws if it does not.
  void commit(const Layers& layers, Setup setup);
  void rereadProfile();

  const Wakeup& loop_;
  Watchers watchers_;
  const std::string savedPath_;

  std::mutex calibrating_;  ///< Taken before the others.
  std::mutex changing_;     ///< Held through a whole change, and never by the loop.
  Layers layers_;

  mutable std::mutex mutex_;
  std::condition_variable answered_;
  StreamInfo stream_;  ///< As the source gives it.
  std::shared_ptr<const Setup> started_;
  std::shared_ptr<const Setup> accepted_;
  std::shared_ptr<const Setup> proposed_;
  std::string refusal_;
  bool outdated_ = false;  ///< The proposal was for another camera, and must be made again.
  bool closed_ = false;
  std::optional<ExposureRequest> heldExposure_;
  bool focusRequested_ = false;
  ServiceStatus status_;

  std::future<void> reloading_;
};

}  // namespace ispd
