#include "isp/compute/graph_layout.h"

#include <algorithm>
#include <set>

namespace ispd::compute {
namespace {

/// So few work-groups leave much of a large GPU idle.
constexpr int kFewGroups = 100;

/// Leaves out each edge that others imply, because the driver spends time on those too.
std::vector<GraphEdge> directEdges(std::span<const Launch> launches) {
  std::vector<GraphEdge> edges;
  std::vector<std::set<int>> ancestors(launches.size());
  for (int to = 0; to < std::ssize(launches); ++to) {
    const std::span<const int> after = launches[to].after;
    std::for_each(after.rbegin(), after.rend(), [&](int from) {
      if (ancestors[to].insert(from).second)
        edges.push_back({from, to});
      ancestors[to].insert(ancestors[from].begin(), ancestors[from].end());
    });
  }
  return edges;
}

}  // namespace

std::vector<GraphEdge> graphLayout(std::span<const Launch> launches) {
  std::vector<GraphEdge> edges = directEdges(launches);
  std::set<int> awaited;
  for (const GraphEdge& edge : edges)
    awaited.insert(edge.from);

  // A launch with no edges, such as the statistics, would compete with the first passes. It costs nothing
  // beside the small levels of a pyramid, and little where the graph forks anyway.
  auto lull =
      std::ranges::find_if(awaited, [&](int index) { return launches[index].groups.area() < kFewGroups; });
  if (lull == awaited.end())
    lull = std::ranges::find_if(
        awaited, [&](int index) { return std::ranges::count(edges, index, &GraphEdge::from) > 1; });
  if (lull == awaited.end())
    return edges;
  for (int index = 0; index < std::ssize(launches); ++index) {
    if (launches[index].after.empty() && !awaited.contains(index))
      edges.push_back({*lull, index});
  }
  return edges;
}

}  // namespace ispd::compute
