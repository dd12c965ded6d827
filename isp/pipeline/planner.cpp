#include "isp/pipeline/planner.h"

#include <algorithm>

#include "isp/base/error.h"

namespace ispd {

kernel::AffineParams affineParams(const Affine& affine) {
  kernel::AffineParams params{};
  for (size_t row = 0; row < 3; ++row)
    std::ranges::copy(affine.matrix.rows[row], &params.matrix[3 * row]);
  std::ranges::copy(affine.offset, params.offset);
  return params;
}

PixelFunction affineFunction(KernelValue params) {
  return {.file = "affine",
          .name = "affine",
          .paramsType = "AffineParams",
          .params = std::move(params),
          .affine = true};
}

void Planner::requireDemosaiced() const {
  if (picture_.model == ColorModel::Bayer)
    throw InputError(
        "it cannot work on a Bayer mosaic, where neighbours hold different colours; put demosaic before it");
}

void Planner::requireSceneReferred() const {
  if (picture_.color.sceneReferred())
    return;
  if (!input().isRaw())
    throw InputError(
        "it needs raw sensor data, and the input is a finished {} picture; leave the stage out, "
        "or name the sensor's format with --format",
        input().pixel.name);
  throw InputError("it needs linear sensor values, which an earlier stage has changed; put it before tone");
}

void Planner::convertToYuv() {
  requireDemosaiced();
  if (picture_.model != ColorModel::Rgb)
    return;
  clipHighlights();
  // A mosaic samples red and blue once in four pixels, so 4:2:0 loses little of it.
  const Size subsampling = input().isRaw() ? Size{2, 2} : input().pixel.subsampling;
  const Size size = picture_.size();
  const Size chromaSize{divideUp(size.width, subsampling.width), divideUp(size.height, subsampling.height)};
  convertColor(ColorModel::Yuv, {addPlane(size, 1), addPlane(chromaSize, 2, subsampling)});
  picture_.halvedChroma = input().isRaw();
}

void Planner::convertToRgb() {
  requireDemosaiced();
  if (picture_.model == ColorModel::Yuv)
    convertColor(ColorModel::Rgb, {addPlane(picture_.size(), 3)});
}

void Planner::convertToLinear() {
  requireSceneReferred();
  if (picture_.model == ColorModel::Yuv)
    convertToRgb();
  if (picture_.color.transfer == ColorState::Transfer::Root)
    addRootConversion(RootConversion::Direction::FromRoot);
}

void Planner::convertToRoot() {
  if (picture_.color.transfer != ColorState::Transfer::Linear)
    return;
  convertToLinear();
  addRootConversion(RootConversion::Direction::ToRoot);
}

void Planner::addRootConversion(RootConversion::Direction direction) {
  Stage& conversion = *graph_.conversions.emplace_back(std::make_shared<RootConversion>(direction));
  conversion.plan(*this);
  addHostWork(conversion);
}

void Planner::clipHighlights() {
  const Naming naming(*this, "clip");
  if (!std::exchange(picture_.color.clipped, true))
    addFunction({"clip", "clip_highlights", "ClipParams", KernelValue::fixed(kernel::ClipParams{1})});
}

void Planner::convertColor(ColorModel model, const Image& to) {
  const Affine conversion = colorConversion(picture_.model, picture_.encoding, model, picture_.encoding);
  addConversion(picture_.image, to, {affineFunction(conversion)});
  graph_.passes.back().stages = {model == ColorModel::Yuv ? "YUV" : "RGB"};
  picture_.model = model;
  picture_.image = to;
  picture_.remainingNoise.chroma = {};
  picture_.halvedLuma = {};
}

int Planner::addBuffer(BufferSpec spec) {
  graph_.buffers.push_back(spec);
  return static_cast<int>(graph_.buffers.size()) - 1;
}

Plane Planner::addPlane(Size size, int channels, Size subsampling) {
  return allocate(Plane::working(size, channels, subsampling));
}

Plane Planner::allocate(Plane plane) {
  const size_t bytes = size_t(plane.at.channelGap) * (plane.layout.planar ? plane.layout.channels : 1);
  plane.buffer = addBuffer({BufferSpec::Role::Working, bytes});
  return plane;
}

Plane Planner::addPlaneLike(const Plane& plane) {
  return addPlane(plane.size(), plane.layout.channels, plane.layout.subsampling);
}

Plane Planner::addHalvedPlane(const Plane& plane, int channels) {
  const Size subsampling = plane.layout.subsampling;
  return addPlane({divideUp(plane.size().width, 2), divideUp(plane.size().height, 2)}, channels,
                  {2 * subsampling.width, 2 * subsampling.height});
}

Plane Planner::halveWhereWritten(const Plane& luma) {
  const auto writer =
      std::ranges::find(graph_.passes, luma.buffer, [](const Pass& pass) { return pass.dst.main.buffer; });
  if (writer == graph_.passes.end() || writer->work.points || writer->lag != lag_ || luma.age != 0)
    return {};
  if (const auto known = std::ranges::find(writer->writes, Pass::kHalved, &NamedPlane::name);
      known != writer->writes.end())
    return known->plane;
  return writer->writes.emplace_back(NamedPlane{Pass::kHalved, addHalvedPlane(luma, 1)}).plane;
}

int Planner::addTable(const Table& table) {
  return addBuffer({BufferSpec::Role::Table, table.values.size() * sizeof(float), &table});
}

void Planner::addPass(Pass pass) {
  pass.stages = {stage_};
  pass.lag = lag_;
  graph_.passes.push_back(std::move(pass));
}

void Planner::filter(Plane& plane, Pass pass) {
  pass.src.main = plane;
  plane = pass.dst.main = addPlaneLike(plane);
  addPass(std::move(pass));
}

void Planner::addFunction(PixelFunction function) {
  picture_.halvedLuma = {};
  filter(picture_.image.main, {.kernel = Pass::kConvert, .onStore = {std::move(function)}});
}

void Planner::addConversion(const Image& from, const Image& to, std::vector<PixelFunction> functions) {
  addPass({.kernel = Pass::kConvert,
           .src = from,
           .dst = to,
           .fusesLoad = static_cast<bool>(from.chroma),
           .onStore = std::move(functions)});
}

Plane Planner::addMeasurement(Measurement& measurement) {
  if (measurement.delay < 1 || measurement.delay > kFramesInFlight)
    throw Error("a measurement's delay must be from 1 to {} frames", kFramesInFlight);
  const int buffer = addBuffer({BufferSpec::Role::Measurement, measurement.bytes});
  graph_.measurements.push_back({&measurement, buffer, lag_});
  return {buffer, {.channels = 1}, {.size = {static_cast<int>(measurement.bytes / 2), 1}}};
}

}  // namespace ispd
