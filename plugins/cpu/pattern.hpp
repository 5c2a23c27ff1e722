// Fusion: which neighbours of a node run inside its kernel.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include "activation.hpp"

namespace tenon::cpu {

/// What a kernel can take on.
struct Fusions {
  bool pad = false;
  bool channel_steps = false;
  bool residual = false;
  bool activation = false;
  /// Fusing an Add that broadcasts gains nothing, but one that was claimed must still be run.
  bool broadcast_residual = false;
};

/// Multiplies by, or adds, a constant for each channel.
struct ChannelStep {
  Value constant;
  bool multiplies = false;
};

/// [Pad with zeros] -> head -> [channel steps] -> [Add of a residual] -> [activation]
struct Pattern {
  /// The longest pattern round `head` whose other nodes are all available.
  static Pattern match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available);

  Value input() const { return (pad ? pad : head).input(0); }

  Node pad;
  Node head;
  std::vector<ChannelStep> channel_steps;
  Value residual;
  Activation activation;
  std::vector<Node> nodes;
};

/// Whether the value is a constant with one number, or one for each of `channels` on its last axis.
bool is_channel_constant(Value value, int64_t channels);

/// Whether the node's data and results are plain float32.
bool is_float32(Node node);

/// The head's bias and the channel steps as one map: result = product * scale + shift.
struct ChannelMap {
  /// `bias` may be absent.
  ChannelMap(const Pattern& pattern, size_t channels, Value bias, float product_scale = 1,
             float bias_scale = 1);

  std::vector<float> scale;
  std::vector<float> shift;
  /// What packed weights with this map applied depend on, for KernelArgs::share_packed.
  std::vector<Value> sources;
  std::string key;
};

}  // namespace tenon::cpu
