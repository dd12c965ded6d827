#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string_view>

#include "isp/base/error.h"

namespace ispd::test {

/// Whether `action` throws an `Expected` whose message holds every one of `words`.
template <typename Expected = InputError, typename Action>
testing::AssertionResult failsWith(Action action, std::initializer_list<std::string_view> words) {
  try {
    action();
  } catch (const Expected& error) {
    for (std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos)
        return testing::AssertionFailure() << "no '" << word << "' in: " << error.what();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ispd::test
