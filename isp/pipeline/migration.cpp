#include "isp/pipeline/migration.h"

#include <algorithm>
#include <map>
#include <optional>
#include <typeinfo>

#include "isp/base/error.h"
#include "isp/pipeline/stage.h"

namespace ispd {
namespace {

using Use = StageRecord::Use;

struct Handover {
  Stage* stage;
  const Stage* predecessor;
};

std::string layoutOf(const Plane& plane) {
  return fmt::format("{}x{}x{} {} {} {} {}", plane.size().width, plane.size().height, plane.layout.channels,
                     plane.layout.bits, plane.at.offset, plane.at.stride, plane.at.decodeScale);
}

const StageRecord* predecessorOf(const StageRecord& record, const std::vector<StageRecord>& records) {
  const Stage& stage = *record.stage;
  for (const StageRecord& candidate : records) {
    const Stage& other = *candidate.stage;
    if (candidate.name == record.name && typeid(other) == typeid(stage))
      return &candidate;
  }
  return nullptr;
}

/// The predecessor's buffer for the same plane. It need not have read the plane's past itself: coarse motion
/// still makes the fine levels of its pyramid.
std::optional<int> counterpart(const Use& use, const StageRecord& record, const StageRecord& predecessor) {
  std::vector<const Use*> aliases{&use};
  for (const Use& other : record.uses) {
    if (other.buffer == use.buffer)
      aliases.push_back(&other);
  }
  for (const Use* alias : aliases) {
    for (const Use& old : predecessor.uses) {
      if (old.name == alias->name)
        return old.buffer;
    }
  }
  return std::nullopt;
}

/// Moves what `to`'s stages read of the frames before `next` out of `from`'s buffers. Returns the stages that
/// have a predecessor and got all that they read.
std::vector<Handover> moveHistory(const std::vector<StageRecord>& from, BufferPool& fromBuffers,
                                  const std::vector<StageRecord>& to, BufferPool& toBuffers, int64_t next) {
  // For each buffer and age, the buffer that it went to.
  std::map<std::pair<int, int>, int> moved;
  const auto move = [&](int source, int target, int age) {
    if (!fromBuffers.holds(source, next, age))
      return false;
    const auto [entry, isNew] = moved.try_emplace({source, age}, target);
    if (isNew)
      toBuffers.exchange(target, fromBuffers, source, next - age);
    return entry->second == target;
  };

  std::vector<Handover> handovers;
  for (const StageRecord& record : to) {
    const StageRecord* predecessor = predecessorOf(record, from);
    if (!predecessor)
      continue;
    bool whole = true;
    for (const Use& use : record.uses) {
      // A shallower ring means that the pass which would read it was pruned.
      if (use.age <= 0 || toBuffers.depth(use.buffer) <= use.age)
        continue;
      const std::optional<int> source = counterpart(use, record, *predecessor);
      for (int age = 1; age <= use.age; ++age)
        whole = ((source && move(*source, use.buffer, age)) || !use.needed) && whole;
    }
    if (whole)
      handovers.push_back({record.stage, predecessor->stage});
  }
  return handovers;
}

}  // namespace

StageRecord::StageRecord(std::string label, Stage& planned, std::span<const Pass> passes)
    : name(std::move(label)), stage(&planned) {
  std::map<std::string, int> seen;
  for (const Pass& pass : passes) {
    for (const std::vector<NamedPlane>& planes : {pass.inputs(), pass.outputs()}) {
      for (const auto& [port, plane, hint] : planes) {
        const std::string role = fmt::format("{} {} {}", pass.kernel, port, layoutOf(plane));
        uses.push_back({fmt::format("{} #{}", role, seen[role]++), plane.buffer, plane.age, !hint});
      }
    }
  }
}

HistoryStarts migrate(const StageStates& from, const StageStates& to, HistoryStarts starts, int64_t frames) {
  HistoryStarts migrated;
  if (frames == 0)
    return migrated;
  for (const StageRecord& record : to.records)
    migrated[record.stage] = frames;
  for (const auto& [stage, predecessor] :
       moveHistory(from.records, from.buffers, to.records, to.buffers, frames)) {
    stage->takeOver(*predecessor);
    migrated[stage] = starts[predecessor];
  }
  return migrated;
}

}  // namespace ispd
