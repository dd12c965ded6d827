#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ispd::v4l2 {

struct Pad {
  uint32_t entity = 0;
  uint32_t index = 0;
  std::string entityName;
  std::string node;  ///< The entity's video node or sub-device; empty if it has none.

  /// "'imx219 10-0010':0", as media-ctl writes it.
  std::string describe() const;
  bool operator==(const Pad&) const = default;
};

struct Link {
  Pad source;
  Pad sink;
  bool isEnabled = false;
  bool isImmutable = false;
  bool isDynamic = false;

  bool operator==(const Link&) const = default;
};

/// The links from a sensor to a video node, in order.
struct Route {
  std::string mediaNode;
  std::vector<Link> links;
  /// The kernel checks the formats on all that is linked to a stream. These can be disabled ...
  std::vector<Link> rivals;
  /// ... and these, which end at sub-devices, cannot.
  std::vector<Link> branches;
  /// A fixed link from the sensor's second pad to a node of its own.
  std::optional<Link> sideChannel;

  const Pad& sensor() const { return links.front().source; }
  const std::string& videoNode() const { return links.back().sink.node; }
  bool isEnabled() const;
  /// Whether something else feeds one of its pads, as another camera may.
  bool isContested() const;
  /// Enables these links and the ways between them, and disables the links that compete. Throws Error.
  void enable() const;
};

/// A media controller's entities and links, as they were when it was read.
class MediaGraph {
public:
  explicit MediaGraph(std::string path);

  const std::vector<Link>& links() const { return links_; }
  /// The shortest route from each sensor to each video node that it can reach.
  std::vector<Route> routes() const;
  /// Whether it has a receiver, but no sensor at all.
  bool lacksSensor() const;
  /// Whether the node takes its frames from a block that needs a sensor, or frames in memory, behind it.
  bool isBehindProcessor(const std::string& videoNode) const;

private:
  /// Whether what arrives at a sub-device by one link can leave it by the other.
  bool feeds(const Link& in, const Link& out) const;
  std::vector<Route> routesFrom(uint32_t sensor) const;
  Route routeAlong(std::vector<Link> links) const;
  void addCompetingInputs(Route& route) const;
  void addOtherOutputs(Route& route) const;
  void addLinksOfIdleBlocks(Route& route) const;

  std::string path_;
  std::vector<Link> links_;
  /// The source pads that each sink pad feeds, by entity and pad.
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> outputs_;
  std::vector<uint32_t> sensors_;
  std::vector<uint32_t> videoNodes_;
};

/// The sub-device of the lens that a media graph links to this sensor's, as kernels have done since 5.19.
std::optional<std::string> findLensOf(const std::string& sensorNode);

}  // namespace ispd::v4l2
