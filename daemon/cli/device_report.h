#pragma once

#include "daemon/sources/v4l2/cameras.h"

/// The two things that `ispd devices` says of cameras and outputs.
namespace ispd::cli {

/// Each sensor once, with its best node: formats, controls and the links between them.
void printCameras(const v4l2::Survey& survey);

/// The best camera to the best output, as YAML.
void printConfiguration(const v4l2::Survey& survey);

}  // namespace ispd::cli
