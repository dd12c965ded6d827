// Lens distortion correction (LDC). The straightened view is laid over the sensor, and the picture keeps its
// size and its place there. So a crop, a flip or a scaling gives the same view before this stage as after it.

#include <algorithm>
#include <list>

#include "isp/base/log.h"
#include "isp/base/text.h"
#include "isp/stages/stage_support.h"

namespace ispd {
namespace kernel {
#include "cl_kernels/dewarp_params.h"
}  // namespace kernel

namespace {

/// Finds a pixel of the dewarped picture in the picture that reaches the stage.
struct SourceFinder {
  using Place = SensorMapping::Place;

  LensWarp warp;
  SensorMapping mapping;
  Size size;

  Place middle() const { return mapping.toView({0.5f * size.width, 0.5f * size.height}); }

  /// Nothing for a place that the lens does not see, or that lies far outside.
  std::optional<Place> find(Place place) const {
    const Place view = mapping.toView(place);
    const Place source = mapping.fromView(warp.toSensor(view));
    const bool near = std::abs(source[0]) + std::abs(source[1]) < 8.0f * (size.width + size.height);
    return near && warp.sees(view) ? std::optional(source) : std::nullopt;
  }

  bool showsBorder() const {
    constexpr int kSteps = 64;
    const auto isInside = [&](float x, float y) {
      const Place source = find({x, y}).value_or(Place{});
      return source[0] >= 1 && source[0] <= size.width - 1 && source[1] >= 1 && source[1] <= size.height - 1;
    };
    const auto right = static_cast<float>(size.width), bottom = static_cast<float>(size.height);
    for (int step = 0; step <= kSteps; ++step) {
      const float x = right * step / kSteps, y = bottom * step / kSteps;
      if (!isInside(x, 0) || !isInside(x, bottom) || !isInside(0, y) || !isInside(right, y))
        return true;
    }
    return false;
  }

  /// Centres the source, and takes the widest view that it fills.
  void fill() {
    const LensWarp whole = warp;
    const Place centre = whole.fromSensor(middle());
    const auto zoomTo = [&](float zoom) {
      warp = whole;
      warp.reframe(centre, middle(), zoom);
    };
    // A fisheye's widest view would leave next to nothing of its middle.
    float tooWide = 0.5f, enough = 64;
    for (int halving = 0; halving < 14; ++halving) {
      const float between = std::sqrt(tooWide * enough);
      zoomTo(between);
      (showsBorder() ? tooWide : enough) = between;
    }
    zoomTo(enough);
  }
};

class Dewarp final : public Stage {
public:
  Params params() override {
    return allRebuilding(
        {{"calibration", &name_, "The lens's file, from OpenCV's or ROS's calibration."},
         {"view",
          &view_,
          {"file", "fill"},
          "`file` is the calibration's own view. `fill` is the widest that has no black border."},
         {"zoom", &zoom_, {0.25, 4}, "Enlarges that view."},
         {"roll", &roll_, {-45, 45}, "Levels a camera that is turned clockwise by these degrees."},
         {"pitch",
          &pitch_,
          {-60, 60},
          "Levels a camera that looks up by these degrees, or down if negative."},
         {"yaw", &yaw_, {-60, 60}, "Squares a camera that looks to the right by these degrees."},
         {"model", &model_, {"file", "rational", "fisheye"}, "For a file that does not name its model."},
         {"window",
          &window_,
          {4, 4},
          {-16384, 16384},
          "The x, y, width and height of the part of the calibrated picture that the camera's mode shows. "
          "Auto is the largest centred part of the same shape."}});
  }

  void findLens(const LensLookup& lookup) override {
    if (!name_.empty())
      lens_ = lookup(name_);
  }

  void plan(Planner& planner) override {
    if (!lens_ && (pitch_ != 0 || yaw_ != 0))
      throw InputError("pitch and yaw depend on the lens's focal length; give a calibration");
    if (!lens_ && roll_ == 0 && zoom_ == 1)
      return;
    planner.requireDemosaiced();
    planner.clipHighlights();
    Picture& picture = planner.picture();
    SourceFinder finder{calibratedWarp(planner.input().size), picture.mapping, picture.size()};
    finder.warp.level(roll_, pitch_, yaw_, finder.middle());
    if (view_ == View::Fill)
      finder.fill();
    finder.warp.reframe(finder.middle(), finder.middle(), zoom_);

    warpPlane(planner, finder, picture.image.main, blackOf(picture.model, picture.encoding));
    warpPlane(planner, finder, picture.image.chroma, kNeutralChroma);
    warpPlane(planner, finder, picture.remainingNoise.main, 0);
    warpPlane(planner, finder, picture.remainingNoise.chroma, 0);
    picture.mapping.warps.push_back(finder.warp);
    picture.motion = {};
    picture.halvedLuma = {};
  }

private:
  struct Mesh {
    Size subsampling;
    Table table;
    Plane plane;
  };

