#pragma once

#include <linux/media.h>

#include <memory>
#include <set>

#include "isp/base/unique_fd.h"
#include "tests/v4l2/model/node.h"
#include "tests/v4l2/model/sensor.h"

namespace ispd::test::model {

/// A freshly booted board, which is also its media device. While it exists, its devices are all that the
/// program finds.
class Board : public FakeDevice {
public:
  struct Link {
    Pad source;
    Pad sink;
    uint32_t flags = 0;

    bool isEnabled() const { return flags & MEDIA_LNK_FL_ENABLED; }
    bool operator==(const Link&) const = default;
  };

  explicit Board(const std::string& file);
  ~Board() override;

  int control(unsigned long request, void* argument) override;

  /// Leaves the board as one of the programs under `used_by` does.
  void letUse(const std::string& program);
  /// Returns false if the sensor does not run, or its frames reach no buffer.
  bool deliverFrame();

  bool is(const char* key) const { return spec[key].as<bool>(false); }
  Sensor& sensor() const { return *sensor_; }
  Entity& entityNamed(const std::string& name) const;
  /// Null if no node streams frames.
  Node* streamingNode() const;
  /// Returns 0, or the errno with which the driver refuses.
  int validateStreamTo(Node& node) const;

  const YAML::Node spec;
  std::vector<Link> links;
  Heap heap;

private:
  void addEntities(const std::string& folder, const YAML::Node& description);
  void addLinks(const YAML::Node& description);
  Pad padNamed(const std::string& text) const;
  uint32_t idOf(const Entity* entity) const;

  const Link* enabledLinkTo(Pad sink) const;
  std::set<Pad> pipelineOf(Node& node) const;
  bool leadsToSensor(Node& node) const;
  bool waitsFor(Node& node) const;

  int readTopology(media_v2_topology& topology);
  int setLink(media_link_desc& request);

  std::vector<std::unique_ptr<Entity>> entities_;
  std::vector<Node*> nodes_;
  Sensor* sensor_ = nullptr;
  std::vector<UniqueFd> heldOpen_;
};

}  // namespace ispd::test::model
