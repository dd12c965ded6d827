#include "daemon/sensors/lens_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "daemon/config/section.h"
#include "daemon/files/input_file.h"
#include "daemon/sensors/lens_syntax.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

constexpr size_t kLargestLensFile = size_t{1} << 20;

/// The entries of a calibration. OpenCV's samples, ROS's files and ROS's message each have their own names.
class LensEntries {
public:
  using Element = config::Element;
  using Model = LensCalibration::Model;

  explicit LensEntries(Element root) : root_(std::move(root)) {}

  LensCalibration calibration() const {
    const Element* camera = find({"cameramatrix", "intrinsicmatrix", "k", "mtx"});
    const Element* distortion = find(
        {"distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distortion", "d", "dist"});
    if (!camera || !distortion)
      throw InputError("{}: no '{}'; this is not one camera's calibration from OpenCV or ROS", root_.origin,
                       camera ? "distortion_coefficients" : "camera_matrix");
    const std::optional<Matrix3> intrinsics = cameraMatrix(camera);
    if (!intrinsics)
      refuse(*camera, "it is all zeros, so the camera has not been calibrated");
    const std::vector<float> coefficients = numbers(*distortion, {0, 4, 5, 8, 12, 14});
    LensCalibration lens{
        .size = size(*intrinsics),
        .camera = *intrinsics,
        .model = statedModel(),
        .rectification = rectification(),
        .projection = cameraMatrix(find({"projectionmatrix", "projection", "p"})).value_or(*intrinsics)};
    std::ranges::copy(coefficients, lens.distortion.begin());
    if (lens.model == Model::Unstated) {
      lens.modelIsGuessed = coefficients.size() == 4;
      lens.model = lens.modelIsGuessed ? likelyModel(coefficients, distortion == find({"d", "distortion"}))
                                       : Model::Rational;
    }
    return lens;
  }

private:
  [[noreturn]] static void refuse(const Element& entry, std::string_view why) {
    throw InputError("{}: {}: {}", entry.origin, entry.key, why);
  }

  /// By the first of `names` that is there. Letter case, underscores and spaces do not count.
  const Element* find(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      const Element* found = nullptr;
      for (const Element& entry : root_.children) {
        std::string key = lowercase(entry.key);
        std::erase_if(key, [](char c) { return c == '_' || c == ' '; });
        if (key == name && std::exchange(found, &entry))
          refuse(entry, "it is given twice; keep one camera's part of the file");
      }
      if (found)
        return found;
    }
    return nullptr;
  }

  static void collectWords(const Element& element, std::vector<std::string>& words) {
    if (element.kind == Element::Kind::Scalar)
      words.push_back(element.text);
    for (const Element& child : element.children)
      collectWords(child, words);
  }

  static std::string word(const Element& entry) {
    std::vector<std::string> words;
    collectWords(entry, words);
    std::string text = lowercase(join(words, " "));
    std::erase(text, '"');
    return text;
  }

  /// A matrix with its `data`, a list, or a list of rows.
  static std::vector<float> numbers(const Element& entry, const std::vector<size_t>& counts) {
    std::vector<std::string> words;
    collectWords(entry.find("data") ? *entry.find("data") : entry, words);
    if (!words.empty() && words.front().starts_with("$base64$"))
      refuse(entry, "it is in Base64; write the file without FileStorage::BASE64");
    if (std::ranges::count(counts, words.size()) == 0)
      refuse(entry, fmt::format("it has {} numbers, and needs {}", words.size(), fmt::join(counts, " or ")));
    std::vector<float> values;
    for (const std::string& text : words) {
      const double value = config::withOrigin(entry.origin, [&] { return parseNumber(text); });
      if (std::abs(value) > 1e9)
        refuse(entry, fmt::format("{} is too large for a lens", value));
      values.push_back(static_cast<float>(value));
    }
    return values;
  }

  /// The first three columns. ROS fills a matrix that it does not know with zeros.
  static std::optional<Matrix3> matrix(const Element* entry, const std::vector<size_t>& counts) {
    const std::vector<float> values = entry ? numbers(*entry, counts) : std::vector<float>{};
    if (std::ranges::count(values, 0.0f) == std::ssize(values))
      return std::nullopt;
    Matrix3 result;
    for (size_t row = 0; row < 3; ++row)
      std::copy_n(&values[row * values.size() / 3], 3, result.rows[row].begin());
    return result;
  }

  static std::optional<Matrix3> cameraMatrix(const Element* entry) {
    const std::optional<Matrix3> m = matrix(entry, {9, 12});
    if (m && (m->rows[0][0] < 1 || m->rows[1][1] < 1 || m->rows[1][0] != 0 || m->rows[2] != Vector3{0, 0, 1}))
      refuse(*entry, "its rows must be [fx, 0, cx], [0, fy, cy] and [0, 0, 1], in pixels");
    return m;
  }

  Matrix3 rectification() const {
    // Without a projection, R is more likely the camera's pose.
    const Element* entry = find({"p"}) ? find({"r"}) : find({"rectificationmatrix", "rectification"});
    const Matrix3 turn = matrix(entry, {9}).value_or(Matrix3{});
    for (size_t i = 0; i < 9; ++i) {
      if (std::abs(dot(turn.rows[i / 3], turn.rows[i % 3]) - (i % 4 == 0 ? 1 : 0)) > 0.02f)
        refuse(*entry, "it is not a rotation");
    }
    return turn;
  }

  Size size(const Matrix3& camera) const {
    const Element* both = find({"cameraresolution", "imagesize", "resolution", "dim"});
    const Element* width = find({"imagewidth", "width"});
    const Element* height = find({"imageheight", "height"});
    if (!width != !height)
      refuse(width ? *width : *height, "it needs both a width and a height");
    if (!width && !both)
      return {};
    const std::vector<float> sides =
        width ? std::vector{numbers(*width, {1})[0], numbers(*height, {1})[0]} : numbers(*both, {2});
    if (std::ranges::min(sides) < 1 || std::ranges::max(sides) > 65535)
      refuse(width ? *width : *both, fmt::format("{}x{} is not a picture's size", sides[0], sides[1]));
    const auto hasCentreOf = [&](float across, float down) {
      return std::hypot(camera.rows[0][2] / across - 0.5f, camera.rows[1][2] / down - 0.5f) < 0.1f;
    };
    // NumPy's shape has the height first.
    if (!width && !hasCentreOf(sides[0], sides[1]) && hasCentreOf(sides[1], sides[0]))
      refuse(*both, fmt::format("the camera matrix is for {}x{}; put the width first", sides[1], sides[0]));
    return {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  }

  Model statedModel() const {
    for (const std::string_view key : {"distortionmodel", "cameramodel", "model"}) {
      const Element* entry = find({key});
      const std::string name = entry ? word(*entry) : "";
      if (name == "equidistant" || name == "fisheye")
        return Model::Fisheye;
      if (name == "plumb_bob" || name == "rational_polynomial" || name == "rational" || name == "radtan" ||
          name == "pinhole")
        return Model::Rational;
      // The other two may name the product.
      if (!name.empty() && key == "distortionmodel")
        refuse(*entry, fmt::format("'{}' is not one of plumb_bob, rational_polynomial, equidistant", name));
    }
    if (const Element* flag = find({"fisheyemodel", "fisheye"}))
      return config::withOrigin(flag->origin, [&] { return parseBool(word(*flag)); }) ? Model::Fisheye
                                                                                      : Model::Rational;
    return Model::Unstated;
  }

  /// OpenCV takes four coefficients for either model. Plumb bob's last two are tangential, and so are small,
  /// while a fisheye's series falls off slowly. cv::fisheye calls them D, and ROS's ost.txt has four for no
  /// other model.
  static Model likelyModel(const std::vector<float>& k, bool hasFisheyesName) {
    const float first = std::max(std::abs(k[0]), std::abs(k[1]));
    const float last = std::max(std::abs(k[2]), std::abs(k[3]));
    if (first > 0.1f && last < 0.01f)
      return Model::Rational;
    return last > 0.02f || (hasFisheyesName && last > 0) ? Model::Fisheye : Model::Unstated;
  }

  Element root_;
};

}  // namespace

