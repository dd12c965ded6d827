#pragma once

#include <span>
#include <string>
#include <vector>

#include "isp/pipeline/buffer_pool.h"

/// How the stages of one plan find their predecessors, and the frames that those kept, in another.
namespace ispd {

/// A stage and the planes that its passes touch, under names that do not depend on the rest of the plan.
struct StageRecord {
  struct Use {
    std::string name;
    int buffer = -1;
    int age = 0;
  };

  StageRecord(std::string label, Stage& planned, std::span<const Pass> passes);

  std::string name;
  Stage* stage;
  std::vector<Use> uses;
};

struct Heir {
  Stage* stage;
  const Stage* predecessor;
};

/// Moves what `to`'s stages read of the frames before `next` out of `from`'s buffers, which are on the same
/// device. Returns the stages that have a predecessor and got all that they read.
std::vector<Heir> inherit(const std::vector<StageRecord>& from, BufferPool& fromBuffers,
                          const std::vector<StageRecord>& to, BufferPool& toBuffers, int64_t next);

}  // namespace ispd
