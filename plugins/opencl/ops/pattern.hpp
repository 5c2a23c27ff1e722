// The groups of nodes that this backend runs as one kernel, each around a "head" node.
#pragma once

#include <tenon/cpp/fusion.hpp>
#include <tenon/cpp/kernel.hpp>

#include "driver/arguments.hpp"

namespace tenon::opencl {

/// What the other operand of a fused Add may be.
enum class Addends { none, same_shape, broadcast };

/// Which fusions a kernel supports.
struct Fusions {
  bool pad = false;
  bool channel_steps = false;
  Addends addends = Addends::none;
  bool activation = false;
};

/// [Pad with zeros] -> head -> [channel steps] -> [Add] -> [activation] -> [reshapes]
struct Pattern {
  /// Returns the longest pattern around `head` that uses only nodes for which `is_available` holds.
  static Pattern match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available);

  Value input() const { return (pad ? pad : head).input(0); }

  Node head;
  Node pad{};
  std::vector<ChannelStep> channel_steps{};
  Value addend{};
  Activation activation{};
  Value result{};  ///< The value before the fused reshapes.
  Value output{};  ///< The value after them, which has the same elements.
  std::vector<Node> nodes{};
};

/// Returns nullopt if the node is not a supported activation with constant parameters.
std::optional<Activation> activation_of(Node node);

}  // namespace tenon::opencl
