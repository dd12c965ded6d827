#pragma once

#include <array>
#include <string>
#include <vector>

#include "daemon/service/job.h"
#include "isp/pipeline/pipeline.h"

namespace ispd {

/// The latest frame twice, side by side: with the least work that makes it viewable, and after the chain.
class BeforeAfter {
public:
  /// Adds two outputs to the job's plan.
  explicit BeforeAfter(Job& job);

  void keep(const Result& result);
  void write(const std::string& path) const;

private:
  std::array<size_t, 2> halves_{};
  FrameFormat format_;
  std::vector<uint8_t> pixels_;
};

}  // namespace ispd
