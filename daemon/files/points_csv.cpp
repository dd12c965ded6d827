#include "daemon/files/points_csv.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

constexpr size_t kMostPoints = 1'000'000;

struct Columns {
  size_t x = 0;
  size_t y = 1;
};

std::string readLine(InputFile& file) {
  constexpr size_t kLongestLine = 4096;
  std::string line;
  for (std::optional<char> next = file.get(); next && *next != '\n'; next = file.get()) {
    if (*next == '\0' || line.size() == kLongestLine)
      throw InputError("this is not a line of text; save the points as CSV in UTF-8");
    if (*next != '\r' && *next != '"')
      line += *next;
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  return std::string(trim(std::string_view(line).substr(line.starts_with(kByteOrderMark) ? 3 : 0)));
}

/// Nothing if the line is not a header.
std::optional<Columns> columnsNamedBy(const std::string& line) {
  const std::vector<std::string> names = split(lowercase(line), ',');
  const auto place = [&](const char* name) -> size_t {
    return std::find(names.begin(), names.end(), name) - names.begin();
  };
  const Columns columns{place("x"), place("y")};
  if (std::max(columns.x, columns.y) < names.size())
    return columns;
  if (std::isalpha(static_cast<unsigned char>(line.front())))
    throw InputError("the header '{}' does not name the columns x and y; write 'x,y'", line);
  return std::nullopt;
}

float parseCoordinate(const std::string& text) {
  constexpr double kFarthest = 1e6;
  const double value = parseNumber(text);
  if (std::abs(value) > kFarthest)
    throw InputError("{} is too far away for a place in pixels", text);
  return static_cast<float>(value);
}

Position parsePoint(const std::string& line, Columns columns) {
  const std::vector<std::string> fields = split(line, ',');
  if (std::max(columns.x, columns.y) >= fields.size())
    throw InputError("'{}' lacks x or y; put commas between the numbers, as in 12.5,40", line);
  return {parseCoordinate(fields[columns.x]), parseCoordinate(fields[columns.y])};
}

}  // namespace

std::vector<Position> readPoints(InputFile& file) {
  std::vector<Position> points;
  std::optional<Columns> named;
  for (size_t number = 1; !file.atEnd(); ++number) {
    try {
      const std::string line = readLine(file);
      if (line.empty() || line.starts_with('#'))
        continue;
      if (points.empty() && !named) {
        named = columnsNamedBy(line);
        if (named)
          continue;
      }
      if (points.size() == kMostPoints)
        throw InputError("there are over {} points; write a .flo file for every pixel's motion", kMostPoints);
      points.push_back(parsePoint(line, named.value_or(Columns{})));
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", file.name(), number, error.what());
    }
  }
  if (points.empty())
    throw InputError("{} holds no points; list one x,y a line, or leave --points out to pick corners",
                     file.name());
  return points;
}

void writeTracks(OutputFile& file, std::span<const Track> tracks) {
  std::string text = "x,y,new_x,new_y,status,residual\n";
  for (const Track& track : tracks)
    text += fmt::format("{:.3f},{:.3f},{:.3f},{:.3f},{:d},{:.2f}\n", track.from.x, track.from.y, track.to.x,
                        track.to.y, track.found, track.residual);
  file.write(text);
}

}  // namespace ispd
