#pragma once

namespace ispd::compute {

/// PoCL takes its settings from the environment, so call this before the first OpenCL call.
void setUpPocl();

}  // namespace ispd::compute
