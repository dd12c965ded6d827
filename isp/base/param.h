#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "isp/base/geometry.h"
#include "isp/base/polygon.h"

namespace ispd {

struct Range {
  double min = 0;
  double max = 0;
  bool oddOnly = false;
};

/// An enum's names, in the order of its values.
using Choices = std::vector<std::string>;

/// The one declaration of a setting, bound to the variable that holds it. Parsing, error messages and the
/// reference pages all come from here. The default is the variable's initial value.
class Param {
public:
  enum class Type { Number, Integer, Boolean, Choice, Numbers, Size, Rate, Text, PolygonList };
  /// What it takes for a new value to act.
  enum class Effect { Live, Rebuild };

  Param(std::string name, float* value, Range range, std::string help);
  Param(std::string name, int* value, Range range, std::string help);
  Param(std::string name, bool* value, std::string help);
  Param(std::string name, std::string* value, std::string help);
  Param(std::string name, Polygons* value, std::string help);

  // These also take "auto", which leaves the variable empty.
  Param(std::string name, std::optional<float>* value, Range range, std::string help);
  Param(std::string name, std::optional<int>* value, Range range, std::string help);
  Param(std::string name, std::optional<bool>* value, std::string help);
  Param(std::string name, std::vector<float>* values, Range length, Range range, std::string help);
  Param(std::string name, Size* value, std::string help);
  Param(std::string name, std::optional<Fraction>* value, std::string help);

  template <typename Enum, typename = std::enable_if_t<std::is_enum_v<Enum>>>
  Param(std::string name, Enum* value, Choices choices, std::string help)
      : Param(
            std::move(name), std::move(choices), std::move(help),
            [value] { return static_cast<size_t>(*value); },
            [value](size_t index) { *value = static_cast<Enum>(index); }) {}

  /// Marks a setting that kernels or buffers are built around.
  Param rebuilds() &&;

  /// Throws InputError, saying what would be valid, and then leaves the variable as it was.
  void set(std::string_view text) const;
  /// The value, in a form that set() reads.
  std::string get() const { return get_(); }
  /// What set() accepts, in words: "0 to 4, or auto".
  std::string accepted() const;

  const std::string& name() const { return name_; }
  const std::string& help() const { return help_; }
  Type type() const { return type_; }
  Effect effect() const { return effect_; }
  /// Of a number, or of each in a list.
  const Range& range() const { return range_; }
  /// How many numbers a list holds.
  const Range& length() const { return length_; }
  const Choices& choices() const { return choices_; }
  bool takesAuto() const { return setAuto_ != nullptr; }

private:
  Param(std::string name, Type type, Range range, std::string help);
  Param(std::string name, Choices choices, std::string help, std::function<size_t()> getIndex,
        std::function<void(size_t)> setIndex);

  std::string name_;
  std::string help_;
  Type type_;
  Effect effect_ = Effect::Live;
  Range range_;
  Range length_;
  Choices choices_;
  std::function<std::string()> get_;
  std::function<void(std::string_view)> set_;
  std::function<void()> setAuto_;
};

using Params = std::vector<Param>;

/// For something that reads all of its settings once.
Params allRebuilding(Params params);

/// Throws InputError with the nearest name if there is no such parameter.
const Param& findParam(const Params& params, std::string_view name);

/// Anything with settings: a stage, a source, a sink.
class Configurable {
public:
  Configurable() = default;
  Configurable(const Configurable&) = delete;
  Configurable& operator=(const Configurable&) = delete;
  virtual ~Configurable() = default;

  /// The parameters, bound to this object.
  virtual Params params() = 0;

  void set(std::string_view name, std::string_view text) { findParam(params(), name).set(text); }
};

}  // namespace ispd
