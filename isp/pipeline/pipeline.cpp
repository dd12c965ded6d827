#include "isp/pipeline/pipeline.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "isp/base/error.h"
#include "isp/image/masked_area.h"
#include "isp/pipeline/measurement_port.h"
#include "isp/pipeline/pass_runner.h"
#include "isp/pipeline/port.h"
#include "isp/pipeline/preparer.h"
#include "isp/pipeline/sensor_sharpness.h"
#include "isp/pipeline/sensor_statistics.h"

namespace ispd {

/// Time runs in ticks. Tick t takes in frame t, runs each pass on frame t minus the pass's lag, and gives out
/// frame t minus the whole chain's. Frames and ticks count from the start of the clip, which may have
/// been in another pipeline.
class Pipeline::Engine {
public:
  Engine(std::shared_ptr<compute::Device> device, Plan plan, std::optional<compute::DeviceKind> launchAs,
         std::span<const LaunchConfig> configs = {});

  const Plan& plan() const { return plan_; }
  const compute::DeviceInfo& device() const { return device_->info(); }
  size_t deviceBytes() const { return buffers_->bytes(); }
  void setTiming(Timing timing) { runner_->setTiming(timing); }
  void setCamera(const CameraSettings& camera) { preparer_.setCamera(camera); }
  void setMasks(const Polygons& masks);

  std::span<uint8_t> inputBuffer();
  void submit(const FrameMetadata& metadata, const ImportedBuffers& imports);
  std::span<const uint8_t> lastInput() const { return input_->routeOf(submitted_ - 1).bytes; }
  const FrameControls& lastControls() { return preparer_.stateOf(submitted_ - 1); }
  compute::MemoryPath inputPath() const { return inputPath_; }
  void releaseImports(bool forget);
  bool full() const { return ended_ || ticks_ - graph_.lag() - received_ >= kFramesInFlight; }
  bool pending() const { return received_ < (ended_ ? submitted_ : ticks_ - graph_.lag()); }
  const Result& receive();
  void endClip();
  void forgetPictures();
  void takeOver(Engine& old);

private:
  /// What a tick in flight has to itself.
  struct Slot {
    std::unique_ptr<compute::Event> uploaded;
    std::unique_ptr<compute::Event> computed;
    std::unique_ptr<compute::Event> done;
  };

  Slot& slotOf(int64_t tick) { return slots_[tick % kFramesInFlight]; }
  FrameRange clip() const { return {first_, submitted_}; }

  void waitForSlot();
  void takeIn(const std::shared_ptr<Pages>& imported);
  void measureFirstFrame(const FrameMetadata& metadata);
  void readStatistics(int64_t tick, Statistics& statistics) const {
    graph_.statistics->read(tick, measurements_.front().values(tick), statistics);
  }
  void deliverMeasurements();
  void settle();
  void runTick(std::span<const std::shared_ptr<Pages>> importedOutputs = {});

  // In the order of construction: the queues, which wait for their work, must be the first to go.
  std::shared_ptr<compute::Device> device_;
  Plan plan_;
  Graph graph_;
  std::optional<BufferPool> buffers_;
  std::optional<Port> input_;
  std::vector<Port> outputs_;
  std::vector<MeasurementPort> measurements_;
  std::optional<PassRunner> runner_;
  std::array<Slot, kFramesInFlight> slots_;
  std::unique_ptr<compute::Queue> uploads_;
  std::unique_ptr<compute::Queue> passes_;
  std::unique_ptr<compute::Queue> downloads_;

