// Fusion: which neighbours of a node run inside its kernel.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include "driver/arguments.hpp"

namespace tenon::opencl {

/// Which addend a kernel takes.
enum class Addends { none, same_shape, broadcast };

/// What a kernel can take on.
struct Fusions {
  bool pad = false;
  bool channel_steps = false;
  Addends addends = Addends::none;
  bool activation = false;
};

/// Multiplies by, or adds, a constant for each channel.
struct ChannelStep {
  Value constant;
  bool multiplies = false;
};

/// [Pad with zeros] -> head -> [channel steps] -> [Add] -> [activation] -> [reshapes]
struct Pattern {
  /// The longest pattern round `head` whose other nodes are all available.
  static Pattern match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available);

  Value input() const { return (pad ? pad : head).input(0); }

  Node head;
  Node pad{};
  std::vector<ChannelStep> channel_steps{};
  Value addend{};
  Activation activation{};
  Value result{};  ///< Before the reshapes.
  Value output{};  ///< The same elements, after them.
  std::vector<Node> nodes{};
};

bool is_float32(Value value);
/// Whether the value is a constant with one number, or one for each of `channels` on its last axis.
bool is_channel_constant(Value value, int64_t channels);
/// Nothing if the node is another operator, or its parameters are not constant.
std::optional<Activation> activation_of(Node node);

}  // namespace tenon::opencl
