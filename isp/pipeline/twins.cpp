#include "isp/pipeline/twins.h"

#include <algorithm>

#include "isp/pipeline/pass_order.h"

namespace ispd {
namespace {

bool haveOneShape(const std::vector<NamedPlane>& first, const std::vector<NamedPlane>& second) {
  return std::ranges::equal(first, second, [](const NamedPlane& a, const NamedPlane& b) {
    return a.name == b.name && a.plane.layout == b.plane.layout && a.plane.at == b.plane.at;
  });
}

/// Only kernels of points qualify, since no pixel functions are fused into those.
bool areTwins(const Pass& a, const Pass& b) {
  return a.work.points && a.work == b.work && a.kernel == b.kernel && a.defines == b.defines &&
         a.params == b.params && a.stages == b.stages && a.lag == b.lag &&
         haveOneShape(a.inputs(), b.inputs()) && haveOneShape(a.outputs(), b.outputs());
}

void takeIn(Pass& pass, const Pass& twin) {
  pass.twinned = true;
  for (const NamedPlane& input : twin.inputs())
    pass.reads.push_back({Pass::kTwin + input.name, input.plane});
  for (const NamedPlane& output : twin.outputs())
    pass.writes.push_back({Pass::kTwin + output.name, output.plane});
}

}  // namespace

void pairTwins(Graph& graph) {
  std::vector<Pass>& passes = graph.passes;
  for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
    const auto twin = std::find_if(pass + 1, passes.end(), [&](const Pass& later) {
      return areTwins(*pass, later) &&
             std::ranges::all_of(passesBefore(passes, &later - passes.data()),
                                 [&](int awaited) { return awaited < pass - passes.begin(); });
    });
    if (twin != passes.end()) {
      takeIn(*pass, *twin);
      passes.erase(twin);
    }
  }
}

}  // namespace ispd
