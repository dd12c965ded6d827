#include "isp/pipeline/plan.h"

#include <algorithm>
#include <list>

#include "isp/base/error.h"
#include "isp/base/text.h"
#include "isp/pipeline/fusion.h"
#include "isp/pipeline/geometry_passes.h"
#include "isp/pipeline/mask_trim.h"
#include "isp/pipeline/migration.h"
#include "isp/pipeline/output_tail.h"
#include "isp/pipeline/sensor_sharpness.h"
#include "isp/pipeline/sensor_statistics.h"
#include "isp/pipeline/twins.h"

namespace ispd {
namespace {

/// A place that an output can start from. There is one for each of the graph's steps.
struct Tap {
  std::string name;
  Picture picture;
};

Picture sourcePicture(const FrameFormat& input) {
  const bool hasEncoding = !input.isRaw() && input.pixel.model != ColorModel::Rgb;
  return {.model = input.pixel.model,
          .color = input.isRaw()
                       ? ColorState{ColorState::Primaries::Sensor, ColorState::Transfer::Counts, false}
                       : ColorState{},
          .order = input.pixel.order,
          .encoding = hasEncoding ? input.encoding : YuvEncoding{},
          .image = Image::forReading(input, Graph::kInputBuffer)};
}

/// The picture as it goes into the demosaic. A later crop is a zoom, which must not change colour or
/// exposure.
const Picture& lastOfSensor(const std::vector<Tap>& taps) {
  const auto developed = std::find_if(taps.begin() + 1, taps.end(), [&](const Tap& tap) {
    const Picture& picture = tap.picture;
    return picture.model != taps.front().picture.model || picture.mapping.isWarped() ||
           picture.color.transfer > ColorState::Transfer::Linear;
  });
  return developed[-1].picture;
}

}  // namespace

PassSummary summarise(const Pass& pass) {
  std::vector<std::string> stages = pass.stages;
  stages.erase(std::unique(stages.begin(), stages.end()), stages.end());
  PassSummary summary{join(stages, "+"), pass.dst.main ? pass.dst.main.size() : pass.src.main.size()};
  if (pass.dst.main.layout.channels == 2 && !pass.work.points && pass.work.items.empty())
    summary.name += " (chroma)";
  for (const std::vector<NamedPlane>& planes : {pass.inputs(), pass.outputs()}) {
    for (const NamedPlane& named : planes)
      summary.bytesMoved += named.plane.sampleBytes();
  }
  return summary;
}

std::string PassSummary::label() const {
  return count == 1 ? name : fmt::format("{} ({} passes)", name, count);
}

std::vector<PassSummary> mergeRuns(const std::vector<PassSummary>& passes) {
  std::vector<PassSummary> runs;
  for (const PassSummary& pass : passes) {
    if (runs.empty() || runs.back().name != pass.name)
      runs.push_back({.name = pass.name, .count = 0});
    PassSummary& run = runs.back();
    run.size = pass.size.area() > run.size.area() ? pass.size : run.size;
    run.bytesMoved += pass.bytesMoved;
    run.count += pass.count;
  }
  return runs;
}

struct Plan::State {
  PlanOptions options;
  Graph graph;
  std::vector<Chain> chains;
  std::vector<Tap> taps;
  std::vector<StageRecord> records;
  std::list<MaskTrim> trims;

