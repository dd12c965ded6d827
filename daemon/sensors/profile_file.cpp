#include "daemon/sensors/profile_file.h"

#include <fmt/format.h>

#include "daemon/config/section.h"
#include "daemon/files/output_file.h"
#include "daemon/files/versions.h"
#include "daemon/sensors/fields.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

using namespace fields;

constexpr int kVersion = 1;
constexpr Range kDelays{0, 16};
constexpr int kMostNodes = 65;
constexpr std::array<const char*, 3> kColors{"red", "green", "blue"};
/// In the order of GainLaw::Kind, after Unknown.
constexpr std::array<const char*, 5> kGainLaws{"linear", "reciprocal", "decibels", "coarse_fine", "table"};
constexpr Range kGainCodes{0, 1e9};

void allowKeys(const Element& map, const std::vector<std::string>& keys) {
  if (map.kind != Element::Kind::Map)
    throw InputError("{}: expected 'key: value' entries, out of {}", map.origin, join(keys));
  for (const Element& entry : map.children) {
    if (std::find(keys.begin(), keys.end(), entry.key) == keys.end())
      throw InputError("{}: unknown key '{}'; {}", entry.origin, entry.key, suggest(entry.key, keys));
  }
}

Size readSize(const Element& element) {
  return config::withOrigin(element.origin, [&] {
    std::vector<std::string> sides(element.children.size());
    std::ranges::transform(element.children, sides.begin(), &Element::text);
    const Size size = parseSize(element.kind == Element::Kind::List ? join(sides) : element.text);
    validateSize(size);
    return size;
  });
}

void readModel(const Element& element, ProfileFile& profile) {
  if (element.kind != Element::Kind::Scalar)
    throw InputError("{}: model: expected a name, such as imx219", element.origin);
  profile.model = element.text;
}

void readBlack(const Element& element, ProfileFile& profile) {
  const std::vector<float> levels = numbers(element, kLevels);
  if (levels.size() != 1 && levels.size() != 4)
    throw InputError("{}: black: expected 1 or 4 numbers, not {}; decimals take a point, not a comma",
                     element.origin, levels.size());
  const auto at = [&](size_t index) { return levels[index % levels.size()]; };
  profile.black = {at(0), at(1), at(2), at(3)};
}

void readWhite(const Element& element, ProfileFile& profile) {
  profile.white = number(element, {1, kLevels.max});
  if (profile.black && *profile.white <= std::ranges::max(*profile.black))
    throw InputError("{}: white must be above black; both are on a 16-bit scale", element.origin);
}

void readDecompanding(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"bits", "knees"});
  const Element* bits = given(map, "bits");
  profile.compandedBits = bits ? wholeNumber(*bits, {8, 16}) : 0;
  profile.decompanding = knees(required(map, "knees"), bits ? profile.compandedBits : 16);
}

std::vector<GainLaw::Point> readGainPoints(const Element& list) {
  constexpr size_t kMostPoints = 1024;
  if (items(list).size() < 2 || list.children.size() > kMostPoints)
    throw InputError("{}: points: expected 2 to {} of [code, gain]", list.origin, kMostPoints);
  std::vector<GainLaw::Point> points;
  for (const Element& item : list.children) {
    if (item.kind != Element::Kind::List || item.children.size() != 2)
      throw InputError("{}: expected a point as [code, gain]", item.origin);
    const GainLaw::Point point{static_cast<double>(wholeNumber(item.children[0], kGainCodes)),
                               number(item.children[1], {1, 1024})};
    if (!points.empty() && (point.code <= points.back().code || point.gain <= points.back().gain))
      throw InputError("{}: each point needs a higher code and a higher gain than the one before",
                       item.origin);
    points.push_back(point);
  }
  return points;
}

