#pragma once

#include "daemon/sources/source.h"
#include "isp/base/param.h"
#include "isp/image/output_format.h"

namespace ispd {

/// Where frames go. Its parameters are set first, and the rest is called in order.
class Sink : public Configurable {
public:
  /// Chooses the sink's format, and touches nothing outside the process. Throws InputError.
  virtual OutputFormat negotiate(const StreamInfo& stream, const PictureInfo& picture) = 0;

  virtual void open() = 0;
  virtual void write(const FrameView& frame) = 0;

  /// Ends a run that went well. A sink destroyed without it leaves what was there before.
  virtual void finish() = 0;
};

}  // namespace ispd
