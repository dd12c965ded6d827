#pragma once

#include <string>
#include <vector>

#include "daemon/config/section.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// The least work that makes a frame viewable, with the black level of `chain`.
Chain plainDevelopment(const FrameFormat& input, const std::vector<config::Section>& chain);

/// The latest frame twice, side by side: with the least work that makes it viewable, and after the chain.
class BeforeAfter {
public:
  /// Adds two outputs, which must stay the plan's last.
  static void extendPlan(Plan& plan, const FrameFormat& input, const std::vector<config::Section>& stages);

  void keep(const Result& result);
  void blank() { pixels_.assign(pixels_.size(), 0); }
  void write(const std::string& path) const;

private:
  FrameFormat format_;
  std::vector<uint8_t> pixels_;
};

}  // namespace ispd