void readGain(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"law", "scale", "offset", "points", "highest_code"});
  const Element& law = required(map, "law");
  const auto* found = std::ranges::find(kGainLaws, lowercase(law.text));
  if (found == kGainLaws.end())
    throw InputError("{}: unknown gain law '{}'; {}", law.origin, law.text,
                     suggest(law.text, {kGainLaws.begin(), kGainLaws.end()}));
  GainLaw& result = profile.controls.gainLaw;
  result.kind = static_cast<GainLaw::Kind>(found - kGainLaws.begin() + 1);
  const bool isTable = result.kind == GainLaw::Kind::Table;
  for (const auto& [key, isUsed] : {std::pair{"scale", !isTable}, std::pair{"points", isTable},
                                    std::pair{"offset", result.kind == GainLaw::Kind::Linear}}) {
    if (const Element* entry = given(map, key); entry && !isUsed)
      throw InputError("{}: the gain law '{}' has no use for '{}'", entry->origin, *found, key);
  }
  if (isTable)
    result.points = readGainPoints(required(map, "points"));
  else
    result.scale = number(required(map, "scale"), {0.001, 1e6});
  if (const Element* offset = given(map, "offset"))
    result.offset = number(*offset, {-1e6, 1e6});
  if (const Element* highest = given(map, "highest_code"))
    profile.controls.highestGainCode = wholeNumber(*highest, kGainCodes);
}

void readDelays(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"exposure", "gain"});
  if (const Element* delay = given(map, "exposure"))
    profile.controls.exposureDelay = wholeNumber(*delay, kDelays);
  if (const Element* delay = given(map, "gain"))
    profile.controls.gainDelay = wholeNumber(*delay, kDelays);
}

void readNoise(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"shot", "read"});
  profile.noise = {number(required(map, "shot"), {0, 1}), number(required(map, "read"), {0, 1})};
}

void readLux(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"lux", "exposure_ms", "gain", "level"});
  profile.luxReference = {
      number(required(map, "lux"), {0.01, 1e6}), number(required(map, "exposure_ms"), {0.001, 10000}),
      number(required(map, "gain"), {0.1, 1024}), number(required(map, "level"), {1, kLevels.max}) / 65536};
}

void readCtCurve(const Element& list, ProfileFile& profile) {
  profile.ctCurve = byTemperature(list, "kelvin", [](const Element& item) {
    allowKeys(item, {"kelvin", "red", "blue"});
    return WhitePoint{number(required(item, "red"), kRatios), number(required(item, "blue"), kRatios)};
  });
}

void readMatrices(const Element& list, ProfileFile& profile) {
  profile.colorMatrices = byTemperature(list, "kelvin", [](const Element& item) {
    allowKeys(item, {"kelvin", "matrix"});
    return matrix(required(item, "matrix"));
  });
}

void readShading(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"size", "nodes", "tables"});
  if (const Element* size = given(map, "size"))
    profile.shadingSize = readSize(*size);
  const Size nodes = readSize(required(map, "nodes"));
  if (std::min(nodes.width, nodes.height) < 2 || std::max(nodes.width, nodes.height) > kMostNodes)
    throw InputError("{}: nodes: {} is outside the valid range, 2 to {} a side",
                     required(map, "nodes").origin, toString(nodes), kMostNodes);
  profile.shading = byTemperature(required(map, "tables"), "kelvin", [&](const Element& item) {
    allowKeys(item, {"kelvin", "red", "green", "blue"});
    ShadingTable table{nodes, std::vector<Vector3>(nodes.area())};
    for (size_t color = 0; color < kColors.size(); ++color) {
      const std::vector<float> gains = numbers(required(item, kColors[color]), kRatios, table.gains.size());
      for (size_t node = 0; node < gains.size(); ++node)
        table.gains[node][color] = gains[node];
    }
    return table;
  });
}

void readHotPixels(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"size", "at"});
  const Size size = profile.hotPixelsSize = readSize(required(map, "size"));
  for (const Element& item : items(required(map, "at"))) {
    if (item.kind != Element::Kind::List || item.children.size() != 2)
      throw InputError("{}: expected a pixel as [column, row]", item.origin);
    profile.hotPixels.push_back({wholeNumber(item.children[0], {0, size.width - 1.0}),
                                 wholeNumber(item.children[1], {0, size.height - 1.0})});
  }
}

void readColumnOffsets(const Element& map, ProfileFile& profile) {
  allowKeys(map, {"gain", "levels"});
  if (const Element* gain = given(map, "gain"))
    profile.columnOffsets.gain = number(*gain, {0.001, 1e6});
  profile.columnOffsets.levels = numbers(required(map, "levels"), {-kLevels.max, kLevels.max});
}

void readMachine(const Element& element, ProfileFile& profile) {
  if (element.kind != Element::Kind::Scalar)
    throw InputError("{}: machine: expected one word, as 'ispd calibrate dark' wrote it", element.origin);
  profile.machine = element.text;
}

