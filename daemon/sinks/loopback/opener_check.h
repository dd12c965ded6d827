#pragma once

#include <optional>

#include "daemon/sinks/loopback/loopback_node.h"

namespace ispd {

/// Two ways to learn whether another program has a loopback node open. Each gives nothing if it cannot tell.
class OpenerCheck {
public:
  /// The device must outlive this.
  explicit OpenerCheck(const LoopbackNode& device);
  ~OpenerCheck();
  OpenerCheck(const OpenerCheck&) = delete;
  OpenerCheck& operator=(const OpenerCheck&) = delete;

  /// Every open file holds the module once. That disturbs nobody, but does not say which node is open.
  std::optional<bool> byModuleUse() const;
  /// The driver limits how often a node is open at once: if we can take every place, nobody else has one.
  /// A program that opens the node in that instant is refused, so this is the last resort.
  std::optional<bool> byTakingEveryPlace() const;

private:
  const LoopbackNode& device_;
};

}  // namespace ispd
