#include "tests/v4l2/model/board.h"

#include <sys/sysmacros.h>

#include <algorithm>

#include "isp/base/text.h"
#include "tests/v4l2/model/fake_udev.h"

namespace ispd::test::model {
namespace {

constexpr unsigned kVideoMajor = 81;

/// "a{0..2}" stands for a0, a1 and a2.
std::vector<std::string> expand(const std::string& text) {
  const size_t open = text.find('{');
  if (open == std::string::npos)
    return {text};
  const size_t close = text.find('}', open);
  const int last = std::stoi(text.substr(text.find("..", open) + 2));
  std::vector<std::string> all;
  for (int number = std::stoi(text.substr(open + 1)); number <= last; ++number) {
    for (const std::string& rest : expand(text.substr(close + 1)))
      all.push_back(fmt::format("{}{}{}", text.substr(0, open), number, rest));
  }
  return all;
}

Subdevice* asSubdevice(Entity* entity) {
  return dynamic_cast<Subdevice*>(entity);
}

template <typename Item>
void offer(const std::vector<Item>& items, uint64_t address, uint32_t count) {
  if (address != 0)
    std::copy_n(items.begin(), std::min<size_t>(count, items.size()), reinterpret_cast<Item*>(address));
}

}  // namespace

Board::Board(const std::string& file) : spec(YAML::LoadFile(file)) {
  listedDevices() = {{"media", "media0", path()}};
  if (is("uncached"))
    listedDevices().push_back({"dma_heap", "linux,cma", heap.path()});
  addEntities(std::filesystem::path(file).parent_path(), spec["entities"]);
  addLinks(spec["links"]);
}

Board::~Board() {
  listedDevices().clear();
}

void Board::addEntities(const std::string& folder, const YAML::Node& description) {
  for (const auto& entry : description) {
    YAML::Node keys = YAML::Clone(entry.second);
    if (keys["sensor"]) {
      for (const auto& shared :
           YAML::LoadFile(folder + "/sensors/" + keys["sensor"].as<std::string>() + ".yaml")) {
        if (const auto key = shared.first.as<std::string>(); !keys[key])
          keys[key] = shared.second;
      }
    }
    for (const std::string& name : expand(entry.first.as<std::string>())) {
      std::string deviceName = fmt::format("v4l-subdev{}", entities_.size() - nodes_.size());
      if (keys["node"]) {
        deviceName = fmt::format("video{}", nodes_.size());
        auto node = std::make_unique<Node>(*this, name, keys);
        nodes_.push_back(node.get());
        entities_.push_back(std::move(node));
      } else if (keys["modes"]) {
        auto sensor = std::make_unique<Sensor>(*this, name, keys);
        sensor_ = sensor.get();
        entities_.push_back(std::move(sensor));
      } else {
        entities_.push_back(std::make_unique<Subdevice>(*this, name, keys));
      }
      listedDevices().push_back(
          {"video4linux", deviceName, entities_.back()->path(), makedev(kVideoMajor, entities_.size())});
    }
  }
}

void Board::addLinks(const YAML::Node& description) {
  static const std::map<std::string, uint32_t> kFlags{
      {"off", 0},
      {"on", MEDIA_LNK_FL_ENABLED},
      {"fixed", MEDIA_LNK_FL_ENABLED | MEDIA_LNK_FL_IMMUTABLE},
      {"dynamic", MEDIA_LNK_FL_DYNAMIC},
      {"dynamic on", MEDIA_LNK_FL_DYNAMIC | MEDIA_LNK_FL_ENABLED}};
  for (const auto& entry : description) {
    const auto text = entry.first.as<std::string>();
    const size_t tip = text.find("> ");
    const std::vector sources = expand(text.substr(0, tip - 2));
    const std::vector sinks = expand(text.substr(tip + 2));
    for (size_t i = 0; i < sources.size() * sinks.size(); ++i) {
      const size_t source = i / sinks.size();
      const size_t sink = i % sinks.size();
      if (text[tip - 1] == '-' && source != sink)
        continue;
      const Link link{padNamed(sources[source]), padNamed(sinks[sink]),
                      kFlags.at(entry.second.as<std::string>())};
      const auto known = std::ranges::find_if(
          links, [&](const Link& other) { return other.source == link.source && other.sink == link.sink; });
      (known == links.end() ? links.emplace_back() : *known) = link;
    }
  }
}

Entity& Board::entityNamed(const std::string& name) const {
  const auto found =
      std::ranges::find_if(entities_, [&](const auto& entity) { return entity->name == name; });
  if (found == entities_.end())
    throw Error("the board has no entity '{}'", name);
  return **found;
}

Pad Board::padNamed(const std::string& text) const {
  const size_t colon = text.rfind(':');
  return {&entityNamed(text.substr(0, colon)), uint32_t(std::stoi(text.substr(colon + 1)))};
}

void Board::letUse(const std::string& program) {
  const YAML::Node left = spec["used_by"][program];
  const auto each = [&](const char* key, const auto& apply) {
    for (const auto& entry : left[key])
      apply(entry.first.as<std::string>(), entry.second);
  };
  addLinks(left["links"]);
  each("routes", [&](const std::string& name, const YAML::Node& routes) {
    asSubdevice(&entityNamed(name))->setRoutes(routes.as<Subdevice::Routes>());
  });
  each("formats", [&](const std::string& name, const YAML::Node& format) {
    const Pad pad = padNamed(name);
    asSubdevice(pad.entity)->setFormat(pad.index, BusFormat::parse(format.as<std::string>()));
  });
  each("crops", [&](const std::string& name, const YAML::Node& size) {
    const Pad pad = padNamed(name);
    asSubdevice(pad.entity)->setCrop(pad.index, parseSize(size.as<std::string>()));
  });
  each("controls", [&](const std::string& name, const YAML::Node& values) {
    for (const auto& [id, value] : values.as<std::map<uint32_t, int64_t>>())
      entityNamed(name).setControl(id, value);
  });
  each("memory_modes", [&](const std::string& name, const YAML::Node& mode) {
    dynamic_cast<Node&>(entityNamed(name)).cifLayout = mode.as<int>();
  });
  for (const auto& name : left["holds_open"])
    heldOpen_.emplace_back(open(entityNamed(name.as<std::string>()).path().c_str(), O_RDWR | O_CLOEXEC));
}

int Board::control(unsigned long request, void* argument) {
  switch (request) {
  case MEDIA_IOC_G_TOPOLOGY:
    return handle(this, &Board::readTopology, argument);
  case MEDIA_IOC_SETUP_LINK:
    return handle(this, &Board::setLink, argument);
  default:
    return ENOTTY;
  }
}

/// Its interface has the next id, and its pads those after that.
uint32_t Board::idOf(const Entity* entity) const {
  return 100 *
         (1 + (std::ranges::find(entities_, entity, &std::unique_ptr<Entity>::get) - entities_.begin()));
}

int Board::readTopology(media_v2_topology& topology) {
  std::vector<media_v2_entity> entities;
  std::vector<media_v2_interface> interfaces;
  std::vector<media_v2_pad> pads;
  std::vector<media_v2_link> edges;
  for (const auto& entity : entities_) {
    const uint32_t id = idOf(entity.get());
    media_v2_entity& listed = entities.emplace_back(media_v2_entity{id});
    entity->name.copy(listed.name, sizeof listed.name - 1);
    listed.function = asSubdevice(entity.get()) ? MEDIA_ENT_F_V4L2_SUBDEV_UNKNOWN : MEDIA_ENT_F_IO_V4L;
    if (const YAML::Node sensor = entity->spec["lens_of"]) {
      constexpr uint32_t kAncillaryLink = 2U << 28;
      listed.function = MEDIA_ENT_F_LENS;
      edges.push_back({0, idOf(&entityNamed(sensor.as<std::string>())), id,
                       kAncillaryLink | MEDIA_LNK_FL_ENABLED | MEDIA_LNK_FL_IMMUTABLE});
    }
    interfaces.push_back({.id = id + 1, .devnode = {kVideoMajor, uint32_t(entities.size())}});
    edges.push_back({0, id + 1, id, MEDIA_LNK_FL_INTERFACE_LINK | MEDIA_LNK_FL_ENABLED});
    for (uint32_t pad = 0; pad < entity->pads.size(); ++pad)
      pads.push_back(
          {id + 2 + pad, id, uint32_t(entity->isSink(pad) ? MEDIA_PAD_FL_SINK : MEDIA_PAD_FL_SOURCE), pad});
  }
  const auto padId = [&](Pad pad) { return idOf(pad.entity) + 2 + pad.index; };
  for (const Link& link : links)
    edges.push_back({0, padId(link.source), padId(link.sink), link.flags});
  offer(entities, topology.ptr_entities, topology.num_entities);
  offer(interfaces, topology.ptr_interfaces, topology.num_interfaces);
  offer(pads, topology.ptr_pads, topology.num_pads);
  offer(edges, topology.ptr_links, topology.num_links);
  topology.num_entities = topology.num_interfaces = entities.size();
  topology.num_pads = pads.size();
  topology.num_links = edges.size();
  return 0;
}

int Board::setLink(media_link_desc& request) {
  const auto isAt = [&](Pad pad, const media_pad_desc& wanted) {
    return idOf(pad.entity) == wanted.entity && pad.index == wanted.index;
  };
  const auto link = std::ranges::find_if(links, [&](const Link& each) {
    return isAt(each.source, request.source) && isAt(each.sink, request.sink);
  });
  if (link == links.end())
    return EINVAL;
  const uint32_t changeable = link->flags & MEDIA_LNK_FL_IMMUTABLE ? 0 : MEDIA_LNK_FL_ENABLED;
  if ((link->flags ^ request.flags) & ~changeable)
    return EINVAL;
  const auto sharesPad = [&](const Link& other) {
    return other != *link && other.isEnabled() && (other.source == link->source || other.sink == link->sink);
  };
  if (is("one_link_per_pad") && (request.flags & MEDIA_LNK_FL_ENABLED) &&
      std::ranges::any_of(links, sharesPad))
    return EBUSY;
  link->flags = request.flags;
  return 0;
}

}  // namespace ispd::test::model
