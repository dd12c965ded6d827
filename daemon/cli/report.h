#pragma once

#include <string>

#include "daemon/service/timing_report.h"

namespace ispd::cli {

std::string toText(const TimingReport& report);
std::string toJson(const TimingReport& report);

}  // namespace ispd::cli
