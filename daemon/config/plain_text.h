#pragma once

#include <string>
#include <string_view>

namespace ispd::config {

/// A text file as any editor saves it, turned into UTF-8 with no byte-order mark, no blanks at the ends of
/// lines, and "\n" after each. Throws InputError, starting with `name`, if it is not text.
std::string plainText(std::string_view bytes, const std::string& name);

}  // namespace ispd::config