  /// `place` tells the stage from its namesakes in other chains.
  void planStage(Planner& planner, const NamedStage& link, const std::string& place);
  /// The last for an empty name.
  size_t indexOf(const std::string& tap) const;
  /// Takes the planner's picture, which comes from `tap`, through `stages` to a new output.
  size_t addBranch(Planner& planner, const std::string& tap, Chain stages, const OutputFormat& format);
};

size_t Plan::State::indexOf(const std::string& tap) const {
  std::vector<std::string> names;
  for (const Tap& known : taps)
    names.push_back(known.name);
  const size_t index =
      tap.empty() ? names.size() - 1 : std::find(names.begin(), names.end(), tap) - names.begin();
  if (index == names.size())
    throw InputError("unknown tap '{}'; {}", tap, suggest(tap, names));
  return index;
}

void Plan::State::planStage(Planner& planner, const NamedStage& link, const std::string& place) {
  const size_t before = graph.passes.size();
  const bool wasMosaic = planner.picture().model == ColorModel::Bayer;
  planner.beginStage(link.name);
  try {
    link.stage->plan(planner);
  } catch (const InputError& error) {
    throw InputError("{}{}stage '{}': {}", link.origin, link.origin.empty() ? "" : ": ", link.name,
                     error.what());
  }
  if (wasMosaic && planner.picture().model != ColorModel::Bayer && !options.masks.empty())
    trims.emplace_back(planner);
  planner.addHostWork(*link.stage);
  records.emplace_back(place + link.name, *link.stage, std::span(graph.passes).subspan(before));
}

size_t Plan::State::addBranch(Planner& planner, const std::string& tap, Chain stages,
                              const OutputFormat& format) {
  Step& step = graph.steps[indexOf(tap)];
  const auto earlier = std::count_if(step.branches.begin(), step.branches.end(),
                                     [](const auto& other) { return !other.name.empty(); });
  Branch& branch =
      step.branches.emplace_back(Branch{stages.empty() ? "" : fmt::format("{}/{}/", tap, earlier)});
  for (const NamedStage& link : chains.emplace_back(std::move(stages))) {
    planStage(planner, link, branch.name);
    if (planner.lag() != step.lag)
      throw InputError("stage '{}' holds frames back, so it must be in the main chain", link.name);
  }
  graph.outputs.push_back({format.frame, addOutputTail(planner, format)});
  branch.stages = planner.takeHostWork();
  return graph.outputs.size() - 1;
}

Plan::Plan(const FrameFormat& input, const SensorProfile& sensor, Chain chain, PlanOptions options)
    : state_(std::make_unique<State>(State{options, {input, sensor, options.motion}})) {
  input.validate();
  Graph& graph = state_->graph;
  graph.buffers.push_back({BufferSpec::Role::Input, input.byteSize()});
  Planner planner(graph, sourcePicture(input), 0);
  graph.steps.emplace_back();
  state_->taps.push_back({kSourceTap, planner.picture()});
  for (const NamedStage& link : chain) {
    state_->planStage(planner, link, "");
    graph.steps.push_back({planner.takeHostWork(), planner.lag()});
    state_->taps.push_back({link.name, planner.picture()});
  }
  state_->chains.push_back(std::move(chain));
}

Plan::Plan(Plan&& other) noexcept = default;
Plan::~Plan() = default;

PictureInfo Plan::picture(const std::string& tap) const {
  const Picture& picture = state_->taps[state_->indexOf(tap)].picture;
  return {picture.model, picture.size(), picture.mapping};
}

const PlanOptions& Plan::options() const {
  return state_->options;
}

Stage* Plan::stage(std::string_view name) const {
  for (const NamedStage& link : state_->chains.front()) {
    if (link.name == name)
      return link.stage.get();
  }
  return nullptr;
}

size_t Plan::addOutput(const OutputFormat& format, const std::string& tap, Chain stages) {
  const size_t index = state_->indexOf(tap);
  Planner planner(state_->graph, state_->taps[index].picture, state_->graph.steps[index].lag);
  return state_->addBranch(planner, tap, std::move(stages), format);
}

Readback Plan::addReadback(const Plane& plane) {
  Graph& graph = state_->graph;
  BufferSpec& buffer = graph.buffers.at(plane.buffer);
  buffer.role = BufferSpec::Role::Output;
  const Size bytes{plane.at.stride, static_cast<int>(buffer.bytes / plane.at.stride)};
  graph.outputs.push_back({{PixelFormat::named("GREY"), bytes}, plane.buffer});
  return {graph.outputs.size() - 1, plane};
}

std::optional<std::string> Plan::motionTap() const {
  std::optional<std::string> last;
  for (const Tap& tap : state_->taps) {
    if (tap.picture.remainingNoise.main)
      last = tap.name;
  }
  return last;
}

size_t Plan::addMotionMask(Chain stages) {
  const std::string tap = motionTap().value();
  const size_t index = state_->indexOf(tap);
  const Picture& found = state_->taps[index].picture;
  Plane remaining = found.remainingNoise.main;
  remaining.layout.subsampling = {1, 1};
  Planner planner(state_->graph, {.model = ColorModel::Mono, .image = {remaining}},
                  state_->graph.steps[index].lag);
  planner.beginStage("motion_view");
  addScaling(planner, found.size(), Fit::Stretch);
  planner.picture().mapping = found.mapping;
  return state_->addBranch(planner, tap, std::move(stages), {{PixelFormat::named("GREY"), picture().size}});
}

void Plan::useStatistics() {
  state_->graph.usesStatistics = true;
}

void Plan::useSharpness() {
  state_->graph.usesStatistics = state_->graph.usesSharpness = true;
}

void Plan::trimMasks(const MaskedArea& area) {
  for (MaskTrim& trim : state_->trims)
    trim.follow(area);
}

Graph Plan::compile() const {
  Graph graph = state_->graph;
  if (graph.usesStatistics)
    graph.statistics = std::make_shared<SensorStatistics>(graph, lastOfSensor(state_->taps));
  if (graph.usesSharpness)
    graph.sharpness = std::make_shared<SensorSharpness>(graph);
  prune(graph);
  if (state_->options.fuse) {
    fuse(graph);
    pairTwins(graph);
  }
  return graph;
}

const std::vector<StageRecord>& Plan::records() const {
  return state_->records;
}

std::vector<PassSummary> Plan::passes() const {
  std::vector<PassSummary> summaries;
  for (const Pass& pass : compile().passes)
    summaries.push_back(summarise(pass));
  return summaries;
}

}  // namespace ispd
