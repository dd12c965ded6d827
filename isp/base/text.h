#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isp/base/geometry.h"

namespace ispd {

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
/// The trimmed pieces between separators; none for blank text.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// The end of a message about an unknown name: "did you mean 'x'?", or the whole list if none is close.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

// These read what people type, and throw InputError for anything else.
double parseNumber(std::string_view text);
bool parseBool(std::string_view text);
/// "1, 2, 3", with or without brackets; nested lists are flattened.
std::vector<double> parseNumbers(std::string_view text);
/// "1920x1080" or "[1920, 1080]".
Size parseSize(std::string_view text);
/// "30", "29.97" or "30000/1001".
Fraction parseFraction(std::string_view text);

std::string toString(Size size);
std::string toString(Fraction fraction);

}  // namespace ispd
