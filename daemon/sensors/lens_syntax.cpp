#include "daemon/sensors/lens_syntax.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

/// ROS's ost.txt and .ini: a line of words, and then lines of numbers.
config::Element parseRosIni(const std::string& text, const std::string& name) {
  config::Element root{.kind = config::Element::Kind::Map, .origin = name};
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::string content(trim(line.substr(0, line.find_first_of("#;["))));
    if (content.empty())
      continue;
    if (std::isalpha(static_cast<unsigned char>(content.front())) || root.children.empty())
      root.children.push_back({config::Element::Kind::List, content, {}, fmt::format("{}:{}", name, number)});
    else
      appendWords(root.children.back(), content);
  }
  return root;
}

/// OpenCV writes comments into JSON too.
std::string withoutSlashComments(const std::string& text) {
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::string_view before = std::string_view(line).substr(0, line.find("//"));
    result.append(std::ranges::count(before, '"') % 2 == 0 ? before : line).push_back('\n');
  }
  return result;
}

}  // namespace

void appendWords(config::Element& list, const std::string& text) {
  std::istringstream words(text);
  for (std::string word; words >> word;)
    list.children.push_back({.kind = config::Element::Kind::Scalar, .text = word, .origin = list.origin});
}

config::Element parseLensDocument(std::string_view bytes, const std::string& name) {
  // All that matters is ASCII, so this does away with a byte order mark, UTF-16 and a date in Latin-1.
  std::string text(bytes.substr(std::min(bytes.find_first_not_of("\xEF\xBB\xBF\xFE\xFF"), bytes.size())));
  std::erase(text, '\0');
  std::ranges::replace_if(
      text, [](unsigned char c) { return c >= 0x80; }, '?');
  if (trim(text).starts_with('<'))
    return parseOpenCvXml(trim(text), name);
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  if (const std::string json = withoutSlashComments(text); trim(json).starts_with('{'))
    return config::parseDocument(json, name);
  if (text.find("[image]") != std::string::npos)
    return parseRosIni(text, name);
  // yaml-cpp passes over OpenCV's "%YAML:1.0" as a directive that it does not know.
  return config::parseDocument(bytes, name);
}

}  // namespace ispd
