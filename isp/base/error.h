#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ispd {

/// A failure at run time. The message names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Bad usage, configuration or input: trying again cannot help.
class InputError : public Error {
public:
  using Error::Error;
};

}  // namespace ispd