  MaskedArea masked_;
  Preparer preparer_;
  Statistics statistics_;
  Statistics newestStatistics_;
  SensorRequest request_;
  Result result_;
  compute::MemoryPath inputPath_ = compute::MemoryPath::Copied;
  int64_t first_ = 0;  ///< The first frame of the clip that this pipeline runs.
  int64_t submitted_ = 0;
  int64_t ticks_ = 0;
  int64_t received_ = 0;
  bool ended_ = false;
};

Pipeline::Engine::Engine(std::shared_ptr<compute::Device> device, Plan plan,
                         std::optional<compute::DeviceKind> launchAs, std::span<const LaunchConfig> configs)
    : device_(std::move(device)),
      plan_(std::move(plan)),
      graph_(plan_.compile()),
      uploads_(device_->createQueue()),
      passes_(device_->createQueue()),
      downloads_(device_->createQueue()),
      preparer_(graph_) {
  buffers_.emplace(*device_, graph_, *passes_);
  input_.emplace(*device_, *passes_, *buffers_, Graph::kInputBuffer, graph_.input.byteSize());
  outputs_.reserve(graph_.outputs.size());
  for (const GraphOutput& output : graph_.outputs)
    outputs_.emplace_back(*device_, *passes_, *buffers_, output.buffer, output.format.byteSize());
  for (const GraphMeasurement& measurement : graph_.measurements)
    measurements_.emplace_back(*device_, measurement, *buffers_);
  runner_.emplace(*device_, *passes_, *buffers_, graph_.passes, launchAs, configs);
  for (Slot& slot : slots_)
    slot = {device_->createEvent(), device_->createEvent(), device_->createEvent()};
  result_.frames.resize(outputs_.size());
  result_.paths.resize(outputs_.size());
  setMasks(plan_.options().masks);
}

void Pipeline::Engine::setMasks(const Polygons& masks) {
  if (masks == masked_.masks())
    return;
  masked_ = MaskedArea(masks, graph_.input.size);
  plan_.trimMasks(masked_);
  if (graph_.statistics)
    graph_.statistics->leaveOut(masked_);
}

void Pipeline::Engine::waitForSlot() {
  if (full())
    throw Error("the pipeline is full: receive a result first");
  // Only a tick that gave no result can still be running.
  slotOf(ticks_).done->wait();
}

std::span<uint8_t> Pipeline::Engine::inputBuffer() {
  waitForSlot();
  return input_->own(ticks_);
}

void Pipeline::Engine::takeIn(const std::shared_ptr<Pages>& imported) {
  if (imported && imported->bytes().size() < graph_.input.byteSize())
    throw Error("a buffer of {} bytes was imported for a frame of {}", imported->bytes().size(),
                graph_.input.byteSize());
  // A camera's buffer is lent only for reading, so masks need a copy.
  const bool copies = imported && !masked_.empty();
  const Port::Route& route = input_->open(ticks_, copies ? nullptr : imported);
  inputPath_ = copies ? compute::MemoryPath::Copied : route.path;
  if (imported && inputPath_ == compute::MemoryPath::Copied)
    std::memcpy(route.bytes.data(), imported->bytes().data(), route.bytes.size());
  masked_.blank(graph_.input, route.bytes);
  if (route.inPlace)
    return;
  uploads_->upload(route.bytes, input_->bufferOf(ticks_));
  uploads_->signal(*slotOf(ticks_).uploaded);
  passes_->waitFor(*slotOf(ticks_).uploaded);
}

void Pipeline::Engine::releaseImports(bool forget) {
  for (Slot& slot : slots_)
    slot.done->wait();
  input_->dropImports(forget);
  for (Port& output : outputs_)
    output.dropImports(forget);
}

void Pipeline::Engine::submit(const FrameMetadata& metadata, const ImportedBuffers& imports) {
  waitForSlot();
  takeIn(imports.input);
  if (submitted_++ == 0)
    preparer_.running() = {};

  if (preparer_.camera().lightStep)
    preparer_.running().measuredFrom = ticks_;
  // The port still holds the statistics of the frame kFramesInFlight back, so nothing waits for them.
  const int64_t measuredFrom = preparer_.running().measuredFrom;
  if (graph_.statistics && ticks_ >= measuredFrom + kFramesInFlight)
    readStatistics(ticks_, statistics_);
  else if (graph_.statistics && ticks_ == measuredFrom)
    measureFirstFrame(metadata);
  preparer_.start(ticks_, metadata, graph_.statistics ? &statistics_ : nullptr);
  runTick(imports.outputs);
}

void Pipeline::Engine::measureFirstFrame(const FrameMetadata& metadata) {
  const auto measure = [&](const FrameControls& controls) {
    graph_.statistics->open(ticks_, controls);
    measurements_.front().clear(*passes_, ticks_);
    runner_->launchFirst(ticks_);
    measurements_.front().download(*passes_, ticks_);
    passes_->finish();
    readStatistics(ticks_, statistics_);
  };
  buffers_->refreshTables(*passes_, static_cast<int>(ticks_ % kFramesInFlight));
  // Statistics count from the black and white levels, which may themselves have to be measured. A ragged
  // saturation shows only once the noise is known.
  measure({.metadata = metadata});
  for (int round = 0; round < 2; ++round)
    measure(preparer_.preview(metadata, statistics_));
}

void Pipeline::Engine::deliverMeasurements() {
  for (const MeasurementPort& port : measurements_) {
    Measurement& measurement = *port.planned().measurement;
    const int64_t tick = ticks_ - measurement.delay;
    measurement.values = {};
    if (clip().has(tick - port.planned().lag)) {
      slotOf(tick).done->wait();
      measurement.values = port.values(tick);
    }
  }
}

void Pipeline::Engine::runTick(std::span<const std::shared_ptr<Pages>> importedOutputs) {
  Slot& slot = slotOf(ticks_);
  deliverMeasurements();
  preparer_.prepare(ticks_, clip());
  buffers_->refreshTables(*passes_, static_cast<int>(ticks_ % kFramesInFlight));
  if (graph_.statistics && clip().has(ticks_))
    graph_.statistics->open(ticks_, preparer_.stateOf(ticks_));
  if (graph_.sharpness && clip().has(ticks_))
    graph_.sharpness->open(ticks_, preparer_.camera().focus.region, graph_.statistics->window());
  for (MeasurementPort& port : measurements_)
    port.clear(*passes_, ticks_);
  const int64_t finished = ticks_ - graph_.lag();
  const std::span<Port> due = clip().has(finished) ? outputs_ : std::span<Port>();
  for (size_t i = 0; i < due.size(); ++i)
    due[i].open(finished, i < importedOutputs.size() ? importedOutputs[i] : nullptr);
  runner_->launch(ticks_, clip());
  if (clip().has(ticks_))
    input_->close(ticks_);
  for (Port& output : due)
    output.close(finished);
  passes_->signal(*slot.computed);

  downloads_->waitFor(*slot.computed);
  for (MeasurementPort& port : measurements_) {
    if (clip().has(ticks_ - port.planned().lag))
      port.download(*downloads_, ticks_);
  }
  for (const Port& output : due) {
    if (const Port::Route& route = output.routeOf(finished); !route.inPlace)
      downloads_->download(output.bufferOf(finished), route.bytes);
  }
  downloads_->signal(*slot.done);
  ++ticks_;
}

const Result& Pipeline::Engine::receive() {
  if (!pending())
    throw Error("the pipeline has no frame to give");
  const int64_t tick = received_ + graph_.lag();
  while (ticks_ <= tick) {
    slotOf(ticks_).done->wait();
    runTick();
  }
  slotOf(tick).done->wait();

  for (size_t i = 0; i < outputs_.size(); ++i) {
    const Port::Route& route = outputs_[i].routeOf(received_);
    result_.frames[i] = {&graph_.outputs[i].format, route.bytes, preparer_.stateOf(received_).metadata};
    result_.paths[i] = route.path;
  }
  runner_->report(tick, result_);
  const bool measured = graph_.statistics && clip().has(tick);
  if (measured) {
    readStatistics(tick, newestStatistics_);
    if (graph_.sharpness)
      newestStatistics_.sharpness =
          graph_.sharpness->read(tick, measurements_.back().values(tick), preparer_.stateOf(tick));
    request_ = preparer_.finish(tick, newestStatistics_);
  }
  result_.controls = measured ? &preparer_.stateOf(tick) : nullptr;
  result_.request = measured ? &request_ : nullptr;

  ++received_;
  if (ended_)
    endClip();
  return result_;
}

void Pipeline::Engine::endClip() {
  ended_ = received_ < submitted_;
  if (ended_ || submitted_ == 0)
    return;
  preparer_.running().frames = submitted_;
  first_ = submitted_ = ticks_ = received_ = 0;
}

void Pipeline::Engine::forgetPictures() {
  endClip();
  while (pending())
    receive();
  for (Slot& slot : slots_)
    slot.done->wait();
  Preparer::RunningState& running = preparer_.running();
  first_ = submitted_ = ticks_ = received_ = std::exchange(running.frames, 0);
  for (const StageRecord& record : plan_.records())
    running.historyStarts[record.stage] = first_;
}

void Pipeline::Engine::settle() {
  if (received_ < submitted_)
    throw Error("a pipeline still holds frames: end its clip and receive them first");
  endClip();
  for (compute::Queue* queue : {uploads_.get(), passes_.get(), downloads_.get()})
    queue->finish();
  // CUDA pins the same pages only once.
  releaseImports(true);
}

void Pipeline::Engine::takeOver(Engine& old) {
  if (old.device_ != device_ || old.graph_.input != graph_.input)
    throw Error("a pipeline can only take over from one with the same device and input");
  settle();
  old.settle();
  Preparer::RunningState running = std::exchange(old.preparer_.running(), {});
  first_ = submitted_ = ticks_ = received_ = std::exchange(running.frames, 0);
  running.historyStarts = migrate({old.plan_.records(), *old.buffers_}, {plan_.records(), *buffers_},
                                  std::move(running.historyStarts), first_);
  if (graph_.statistics && old.graph_.statistics) {
    statistics_ = old.statistics_;
    graph_.statistics->takeOver(*old.graph_.statistics);
    measurements_.front().takeOver(old.measurements_.front());
  } else {
    running.measuredFrom = first_;
  }
  preparer_.running() = std::move(running);
}

Pipeline::Pipeline(std::shared_ptr<compute::Device> device, Plan plan,
                   std::optional<compute::DeviceKind> launchAs)
    : engine_(std::make_unique<Engine>(std::move(device), std::move(plan), launchAs)) {}

Pipeline::Pipeline(std::shared_ptr<compute::Device> device, Plan plan, std::span<const LaunchConfig> configs)
    : engine_(std::make_unique<Engine>(std::move(device), std::move(plan), std::nullopt, configs)) {}

Pipeline::~Pipeline() = default;

const Plan& Pipeline::plan() const {
  return engine_->plan();
}

const compute::DeviceInfo& Pipeline::device() const {
  return engine_->device();
}

size_t Pipeline::deviceBytes() const {
  return engine_->deviceBytes();
}

void Pipeline::setTiming(Timing timing) {
  engine_->setTiming(timing);
}

void Pipeline::setCamera(const CameraSettings& camera) {
  engine_->setCamera(camera);
}

void Pipeline::setMasks(const Polygons& masks) {
  engine_->setMasks(masks);
}

std::span<uint8_t> Pipeline::inputBuffer() {
  return engine_->inputBuffer();
}

void Pipeline::submit(const FrameMetadata& metadata, const ImportedBuffers& imports) {
  engine_->submit(metadata, imports);
}

std::span<const uint8_t> Pipeline::lastInput() const {
  return engine_->lastInput();
}

const FrameControls& Pipeline::lastControls() const {
  return engine_->lastControls();
}

compute::MemoryPath Pipeline::inputPath() const {
  return engine_->inputPath();
}

void Pipeline::releaseImports(bool forget) {
  engine_->releaseImports(forget);
}

bool Pipeline::full() const {
  return engine_->full();
}

bool Pipeline::pending() const {
  return engine_->pending();
}

const Result& Pipeline::receive() {
  return engine_->receive();
}

void Pipeline::endClip() {
  engine_->endClip();
}

void Pipeline::forgetPictures() {
  engine_->forgetPictures();
}

void Pipeline::takeOver(Pipeline& old) {
  engine_->takeOver(*old.engine_);
}

}  // namespace ispd
