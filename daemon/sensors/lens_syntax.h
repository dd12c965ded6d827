#pragma once

#include "daemon/config/document.h"

/// The ways in which calibration tools write, each read into the tree that YAML gives.
namespace ispd {

/// Tells the syntax by the text. Throws InputError.
config::Element parseLensDocument(std::string_view bytes, const std::string& name);

/// An element that has no others in it becomes a list of its words.
config::Element parseOpenCvXml(std::string_view bytes, const std::string& name);

/// Adds the words of `text` to a list.
void appendWords(config::Element& list, const std::string& text);

}  // namespace ispd