LensCalibration parseLens(std::string_view bytes, const std::string& name) {
  if (bytes.size() > kLargestLensFile)
    throw InputError("{}: too large; the limit is {} MiB", name, kLargestLensFile >> 20);
  if (bytes.starts_with("\x1f\x8b"))
    throw InputError("{} is compressed; unpack it, and from ROS's archive take ost.yaml", name);
  if (bytes.starts_with("PK\3\4"))
    throw InputError("{} is an archive, such as NumPy's; write the calibration with cv2.FileStorage", name);
  return LensEntries(parseLensDocument(bytes, name)).calibration();
}

std::string toString(const LensCalibration& lens) {
  const std::string size =
      lens.size.empty() ? ""
                        : fmt::format(R"("width": {}, "height": {}, )", lens.size.width, lens.size.height);
  return fmt::format(R"({{{}"model": "{}", "K": {}, "D": {}, "R": {}, "P": {}}})", size,
                     lens.model == LensCalibration::Model::Fisheye ? "fisheye" : "rational", lens.camera.rows,
                     lens.distortion, lens.rectification.rows, lens.projection.rows);
}

LensFile readLens(const std::string& setting, const std::string& origin, const std::string& configuration) {
  if (setting.starts_with('{'))
    return {"", parseLens(setting, "the calibration")};
  namespace fs = std::filesystem;
  std::error_code ignored;
  const std::array<fs::path, 3> places{fs::path(origin).parent_path() / setting, setting,
                                       fs::path(configuration).parent_path() / setting};
  const auto place =
      std::ranges::find_if(places, [&](const fs::path& path) { return fs::is_regular_file(path, ignored); });
  const std::string found = place == places.end() ? setting : place->string();
  // A pipe would keep a running camera's control socket waiting.
  if (found == "-" || (fs::exists(found, ignored) && !fs::is_regular_file(found, ignored)))
    throw InputError("{} is not a file", found);
  return {found, parseLens(InputFile(found).peek(kLargestLensFile + 1), found)};
}

}  // namespace ispd
