#include "daemon/stream/controller.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "daemon/base/signals.h"
#include "daemon/base/stream_json.h"
#include "daemon/sensors/live_profile.h"
#include "daemon/sensors/lookup.h"
#include "daemon/settings/privacy.h"
#include "daemon/stream/live_calibration.h"
#include "daemon/stream/next_start.h"
#include "isp/base/log.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

bool isSameCamera(const StreamInfo& a, const StreamInfo& b) {
  return a.format == b.format && a.sensorName == b.sensorName;
}

void addFilesOf(const config::Config& config, std::vector<FileInUse>& files) {
  const auto addPath = [&](const char* role, const config::Section& section, int standardStream) {
    if (const config::Setting* path = section.find("path"))
      files.push_back(
          {role, path->value == "-" ? fmt::format("/proc/{}/fd/{}", getpid(), standardStream) : path->value});
  };
  for (const std::string& path : config.files)
    files.push_back({"configuration", path});
  for (const std::string& path : profileFilesOf(config))
    files.push_back({"sensor profile", path});
  addPath("input", config.source, STDIN_FILENO);
  for (const config::Section& sink : config.sinks)
    addPath("output", sink, STDOUT_FILENO);
}

LensFiles lensesOf(const Setup& setup) {
  LensFiles lenses = setup.topology.lenses;
  if (setup.night)
    lenses.insert(setup.night->topology.lenses.begin(), setup.night->topology.lenses.end());
  return lenses;
}

/// The files may have a bad value that something hides. Then only their masks count, which a saved copy would
/// pin.
std::vector<SectionState> statesOfFiles(Layers layers, const Setup& now) try {
  layers.saved = layers.live = {};
  layers.applyCommandLine = [&](config::Config& config) { config.chosenStages = now.config.chosenStages; };
  return statesOf(layers.merged(), now.stream.format);
} catch (const InputError&) {
  std::vector<SectionState> states =
      statesOf({.privacy = layers.files.privacy, .source = now.config.source}, now.stream.format);
  std::erase_if(states, [](const SectionState& state) { return state.type != "privacy"; });
  return states;
}

}  // namespace

Controller::Controller(Layers layers, const StreamInfo& stream, const Wakeup& loop)
    : loop_(loop),
      savedPath_(layers.store.path()),
      layers_(std::move(layers)),
      stream_(stream),
      started_(std::make_shared<Setup>(Setup::make(layers_.merged(), stream))),
      accepted_(started_) {
  warnOf(savedOverrides(layers_, stream.format));
}

std::vector<FileInUse> Controller::files() const {
  std::vector<FileInUse> files{{"saved tuning", savedPath_}};
  // After a reload, the source and the sinks are still those of the start.
  addFilesOf(started_->config, files);
  const std::shared_ptr<const Setup> now = current();
  addFilesOf(now->config, files);
  for (const auto& [name, lens] : lensesOf(*now))
    files.push_back({"lens calibration", lens.path});
  std::erase_if(files, [](const FileInUse& file) { return file.path.empty(); });
  for (FileInUse& file : files)
    file.path = std::filesystem::absolute(file.path);
  return files;
}

ServiceStatus Controller::status() const {
  const std::lock_guard lock(mutex_);
  ServiceStatus status = status_;
  status.frameSize = accepted_->stream.format.size;
  status.picture = (status.night && accepted_->night ? accepted_->night : accepted_)->picture;
  status.lenses = lensesOf(*accepted_);
  return status;
}

void Controller::set(const std::vector<config::Setting>& settings) {
  const std::lock_guard lock(changing_);
  const std::shared_ptr<const Setup> now = current();
  Layers layers = layers_;
  for (const config::Setting& setting : withDrawingSize(settings, now->stream)) {
    const SectionState::Value* value = now->value(setting.key);
    if (value && value->needsRestart)
      throw InputError("{} cannot change while ispd runs; change it in the configuration, and restart",
                       setting.key);
    putSetting(layers.live, {setting.key, setting.value, config::kLiveOrigin});
  }
  Setup setup = now->with(layers.merged());
  // One spelling for each key and value, so that neither the list nor a saved file can grow or be misread.
  for (const config::Setting& setting : std::exchange(layers.live, {})) {
    const SectionState::Value* value = setup.value(setting.key);
    if (!value)
      throw InputError("{}: the chain does not run this stage", setting.key);
    const std::string& section =
        findSection(setup.sections, setting.key.substr(0, setting.key.find('.')))->name;
    putSetting(layers.live, {section + "." + value->param.name(), value->param.get(), setting.origin});
  }
  commit(layers, std::move(setup));
}

