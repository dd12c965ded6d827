#include "daemon/sources/v4l2/media_graph.h"

#include <linux/media.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <set>

#include "daemon/devices/device_node.h"
#include "daemon/devices/udev.h"
#include "daemon/sources/v4l2/routing.h"
#include "isp/base/error.h"
#include "isp/base/log.h"

namespace ispd::v4l2 {
namespace {

struct Topology {
  std::vector<media_v2_entity> entities;
  std::vector<media_v2_interface> interfaces;
  std::vector<media_v2_pad> pads;
  std::vector<media_v2_link> links;
};

Topology readTopology(const DeviceNode& media) {
  const auto makeRoom = [](auto& items, uint32_t count) {
    items.resize(count);
    return reinterpret_cast<uintptr_t>(items.data());
  };
  media_v2_topology request{};
  media.control(MEDIA_IOC_G_TOPOLOGY, &request, "read the media graph");
  const uint64_t version = request.topology_version;
  Topology topology;
  request.ptr_entities = makeRoom(topology.entities, request.num_entities);
  request.ptr_interfaces = makeRoom(topology.interfaces, request.num_interfaces);
  request.ptr_pads = makeRoom(topology.pads, request.num_pads);
  request.ptr_links = makeRoom(topology.links, request.num_links);
  media.control(MEDIA_IOC_G_TOPOLOGY, &request, "read the media graph");
  if (request.topology_version != version)
    throw Error("{}: the media graph is still changing", media.path());
  return topology;
}

/// The device nodes, by their entities' ids.
std::map<uint32_t, std::string> nodesOf(const Topology& topology) {
  std::map<dev_t, std::string> paths;
  for (const UdevDevice& device : findDevices("video4linux", "*"))
    paths[device.number] = device.node;
  std::map<uint32_t, std::string> interfaces;
  for (const media_v2_interface& interface : topology.interfaces)
    interfaces[interface.id] = paths[makedev(interface.devnode.major, interface.devnode.minor)];
  std::map<uint32_t, std::string> nodes;
  for (const media_v2_link& link : topology.links) {
    if ((link.flags & MEDIA_LNK_FL_LINK_TYPE) == MEDIA_LNK_FL_INTERFACE_LINK)
      nodes[link.sink_id] = interfaces[link.source_id];
  }
  return nodes;
}

/// Every pad, by its id.
std::map<uint32_t, Pad> padsOf(const Topology& topology) {
  std::map<uint32_t, std::string> nodes = nodesOf(topology);
  std::map<uint32_t, std::string> names;
  for (const media_v2_entity& entity : topology.entities)
    names[entity.id] = entity.name;
  std::map<uint32_t, Pad> pads;
  for (const media_v2_pad& pad : topology.pads)
    pads[pad.id] = {pad.entity_id, pad.index, names[pad.entity_id], nodes[pad.entity_id]};
  return pads;
}

void setLink(const DeviceNode& media, const Link& link, bool enabled) {
  media_link_desc request{};
  request.source.entity = link.source.entity;
  request.source.index = link.source.index;
  request.sink.entity = link.sink.entity;
  request.sink.index = link.sink.index;
  // The kernel refuses a change to any other flag.
  request.flags = (enabled ? MEDIA_LNK_FL_ENABLED : 0) | (link.isDynamic ? MEDIA_LNK_FL_DYNAMIC : 0);
  media.control(MEDIA_IOC_SETUP_LINK, &request,
                fmt::format("{} the link {} -> {}", enabled ? "enable" : "disable", link.source.describe(),
                            link.sink.describe()));
}

template <typename T>
bool contains(const std::vector<T>& items, const T& item) {
  return std::ranges::find(items, item) != items.end();
}

/// Whether the link is enabled, and the route does not yet account for it.
bool isLeftOn(const Route& route, const Link& link) {
  return link.isEnabled && !contains(route.links, link) && !contains(route.rivals, link) &&
         !contains(route.branches, link);
}

std::vector<uint32_t> padIndices(const Topology& topology, uint32_t entity, uint32_t direction) {
  std::vector<uint32_t> indices;
  for (const media_v2_pad& pad : topology.pads) {
    if (pad.entity_id == entity && (pad.flags & direction))
      indices.push_back(pad.index);
  }
  return indices;
}

std::optional<std::string> lensIn(const Topology& topology, const std::string& sensorNode) {
  // Ubuntu 22.04's headers lack MEDIA_LNK_FL_ANCILLARY_LINK.
  constexpr uint32_t kAncillaryLink = 2U << 28;
  std::map<uint32_t, std::string> nodes = nodesOf(topology);
  for (const media_v2_link& link : topology.links) {
    if ((link.flags & MEDIA_LNK_FL_LINK_TYPE) != kAncillaryLink || nodes[link.source_id] != sensorNode)
      continue;
    // A flash is linked in the same way.
    const auto entity =
        std::ranges::find(topology.entities, link.sink_id, [](const auto& own) { return own.id; });
    if (entity != topology.entities.end() && entity->function == MEDIA_ENT_F_LENS &&
        !nodes[link.sink_id].empty())
      return nodes[link.sink_id];
  }
  return std::nullopt;
}

}  // namespace

std::string Pad::describe() const {
  return fmt::format("'{}':{}", entityName, index);
}

bool Route::isEnabled() const {
  return std::ranges::all_of(links, &Link::isEnabled);
}

bool Route::isContested() const {
  return std::ranges::find_first_of(links, rivals, {}, &Link::sink, &Link::sink) != links.end();
}

void Route::enable() const {
  const DeviceNode media(mediaNode);
  for (const Link& link : rivals)
    setLink(media, link, false);
  for (const Link& link : links) {
    if (!link.isEnabled)
      setLink(media, link, true);
  }
  for (size_t i = 1; i < links.size(); ++i)
    routeWithin(links[i - 1].sink, links[i].source);
}

MediaGraph::MediaGraph(std::string path) : path_(std::move(path)) {
  const Topology topology = readTopology(DeviceNode(path_));
  std::map<uint32_t, Pad> pads = padsOf(topology);
  for (const media_v2_link& link : topology.links) {
    if ((link.flags & MEDIA_LNK_FL_LINK_TYPE) == MEDIA_LNK_FL_DATA_LINK)
      links_.push_back({pads[link.source_id], pads[link.sink_id], (link.flags & MEDIA_LNK_FL_ENABLED) != 0,
                        (link.flags & MEDIA_LNK_FL_IMMUTABLE) != 0,
                        (link.flags & MEDIA_LNK_FL_DYNAMIC) != 0});
  }
  for (const media_v2_entity& entity : topology.entities) {
    bool hasInput = false;
    bool hasNode = false;
    for (const media_v2_pad& pad : topology.pads) {
      hasInput |= pad.entity_id == entity.id && (pad.flags & MEDIA_PAD_FL_SINK);
      hasNode |= pad.entity_id == entity.id && !pads[pad.id].node.empty();
    }
    // Any sub-device that frames start from serves as a sensor, an HDMI receiver too. The parts of a USB
    // camera have no sub-devices.
    if (entity.function == MEDIA_ENT_F_IO_V4L)
      videoNodes_.push_back(entity.id);
    else if (hasNode && !hasInput)
      sensors_.push_back(entity.id);
  }
  for (const Link& link : links_) {
    const Pad& sink = link.sink;
    if (contains(videoNodes_, link.source.entity) || outputs_.contains({sink.entity, sink.index}))
      continue;
    outputs_[{sink.entity, sink.index}] =
        outputsFedBy(sink, padIndices(topology, sink.entity, MEDIA_PAD_FL_SOURCE),
                     padIndices(topology, sink.entity, MEDIA_PAD_FL_SINK).size() > 1);
  }
}

bool MediaGraph::feeds(const Link& in, const Link& out) const {
  const auto known = outputs_.find({in.sink.entity, in.sink.index});
  return in.sink.entity == out.source.entity &&
         (known == outputs_.end() || contains(known->second, out.source.index));
}

std::vector<Route> MediaGraph::routes() const {
  std::vector<Route> routes;
  for (uint32_t sensor : sensors_)
    std::ranges::move(routesFrom(sensor), std::back_inserter(routes));
  return routes;
}

std::vector<Route> MediaGraph::routesFrom(uint32_t sensor) const {
  // Of two equal ways, the one that someone has enabled wins, and then one that no other camera has.
  const auto endsAtFreePad = [&](const Link& link) {
    return std::ranges::none_of(links_, [&](const Link& in) { return in.isEnabled && in.sink == link.sink; });
  };
  std::vector<Link> links = links_;
  std::stable_partition(links.begin(), links.end(), endsAtFreePad);
  std::stable_partition(links.begin(), links.end(), std::mem_fn(&Link::isEnabled));

  std::vector<Route> routes;
  std::set<uint32_t> reached{sensor};
  for (std::deque<std::vector<Link>> ways(1); !ways.empty(); ways.pop_front()) {
    const Link last = ways.front().empty() ? Link{.sink = {sensor}} : ways.front().back();
    for (const Link& link : links) {
      if (!feeds(last, link) || !reached.insert(link.sink.entity).second)
        continue;
      std::vector<Link> longer = ways.front();
      longer.push_back(link);
      if (contains(videoNodes_, link.sink.entity))
        routes.push_back(routeAlong(std::move(longer)));
      else
        ways.push_back(std::move(longer));
    }
  }
  return routes;
}

Route MediaGraph::routeAlong(std::vector<Link> links) const {
  Route route{path_, std::move(links)};
  addCompetingInputs(route);
  addOtherOutputs(route);
  addLinksOfIdleBlocks(route);
  return route;
}

void MediaGraph::addCompetingInputs(Route& route) const {
  for (const Link& other : links_) {
    // A link to another pad competes too, as on a multiplexer, unless it brings ISP parameters from a node.
    const auto competes = [&](const Link& own) {
      return own.sink == other.sink ||
             (own.sink.entity == other.sink.entity && !contains(videoNodes_, other.source.entity));
    };
    if (isLeftOn(route, other) && !other.isImmutable && std::ranges::any_of(route.links, competes))
      route.rivals.push_back(other);
  }
}

void MediaGraph::addOtherOutputs(Route& route) const {
  // Each entity that the stream reaches, as the link that it arrives by. The sensor has none.
  std::vector<Link> arrivals{{.sink = route.sensor()}};
  arrivals.insert(arrivals.end(), route.links.begin(), route.links.end());
  for (size_t i = 0; i < arrivals.size(); ++i) {
    for (const Link& other : links_) {
      if (other.source.entity != arrivals[i].sink.entity || !isLeftOn(route, other))
        continue;
      if (!other.isImmutable) {
        route.rivals.push_back(other);
      } else if (contains(videoNodes_, other.sink.entity)) {
        if (i == 0 && other.source != route.sensor())
          route.sideChannel = other;
      } else if (feeds(arrivals[i], other)) {
        route.branches.push_back(other);
        arrivals.push_back(other);
      }
    }
  }
}

/// Raspberry Pi 5 starts the sensor only when every linked node streams, even those of a front end that is
/// itself cut off.
void MediaGraph::addLinksOfIdleBlocks(Route& route) const {
  const auto isIdle = [&](uint32_t entity) {
    return !contains(videoNodes_, entity) && std::ranges::none_of(links_, [&](const Link& in) {
      return in.sink.entity == entity && !contains(videoNodes_, in.source.entity) &&
             (contains(route.links, in) || (in.isEnabled && !contains(route.rivals, in)));
    });
  };
  for (const Link& turning : links_) {
    const uint32_t block = turning.sink.entity;
    const auto startsThere = [&](const Link& own) { return own.source.entity == turning.source.entity; };
    if (std::ranges::none_of(route.links, startsThere) || !isIdle(block))
      continue;
    for (const Link& other : links_) {
      if ((other.source.entity == block || other.sink.entity == block) && isLeftOn(route, other) &&
          !other.isImmutable)
        route.rivals.push_back(other);
    }
  }
}

bool MediaGraph::lacksSensor() const {
  const auto leavesIdleReceiver = [&](const Link& link) {
    return !link.source.node.empty() && !contains(videoNodes_, link.source.entity) &&
           std::ranges::none_of(links_, [&](const Link& in) { return in.sink.entity == link.source.entity; });
  };
  return sensors_.empty() && std::ranges::any_of(links_, leavesIdleReceiver);
}

bool MediaGraph::isBehindProcessor(const std::string& videoNode) const {
  const auto readsMemory = [&](uint32_t entity) {
    return std::ranges::any_of(links_, [&](const Link& link) {
      return link.sink.entity == entity && contains(videoNodes_, link.source.entity);
    });
  };
  return std::ranges::any_of(links_, [&](const Link& link) {
    return link.sink.node == videoNode && (!link.source.node.empty() || readsMemory(link.source.entity));
  });
}

std::optional<std::string> findLensOf(const std::string& sensorNode) {
  for (const UdevDevice& media : findDevices("media", "media*")) {
    try {
      if (std::optional<std::string> lens = lensIn(readTopology(DeviceNode(media.node)), sensorNode))
        return lens;
    } catch (const Error& error) {
      log::debug("looking for a lens: {}", error.what());
    }
  }
  return std::nullopt;
}

}  // namespace ispd::v4l2
