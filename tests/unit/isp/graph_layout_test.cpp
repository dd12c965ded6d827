#include "isp/compute/graph_layout.h"

#include <gtest/gtest.h>

#include <vector>

namespace ispd::compute {
namespace {

using Layout = std::vector<GraphEdge>;

/// The launch at `small` has one work-group, and the others fill a GPU.
Layout layoutOf(const std::vector<std::vector<int>>& after, size_t small) {
  std::vector<Launch> launches(after.size());
  for (size_t i = 0; i < after.size(); ++i) {
    launches[i].groups = i == small ? Size{1, 1} : Size{30, 34};
    launches[i].after = after[i];
  }
  return graphLayout(launches);
}

TEST(GraphLayout, DropsOnlyImpliedEdges) {
  EXPECT_EQ(layoutOf({{}, {0}, {0}, {1}, {0, 2, 3}}, 0), (Layout{{0, 1}, {0, 2}, {1, 3}, {3, 4}, {2, 4}}));
}

TEST(GraphLayout, RunsALoneLaunchBesideSmallOnes) {
  EXPECT_EQ(layoutOf({{}, {}, {1}, {2}}, 2), (Layout{{1, 2}, {2, 3}, {2, 0}}));
}

TEST(GraphLayout, RunsALoneLaunchAtAForkIfNoneIsSmall) {
  EXPECT_EQ(layoutOf({{}, {}, {1}, {2}, {2}}, 0), (Layout{{1, 2}, {2, 3}, {2, 4}, {2, 0}}));
}

TEST(GraphLayout, DoesNotPutALoneLaunchLast) {
  EXPECT_EQ(layoutOf({{}, {}, {1}}, 2), (Layout{{1, 2}}));
}

}  // namespace
}  // namespace ispd::compute