Reloaded Controller::reload() try {
  const std::lock_guard lock(changing_);
  std::unique_lock shared(mutex_);
  const StreamInfo stream = stream_;
  const std::shared_ptr<const Setup> now = accepted_;
  shared.unlock();

  Layers layers = layers_;
  layers.read();
  const Layers::Settings live = std::exchange(layers.live, {});
  const config::Config config = layers.merged();
  if (config.source.type.empty())
    throw InputError("{}: 'source' is missing", config.files.at(0));
  // A profile's file may have changed too.
  Setup plain = setupForReload(config, stream, *started_, now->topology.sensorVersion);
  plain.topology.sensorVersion +=
      config.sensor || now->config.sensor || toJson(plain.stream) != toJson(now->stream);
  std::copy_if(live.begin(), live.end(), std::back_inserter(layers.live),
               [&](const config::Setting& setting) {
                 // What night changes is a value only once it has been set.
                 constexpr std::string_view kNight = "day_night.night.";
                 return plain.value(setting.key.substr(setting.key.starts_with(kNight) ? kNight.size() : 0));
               });
  Setup setup = plain.with(layers.merged());
  std::vector<std::string> restarts = setup.restartsFrom(*started_);
  commit(layers, std::move(setup));
  log::info("reloaded the configuration");
  if (!restarts.empty())
    log::warning("these changes need a restart: {}", join(restarts));
  std::vector<SavedOverride> overridden = savedOverrides(layers, stream.format);
  warnOf(overridden);
  return {std::move(restarts), std::move(overridden)};
} catch (const Error& error) {
  log::error("nothing was reloaded: {}", error.what());
  updateStatus([&](ServiceStatus& status) { status.lastError = error.what(); });
  throw;
}

std::string Controller::save() {
  const std::lock_guard lock(changing_);
  const std::shared_ptr<const Setup> now = current();
  const std::vector<SectionState> base = statesOfFiles(layers_, *now);

  Layers layers = layers_;
  // Someone may have written to the file since it was read. What they wrote is checked, and stays.
  layers.saved = layers.store.read();
  now->with(layers.merged());
  for (const config::Setting& setting : layers.live)
    putSetting(layers.saved, {setting.key, setting.value, "this save", config::kSavedLayer});
  std::erase_if(layers.saved, [&](const config::Setting& setting) {
    const SectionState::Value* value = findValue(base, setting.key);
    return value && value->param.get() == setting.value;
  });
  // A change that overrides the command line stays live, since saved values rank below that.
  const Layers::Settings live = std::exchange(layers.live, {});
  const std::vector<SectionState> saved =
      config::withOrigin(refusalOf("saved", "the command line's values, which outrank saved ones"),
                         [&] { return now->with(layers.merged()).sections; });
  checkAtNextSize(layers.merged(), *now, *started_, "saved");
  layers.store.write(layers.saved);
  layers.saved = layers.store.read();
  std::copy_if(live.begin(), live.end(), std::back_inserter(layers.live),
               [&](const config::Setting& setting) {
                 const SectionState::Value* value = findValue(saved, setting.key);
                 return value && value->param.get() != setting.value;
               });
  commit(layers, now->with(layers.merged()));
  return layers_.store.path();
}

void Controller::revert(Revert what) {
  if (what == Revert::Calibration) {
    const std::lock_guard lock(calibrating_);
    LiveProfile::remove(current()->config.liveProfile);
    return rereadProfile();
  }
  const std::lock_guard lock(changing_);
  const auto apply = [&](const Layers& layers) { commit(layers, current()->with(layers.merged())); };
  const Layers before = layers_;
  Layers layers = layers_;
  layers.live.clear();
  if (what != Revert::Live)
    layers.saved =
        what == Revert::LastSave ? layers.store.readPrevious() : masksToKeep(layers.saved, layers.files);
  Setup reverted = current()->with(layers.merged());
  if (what != Revert::Live)
    checkAtNextSize(reverted.config, reverted, *started_, "reverted");
  commit(layers, std::move(reverted));
  if (what == Revert::Live)
    return;
  // Only now, since the change could have been refused.
  try {
    layers.store.write(layers.saved);
  } catch (const Error&) {
    apply(before);
    throw;
  }
  // The values' origins are now lines of that file.
  layers.saved = layers.store.read();
  apply(layers);
}