struct Part {
  const char* key;
  void (*read)(const Element&, ProfileFile&);
};

constexpr std::array<Part, 14> kParts{{{"model", readModel},
                                       {"black", readBlack},
                                       {"white", readWhite},
                                       {"decompand", readDecompanding},
                                       {"gain", readGain},
                                       {"delays", readDelays},
                                       {"noise", readNoise},
                                       {"lux_reference", readLux},
                                       {"greys", readCtCurve},
                                       {"matrices", readMatrices},
                                       {"shading", readShading},
                                       {"machine", readMachine},
                                       {"hot_pixels", readHotPixels},
                                       {"column_offsets", readColumnOffsets}}};

std::string decompandingText(const ProfileFile& profile) {
  const int bits = profile.compandedBits;
  std::string text = "decompand:\n" + (bits ? fmt::format("  bits: {}\n", bits) : "") + "  knees:\n";
  for (const auto& [code, light] : profile.decompanding.knees)
    text += fmt::format("    - [{}, {}]\n", bits ? code / (1 << (16 - bits)) : code, light);
  return text;
}

std::string gainText(const ControlFacts& controls) {
  constexpr size_t kPerLine = 6;
  const GainLaw& law = controls.gainLaw;
  std::string text = fmt::format("gain: {{law: {}", kGainLaws.at(static_cast<size_t>(law.kind) - 1));
  if (law.points.empty())
    text += fmt::format(", scale: {:.6g}", law.scale);
  if (law.offset != 0)
    text += fmt::format(", offset: {:.6g}", law.offset);
  if (controls.highestGainCode)
    text += fmt::format(", highest_code: {}", *controls.highestGainCode);
  if (!law.points.empty()) {
    text += ", points: [";
    for (size_t i = 0; i < law.points.size(); ++i)
      text += fmt::format("{}[{:.0f}, {:.6g}],", i % kPerLine ? " " : "\n  ", law.points[i].code,
                          law.points[i].gain);
    text.back() = ']';
  }
  return text + "}\n";
}

std::string controlsText(const ControlFacts& controls) {
  std::string text = controls.gainLaw.kind == GainLaw::Kind::Unknown ? "" : gainText(controls);
  std::vector<std::string> delays;
  if (controls.exposureDelay)
    delays.push_back(fmt::format("exposure: {}", *controls.exposureDelay));
  if (controls.gainDelay)
    delays.push_back(fmt::format("gain: {}", *controls.gainDelay));
  return delays.empty() ? text : text + fmt::format("delays: {{{}}}\n", join(delays));
}

std::string colorText(const ProfileFile& profile) {
  std::string text = profile.ctCurve.empty() ? "" : "greys:\n";
  for (const auto& [kelvin, grey] : profile.ctCurve.entries)
    text += fmt::format("  - {{kelvin: {:.0f}, red: {:.4f}, blue: {:.4f}}}\n", kelvin, grey.red, grey.blue);
  text += profile.colorMatrices.empty() ? "" : "matrices:\n";
  for (const auto& [kelvin, matrix] : profile.colorMatrices.entries) {
    text += fmt::format("  - kelvin: {:.0f}\n    matrix:\n", kelvin);
    for (const Vector3& row : matrix.rows)
      text += fmt::format("      - [{:7.4f}]\n", fmt::join(row, ", "));
  }
  return text;
}

std::string shadingText(const ProfileFile& profile) {
  const Size nodes = profile.shading.entries.front().value.nodes;
  std::string text = "shading:\n";
  if (!profile.shadingSize.empty())
    text += fmt::format("  size: {}\n", toString(profile.shadingSize));
  text += fmt::format("  nodes: {}\n  tables:\n", toString(nodes));
  for (const auto& [kelvin, table] : profile.shading.entries) {
    text += fmt::format("    - kelvin: {:.0f}\n", kelvin);
    for (size_t color = 0; color < kColors.size(); ++color) {
      text += fmt::format("      {}:\n", kColors[color]);
      for (int y = 0; y < nodes.height; ++y) {
        std::vector<float> row(nodes.width);
        for (int x = 0; x < nodes.width; ++x)
          row[x] = table.gains.at(y * nodes.width + x)[color];
        text += fmt::format("        - [{:.3f}]\n", fmt::join(row, ", "));
      }
    }
  }
  return text;
}