  LensWarp calibratedWarp(Size frame) {
    // Any focal length serves for a roll and a zoom.
    const auto focus = static_cast<float>(frame.width + frame.height);
    const Matrix3 ideal{
        {{{focus, 0, 0.5f * (frame.width - 1)}, {0, focus, 0.5f * (frame.height - 1)}, {0, 0, 1}}}};
    LensCalibration lens =
        lens_.value_or(LensCalibration{.size = frame, .camera = ideal, .projection = ideal});
    if (model_ != LensCalibration::Model::Unstated && lens_)
      lens.model = model_;
    else if (lens.model == LensCalibration::Model::Unstated)
      throw InputError(
          "{} has four distortion coefficients and names no model; set dewarp.model=fisheye if they are from "
          "cv::fisheye, or else dewarp.model=rational",
          name_);
    else if (lens.modelIsGuessed)
      log::warnOnce("{} names no model; taking it to be {}; if it is not, set dewarp.model", name_,
                    lens.model == LensCalibration::Model::Fisheye ? "fisheye" : "plumb bob");
    if (lens.model == LensCalibration::Model::Fisheye &&
        std::count(lens.distortion.begin() + 4, lens.distortion.end(), 0.0f) != 10)
      throw InputError("{} has more than the four distortion coefficients of a fisheye", name_);
    const std::array<float, 4> window = windowOf(lens, frame);
    if (lens_)
      resolve("window", window);
    return {lens, window, frame};
  }

  std::array<float, 4> windowOf(const LensCalibration& lens, Size frame) const {
    if (!window_.empty()) {
      if (window_[2] < 1 || window_[3] < 1)
        throw InputError("the window has no width or no height");
      return {window_[0], window_[1], window_[2], window_[3]};
    }
    const auto isOffCentre = [&](size_t axis, int length) {
      return std::abs(lens.camera.rows[axis][2] / length - 0.5f) > 0.1f;
    };
    if (lens.size.empty() && (isOffCentre(0, frame.width) || isOffCentre(1, frame.height)))
      throw InputError(
          "{} states no size, and its centre is not that of {}; add image_width and image_height to it",
          name_, toString(frame));
    if (lens.size.empty())
      log::warnOnce("{} states no size; taking it to be for {}; add image_width and image_height to it",
                    name_, toString(frame));
    const Size whole = lens.size.empty() ? frame : lens.size;
    const float across = float(whole.width) / frame.width, down = float(whole.height) / frame.height;
    // Sizes are rounded to even numbers.
    if (std::abs(across / down - 1) < 0.005f)
      return {0, 0, float(whole.width), float(whole.height)};
    log::warnOnce("{} is for {}; taking {} to be the middle of that; if it is not, set dewarp.window", name_,
                  toString(whole), toString(frame));
    const float width = std::min(across, down) * frame.width, height = std::min(across, down) * frame.height;
    return {(whole.width - width) / 2, (whole.height - height) / 2, width, height};
  }

  /// Between its nodes a mesh is then right to some hundredths of a pixel.
  static int cellBits(Size size) { return std::max(size.width, size.height) < 900 ? 2 : 3; }

  const Plane& meshFor(Planner& planner, const SourceFinder& finder, const Plane& plane) {
    // So far off that a cell is black if one of its nodes is unseen.
    constexpr float kUnseen = -1e9f;
    const Size subsampling = plane.layout.subsampling;
    if (const auto known = std::ranges::find(meshes_, subsampling, &Mesh::subsampling);
        known != meshes_.end())
      return known->plane;

    const int cell = 1 << cellBits(plane.size());
    const Size nodes{divideUp(plane.size().width, cell) + 1, divideUp(plane.size().height, cell) + 1};
    Mesh& mesh = meshes_.emplace_back(Mesh{subsampling, {}, Plane::floats(nodes, 2)});
    const size_t pitch = mesh.plane.at.stride / sizeof(float), layer = pitch * nodes.height;
    mesh.table.values.resize(2 * layer);
    for (int y = 0; y < nodes.height; ++y) {
      for (int x = 0; x < nodes.width; ++x) {
        const auto source =
            finder.find({float(x * cell * subsampling.width), float(y * cell * subsampling.height)});
        mesh.table.values[y * pitch + x] = source ? (*source)[0] / subsampling.width - 0.5f : kUnseen;
        mesh.table.values[layer + y * pitch + x] =
            source ? (*source)[1] / subsampling.height - 0.5f : kUnseen;
      }
    }
    mesh.plane.buffer = planner.addTable(mesh.table);
    return mesh.plane;
  }

  void warpPlane(Planner& planner, const SourceFinder& finder, Plane& plane, float black) {
    if (!plane)
      return;
    const int bits = cellBits(plane.size());
    const Size span = plane.layout.subsampling;
    const kernel::DewarpParams params{
        bits, 1.0f / (1 << bits), black, {float(span.width), float(span.height)}};
    planner.filter(plane, {.kernel = "dewarp",
                           .reads = {{"mesh", meshFor(planner, finder, plane)}},
                           .params = KernelValue::fixed(params)});
  }

  std::string name_;
  enum class View { File, Fill } view_ = View::File;
  float zoom_ = 1;
  float roll_ = 0;
  float pitch_ = 0;
  float yaw_ = 0;
  LensCalibration::Model model_ = LensCalibration::Model::Unstated;
  std::vector<float> window_;

  std::optional<LensCalibration> lens_;
  /// The graph points to their tables.
  std::list<Mesh> meshes_;
};

}  // namespace

std::unique_ptr<Stage> makeDewarp() {
  return std::make_unique<Dewarp>();
}

}  // namespace ispd
