#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ispd {

/// A GPIO line as users write it: "gpiochip0:17", "gpiochip0:GPIO17" or "/dev/gpiochip0:17".
struct GpioAddress {
  std::string chip;  ///< A path.
  std::string name;  ///< The line's name, or its offset as it was written.
  std::optional<unsigned> offset;

  /// Throws InputError.
  static GpioAddress parse(std::string_view text);
  /// Throws Error with the reason in errno, and its cure.
  [[noreturn]] void fail(std::string_view action) const;
  bool operator==(const GpioAddress&) const = default;
};

/// An output that this process holds until it is destroyed. Every error is an Error that names the line.
class GpioLine {
public:
  virtual ~GpioLine() = default;
  virtual void set(bool active) = 0;
};

/// libgpiod 1 and 2 share no calls, so each has a file that defines this.
std::unique_ptr<GpioLine> requestGpioLine(const GpioAddress& address, bool activeLow, bool active);

}  // namespace ispd