std::string hotPixelsText(const ProfileFile& profile) {
  constexpr size_t kPerLine = 7;
  std::string text = fmt::format("hot_pixels:\n  size: {}\n  at: [", toString(profile.hotPixelsSize));
  for (size_t i = 0; i < profile.hotPixels.size(); ++i)
    text += fmt::format("{}[{}],", i % kPerLine ? " " : "\n    ", fmt::join(profile.hotPixels[i], ", "));
  text.back() = ']';
  return text + "\n";
}

std::string columnOffsetsText(const ColumnOffsets& offsets) {
  constexpr size_t kPerLine = 12;
  std::string text = "column_offsets:\n";
  if (offsets.gain)
    text += fmt::format("  gain: {:.6g}\n", *offsets.gain);
  text += "  levels: [";
  for (size_t i = 0; i < offsets.levels.size(); ++i)
    text += fmt::format("{}{:.4g},", i % kPerLine ? " " : "\n    ", offsets.levels[i]);
  text.back() = ']';
  return text + "\n";
}

std::string toText(const ProfileFile& profile, std::string_view heading) {
  std::string text = fmt::format("# {}\nversion: {}\n", heading, kVersion);
  if (!profile.model.empty())
    text += fmt::format("model: {}\n", config::quote(profile.model));
  if (profile.black)
    text += fmt::format("black: [{:.6g}]\n", fmt::join(*profile.black, ", "));
  if (profile.white)
    text += fmt::format("white: {:.6g}\n", *profile.white);
  if (profile.decompanding)
    text += decompandingText(profile);
  text += controlsText(profile.controls);
  if (profile.noise)
    text += fmt::format("noise: {{shot: {:.3e}, read: {:.3e}}}\n", profile.noise->shot, profile.noise->read);
  if (const std::optional<LuxReference>& lux = profile.luxReference)
    text += fmt::format("lux_reference: {{lux: {:.6g}, exposure_ms: {:.6g}, gain: {:.6g}, level: {:.6g}}}\n",
                        lux->lux, lux->exposureMs, lux->gain, lux->level * 65536);
  text += colorText(profile);
  if (!profile.shading.empty())
    text += shadingText(profile);
  if (!profile.machine.empty())
    text += fmt::format("machine: {}\n", config::quote(profile.machine));
  if (!profile.hotPixels.empty())
    text += hotPixelsText(profile);
  if (!profile.columnOffsets.levels.empty())
    text += columnOffsetsText(profile.columnOffsets);
  return text;
}

}  // namespace

ProfileFile parseProfile(const Element& document) {
  // First, because another version may have other keys.
  const Element* version = document.find("version");
  if (!version)
    throw InputError("{}: 'version' is missing; a sensor profile starts with 'version: {}'", document.origin,
                     kVersion);
  if (number(*version, {0, 1e6}) != kVersion)
    throw InputError("{}: version {} is not supported; this ispd reads profiles of version {}",
                     version->origin, version->text, kVersion);

  std::vector<std::string> keys{"version"};
  for (const Part& part : kParts)
    keys.emplace_back(part.key);
  allowKeys(document, keys);
  ProfileFile profile;
  for (const Part& part : kParts) {
    // "{}" and "[]" are empty too.
    const Element* entry = document.find(part.key);
    if (entry && (entry->kind == Element::Kind::Scalar || !entry->children.empty()))
      part.read(*entry, profile);
  }
  return profile;
}

ProfileFile readProfile(const std::string& path) {
  const Element document = config::readDocument(path);
  if (document.find("algorithms"))
    throw InputError("{} is a libcamera tuning file, not a profile of ispd's own; only --sensor takes it",
                     path);
  return parseProfile(document);
}

std::string profileText(const ProfileFile& profile, std::string_view heading) {
  std::string text = toText(profile, heading);
  config::withOrigin("the new profile would not be valid",
                     [&] { parseProfile(config::parseDocument(text, "profile")); });
  return text;
}

void writeProfile(const std::string& path, const ProfileFile& profile) {
  const std::string text = profileText(profile);
  OutputFile file(path);
  file.write(text);
  file.sync();
  copyToNextVersion(path);
  file.commit();
}

}  // namespace ispd