LiveCalibration Controller::calibrate(const CalibrationRequest& request) {
  const std::unique_lock lock(calibrating_, std::try_to_lock);
  if (!lock)
    throw InputError("another calibration is under way; wait for it to end");
  LiveCalibration outcome = calibrateStream(*this, request);
  rereadProfile();
  log::info("calibrated; the result is in {}", outcome.file);
  return outcome;
}

ModelProfile Controller::profile() const {
  return modelProfileOf(*current());
}

void Controller::rereadProfile() {
  const std::lock_guard lock(changing_);
  std::unique_lock shared(mutex_);
  const StreamInfo stream = stream_;
  const std::shared_ptr<const Setup> now = accepted_;
  shared.unlock();
  commit(layers_, Setup::make(now->config, stream, now->topology.sensorVersion + 1));
}

void Controller::holdExposure(const std::optional<ExposureRequest>& exposure) {
  const std::lock_guard lock(mutex_);
  heldExposure_ = exposure;
}

std::optional<ExposureRequest> Controller::heldExposure() const {
  const std::lock_guard lock(mutex_);
  return heldExposure_;
}

bool Controller::isClosed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

void Controller::focus() {
  const std::lock_guard lock(mutex_);
  if (!status_.focus)
    throw InputError("{}", status_.state == "streaming" ? "this camera has no focus motor that ispd can drive"
                                                        : "the camera is off; it focuses when it starts");
  if (status_.focus->state == FocusStatus::State::Manual)
    throw InputError("the focus is manual; set focus.mode to once or continuous");
  status_.focus->state = FocusStatus::State::Searching;
  focusRequested_ = true;
}

bool Controller::exchangeFocus(const std::optional<FocusStatus>& now) {
  const std::lock_guard lock(mutex_);
  if (!focusRequested_)
    status_.focus = now;
  return std::exchange(focusRequested_, false);
}

std::shared_ptr<Watch> Controller::watch(const WatchOptions& options) {
  std::shared_ptr<Watch> watch = watchers_.add(options);
  loop_.ring();
  return watch;
}

void Controller::commit(const Layers& layers, Setup setup) {
  std::unique_lock lock(mutex_);
  do {
    // The camera may have come, or come back different, since the change was checked.
    while (!isSameCamera(setup.stream, stream_)) {
      const StreamInfo stream = stream_;
      lock.unlock();
      setup = Setup::make(setup.config, stream, setup.topology.sensorVersion);
      lock.lock();
    }
    proposed_ = std::make_shared<Setup>(setup);
    loop_.ring();
    answered_.wait(lock, [&] { return !proposed_ || closed_; });
  } while (std::exchange(outdated_, false));
  if (std::exchange(proposed_, nullptr))
    throw Error("ispd is stopping");
  if (!refusal_.empty())
    throw InputError("{}", refusal_);
  layers_ = layers;
}

std::shared_ptr<const Setup> Controller::current() const {
  const std::lock_guard lock(mutex_);
  return accepted_;
}

std::shared_ptr<const Setup> Controller::wanted() const {
  const std::lock_guard lock(mutex_);
  return proposed_ ? proposed_ : accepted_;
}

bool Controller::answer(const std::shared_ptr<const Setup>& setup, const std::string& refusal) {
  const std::lock_guard lock(mutex_);
  if (!proposed_ || setup != proposed_)
    return false;
  refusal_ = refusal;
  accepted_ = refusal.empty() ? proposed_ : accepted_;
  proposed_ = nullptr;
  answered_.notify_all();
  return true;
}

void Controller::setStream(const StreamInfo& stream) {
  const std::shared_ptr<const Setup> now = current();
  auto setup = std::make_shared<Setup>(Setup::make(now->config, stream, now->topology.sensorVersion));
  const std::lock_guard lock(mutex_);
  stream_ = stream;
  accepted_ = std::move(setup);
  if (proposed_ && !isSameCamera(proposed_->stream, stream)) {
    proposed_ = nullptr;
    outdated_ = true;
    answered_.notify_all();
  }
}

void Controller::serveReloadSignal() {
  const bool idle =
      !reloading_.valid() || reloading_.wait_for(Clock::duration{}) == std::future_status::ready;
  if (idle && takeReloadRequest())
    reloading_ = std::async(std::launch::async, [this] { reload(); });
}

void Controller::updateStatus(const std::function<void(ServiceStatus&)>& change) {
  const std::lock_guard lock(mutex_);
  change(status_);
}

void Controller::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  answered_.notify_all();
}

}  // namespace ispd
