#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

/// The reply to "status", for people and for Prometheus.
namespace ispd::cli {

std::string statusText(const nlohmann::json& status);
std::string statusMetrics(const nlohmann::json& status);

}  // namespace ispd::cli
