#pragma once

#include "daemon/stream/remote.h"

/// Calibration of the camera that the service is streaming from. These run on a control client's thread.
namespace ispd {

class Controller;

/// Measures the subject, and adds the result to the service's own profile on the disk.
LiveCalibration calibrateStream(Controller& controller, const CalibrationRequest& request);

ModelProfile modelProfileOf(const Setup& setup);

}  // namespace ispd
