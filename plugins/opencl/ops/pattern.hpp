// Operator fusion: finds the neighbours of a node (the "head") that can run inside its kernel.
#pragma once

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

/// A Mul or Add by a per-channel constant, as a batch normalisation decomposes into.
struct ChannelStep {
  Value constant;
  bool multiplies = false;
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

bool is_float32(Value value);
/// Whether the value is a float32 constant: a scalar, or `channels` values along its last axis.
bool is_channel_constant(Value value, int64_t channels);
/// Returns nullopt if the node is not a supported activation with constant parameters.
std::optional<Activation> activation_of(Node node);

}  // namespace tenon::opencl
