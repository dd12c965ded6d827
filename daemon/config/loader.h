#pragma once

#include <string>
#include <vector>

#include "daemon/config/config.h"
#include "daemon/config/document.h"

namespace ispd::config {

/// Lays each document over those before it: maps merge and lists replace. Throws InputError.
Config mergeLayers(const std::vector<Element>& documents);

/// Reads "cam.yaml", and then "cam.d/*.yaml" in name order.
Config load(const std::string& path);

}  // namespace ispd::config
