// Fusion: which neighbours of a node run inside its kernel.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include "base/activation.hpp"
#include "base/stored_numbers.hpp"

namespace tenon::cpu {

/// What a kernel can take on.
struct Fusions {
  bool pad = false;
  bool scores = false;  ///< If it finds them, it takes only the transposes besides.
  bool transposes = false;
  bool operand_scalars = false;
  bool rescale = false;
  bool added_bias = false;
  bool channel_steps = false;
  bool residual = false;
  bool mask = false;
  bool activation = false;
  /// Fusing an Add that broadcasts gains nothing, but one that was claimed must still be run.
  bool broadcast_residual = false;
};

/// Multiplies by, or adds, a constant for each channel.
struct ChannelStep {
  Value constant;
  bool multiplies = false;
};

/// One of the head's first two inputs, traced back through the nodes that are fused before it.
struct Operand {
  struct Scalar {
    Value value;
    bool divides = false;
  };

  Value source;
  std::vector<Node> transposes;  ///< In the order in which they apply.
  std::vector<Scalar> scalars;
};

/// What makes a MatMul's left operand in attention:
/// MatMul -> [scalars] -> [Add of a mask] -> Softmax -> [Where(IsNaN, 0, it)]
struct AttentionScores {
  Node matmul;
  std::array<Operand, 2> operands;
  std::vector<Operand::Scalar> scalars;
  Value mask;
  bool zeroes_nan = false;
};

/// After integer sums: a Cast to float, times `factor`, plus `shift`. Each may be absent, and has
/// one number, or one for each channel.
struct Rescale {
  Value factor;
  Value shift;
};

/// [Pad with zeros, or transposes and scalars] -> head -> [rescale, or Add of a bias and channel
/// steps] -> [Add of a residual] -> [activation, or ClipGradient]
struct Pattern {
  explicit Pattern(Node alone);
  /// The longest pattern round `head` whose other nodes are all available.
  static Pattern match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available);

  Value input() const { return operands[0].source; }
  /// The bias, if it is known only at each run.
  Value dynamic_bias() const;
  /// Whether a kernel that packs its weights still reads this constant when it runs.
  bool reads_at_run(Value constant) const;

  Node head;
  Node pad;
  std::optional<AttentionScores> scores;
  std::array<Operand, 2> operands;
  Rescale rescale;
  Value added_bias;
  std::vector<ChannelStep> channel_steps;
  Value residual;
  /// The saved output that a ClipGradient reads. With it, `activation` only holds the bounds.
  Value mask;
  Activation activation;
  Value output;
  std::vector<Node> nodes;
};

/// Whether the value has one number, or one for each of `channels` on its last axis.
bool is_scalar_or_per_channel(Value value, int64_t channels);
/// The same, for a constant.
bool is_channel_constant(Value value, int64_t channels);

/// Whether a product's weights or bias are known only at each run, and all of it is plain float32.
bool has_dynamic_weights(Node matmul);

/// Whether the node's data and results are plain float32.
bool is_float32(Node node);
/// As `is_float32`, but the weights and the bias may be quantised constants.
bool is_float_gemm(Node node);

/// The head's bias and the channel steps as one map: result = product * scale + shift.
struct ChannelMap {
  /// `bias` may be absent.
  ChannelMap(const Pattern& pattern, size_t channels, Value bias, float sum_scale = 1,
             float bias_scale = 1);

  std::vector<float> scale;
  std::vector<float> shift;
  /// What packed weights with this map applied depend on, for KernelArgs::share_packed.
  std::vector<Value> sources;
  std::string key;
};

}  // namespace tenon::cpu
