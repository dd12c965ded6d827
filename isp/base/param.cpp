#include "isp/base/param.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "isp/base/error.h"
#include "isp/base/text.h"

namespace ispd {
namespace {

constexpr const char* kAuto = "auto";

std::string describe(Range range) {
  if (range.min == range.max)
    return fmt::format("{}", range.min);
  return fmt::format("{} to {}{}", range.min, range.max, range.oddOnly ? ", odd" : "");
}

double within(Range range, double value) {
  if (value < range.min || value > range.max || (range.oddOnly && std::fmod(value, 2) == 0))
    throw InputError("{} is outside the valid range, {}", value, describe(range));
  return value;
}

float numberWithin(Range range, std::string_view text) {
  return static_cast<float>(within(range, parseNumber(text)));
}

int integerWithin(Range range, std::string_view text) {
  const double value = within(range, parseNumber(text));
  if (value != std::floor(value))
    throw InputError("{} is not a whole number; the valid range is {}", value, describe(range));
  return static_cast<int>(value);
}

}  // namespace

Param::Param(std::string name, Type type, Range range, std::string help)
    : name_(std::move(name)), help_(std::move(help)), type_(type), range_(range) {}

Param::Param(std::string name, float* value, Range range, std::string help)
    : Param(std::move(name), Type::Number, range, std::move(help)) {
  get_ = [value] { return fmt::format("{}", *value); };
  set_ = [value, range](std::string_view text) { *value = numberWithin(range, text); };
}

Param::Param(std::string name, int* value, Range range, std::string help)
    : Param(std::move(name), Type::Integer, range, std::move(help)) {
  get_ = [value] { return std::to_string(*value); };
  set_ = [value, range](std::string_view text) { *value = integerWithin(range, text); };
}

Param::Param(std::string name, bool* value, std::string help)
    : Param(std::move(name), Type::Boolean, {}, std::move(help)) {
  get_ = [value] { return *value ? "true" : "false"; };
  set_ = [value](std::string_view text) { *value = parseBool(text); };
}

Param::Param(std::string name, std::string* value, std::string help)
    : Param(std::move(name), Type::Text, {}, std::move(help)) {
  get_ = [value] { return *value; };
  // Devices, formats and the like may be "auto", but a file's name and a caption keep their letter case.
  set_ = [value, verbatim = name_ == "path" || name_ == "text"](std::string_view text) {
    *value = !verbatim && lowercase(text) == kAuto ? kAuto : text;
  };
}

Param::Param(std::string name, Polygons* value, std::string help)
    : Param(std::move(name), Type::PolygonList, {0, 1}, std::move(help)) {
  get_ = [value] { return toString(*value); };
  set_ = [value](std::string_view text) { *value = parsePolygons(text); };
}

Param::Param(std::string name, std::optional<float>* value, Range range, std::string help)
    : Param(std::move(name), Type::Number, range, std::move(help)) {
  get_ = [value] { return *value ? fmt::format("{}", **value) : kAuto; };
  set_ = [value, range](std::string_view text) { *value = numberWithin(range, text); };
  setAuto_ = [value] { value->reset(); };
}

Param::Param(std::string name, std::optional<int>* value, Range range, std::string help)
    : Param(std::move(name), Type::Integer, range, std::move(help)) {
  get_ = [value] { return *value ? std::to_string(**value) : kAuto; };
  set_ = [value, range](std::string_view text) { *value = integerWithin(range, text); };
  setAuto_ = [value] { value->reset(); };
}

Param::Param(std::string name, std::optional<bool>* value, std::string help)
    : Param(std::move(name), Type::Boolean, {}, std::move(help)) {
  get_ = [value] { return *value ? fmt::format("{}", **value) : kAuto; };
  set_ = [value](std::string_view text) { *value = parseBool(text); };
  setAuto_ = [value] { value->reset(); };
}

Param::Param(std::string name, std::vector<float>* values, Range length, Range range, std::string help)
    : Param(std::move(name), Type::Numbers, range, std::move(help)) {
  length_ = length;
  get_ = [values]() -> std::string {
    if (values->empty())
      return kAuto;
    return fmt::format(fmt::runtime(values->size() > 1 ? "[{}]" : "{}"), fmt::join(*values, ", "));
  };
  set_ = [values, length, range](std::string_view text) {
    const std::vector<double> numbers = parseNumbers(text);
    const auto count = static_cast<double>(numbers.size());
    if (count < length.min || count > length.max)
      throw InputError("needs {} numbers, not {}{}", describe(length), count,
                       count > length.max ? "; decimals take a point, not a comma" : "");
    for (double number : numbers)
      within(range, number);
    values->assign(numbers.begin(), numbers.end());
  };
  setAuto_ = [values] { values->clear(); };
}

Param::Param(std::string name, Size* value, std::string help)
    : Param(std::move(name), Type::Size, {}, std::move(help)) {
  get_ = [value] { return value->empty() ? kAuto : toString(*value); };
  set_ = [value](std::string_view text) { *value = parseSize(text); };
  setAuto_ = [value] { *value = {}; };
}

Param::Param(std::string name, std::optional<Fraction>* value, std::string help)
    : Param(std::move(name), Type::Rate, {}, std::move(help)) {
  get_ = [value] { return *value ? toString(**value) : kAuto; };
  set_ = [value](std::string_view text) { *value = parseFraction(text); };
  setAuto_ = [value] { value->reset(); };
}

Param::Param(std::string name, Choices choices, std::string help, std::function<size_t()> getIndex,
             std::function<void(size_t)> setIndex)
    : Param(std::move(name), Type::Choice, {}, std::move(help)) {
  choices_ = std::move(choices);
  get_ = [names = choices_, getIndex = std::move(getIndex)] { return names.at(getIndex()); };
  set_ = [names = choices_, setIndex = std::move(setIndex)](std::string_view text) {
    const auto found = std::find(names.begin(), names.end(), lowercase(trim(text)));
    if (found == names.end())
      throw InputError("'{}' is not one of {}", text, join(names));
    setIndex(found - names.begin());
  };
}

Param Param::rebuilds() && {
  effect_ = Effect::Rebuild;
  return std::move(*this);
}

void Param::set(std::string_view text) const {
  if (setAuto_ && lowercase(trim(text)) == kAuto)
    setAuto_();
  else
    set_(text);
}

std::string Param::accepted() const {
  const char* orAuto = setAuto_ ? ", or auto" : "";
  switch (type_) {
  case Type::Number:
  case Type::Integer:
    return describe(range_) + orAuto;
  case Type::Boolean:
    return fmt::format("true, false{}", orAuto);
  case Type::Choice:
    return join(choices_);
  case Type::Numbers:
    return fmt::format("{} numbers from {}{}", describe(length_), describe(range_), orAuto);
  case Type::Size:
    return fmt::format("WIDTHxHEIGHT{}", orAuto);
  case Type::Rate:
    return fmt::format("a number or a fraction{}", orAuto);
  case Type::PolygonList:
    return fmt::format("up to {} polygons of 3 to {} corners", kMostPolygons, kMostCorners);
  case Type::Text:
    break;
  }
  return "text";
}

Params allRebuilding(Params params) {
  for (Param& param : params)
    param = std::move(param).rebuilds();
  return params;
}

const Param& findParam(const Params& params, std::string_view name) {
  std::vector<std::string> names;
  for (const Param& param : params) {
    if (param.name() == name)
      return param;
    names.push_back(param.name());
  }
  throw InputError("unknown key '{}'; {}", name, suggest(name, names));
}

}  // namespace ispd
