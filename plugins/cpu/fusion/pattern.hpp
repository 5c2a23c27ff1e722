// The groups of nodes that this backend runs as one kernel, each around a "head" node.
#pragma once

#include <tenon/cpp/kernel.hpp>
#include <tenon/cpp/strides.hpp>

#include "base/activation.hpp"
#include "base/stored_numbers.hpp"

namespace tenon::cpu {

/// Which fusions a kernel supports. Pattern shows the order in which they apply.
struct Fusions {
  bool pad = false;
  bool scores = false;  ///< Attention. If it matches, only Transposes are fused in addition.
  bool transposes = false;
  bool operand_scalars = false;
  bool rescale = false;
  bool added_bias = false;
  bool channel_steps = false;
  bool residual = false;
  bool clip_gradient = false;
  bool activation = false;
  bool prelu = false;
  /// A broadcasting Add is not worth fusing, but must still match if it has already been fused.
  bool broadcast_residual = false;
};

/// One of the head's first two inputs, with the Transposes and scalar factors fused into it.
struct Operand {
  struct Scalar {
    Value value;
    bool divides = false;
  };

  /// The source as the head sees it, after the Transposes. It needs a static shape.
  StridedView view() const;

  Value source;
  std::vector<Node> transposes;  ///< In the order in which they apply.
  std::vector<Scalar> scalars;
};

/// The subgraph that computes the left operand of attention's second MatMul:
/// MatMul -> [Mul or Div by scalars] -> [Add of a mask] -> Softmax -> [Where(IsNaN(x), 0, x)]
struct AttentionScores {
  Node matmul;
  std::array<Operand, 2> operands;
  std::vector<Operand::Scalar> scalars;
  Value mask;
  bool zeroes_nan = false;
};

/// The dequantisation after MatMulInteger: Cast to float, Mul by `factor`, Add of `shift`. Each of
/// the two is optional, and is a scalar or per channel.
struct Rescale {
  Value factor;
  Value shift;
};

/// [Pad with zeros, or transposes and scalars] -> head -> [rescale, or Add of a bias and channel
/// steps] -> [Add of a residual] -> [activation, or ClipGradient]
///
/// A chain of layers (conv/layer_chain.hpp) also has a Transpose, a gate or a Concat before this,
/// and followers and a Transpose after it.
struct Pattern {
  explicit Pattern(Node alone);
  /// Returns the longest pattern around `head` that uses only nodes for which `is_available` holds.
  /// It runs again for each set of shapes, and must find the same pattern.
  static Pattern match(Node head, Fusions fusions, const std::function<bool(Node)>& is_available);

  Value input() const { return operands[0].source; }
  const Pattern& last() const { return followers.empty() ? *this : followers.back(); }
  bool is_chain() const {
    return gate || !joined.empty() || !operands[0].transposes.empty() || !followers.empty() ||
           output_transpose;
  }
  /// This pattern and its followers.
  std::vector<const Pattern*> layers() const;
  /// The bias, if it is not a constant.
  Value dynamic_bias() const;
  /// Whether the kernel needs this constant at run time, even after prepacking its weights.
  bool reads_at_run(Value constant) const;

  Node head;
  Node pad;
  std::optional<AttentionScores> scores;
  std::array<Operand, 2> operands;
  Rescale rescale;
  Value added_bias;
  std::vector<ChannelStep> channel_steps;
  Value residual;
  /// The forward output that a fused ClipGradient reads. `activation` then only holds the bounds.
  Value mask;
  Activation activation;
  Value slopes;  ///< Of a PRelu, which is then the activation.
  Value output;
  Value gate;                 ///< A factor of the input for each image and channel.
  std::vector<Value> joined;  ///< The parts of the input, if that is a Concat of their channels.
  std::vector<Pattern> followers;
  Node output_transpose;
  std::vector<Node> nodes;  ///< Those of the followers too.
};

/// What Operator::extend needs, to grow a pattern beyond its own operator's fusions.
struct PatternSearch {
  std::function<bool(Node)> is_available;
  /// The pattern around another head, without extensions. Empty if the backend declines the head.
  std::function<std::optional<Pattern>(Node head)> match;
  /// Whether the nodes are a group already, and so must match whether or not that seems worthwhile.
  bool is_claimed = false;
};

/// The constant weights of a Conv, Gemm or MatMul, if it has any. They may be 16-bit floats behind
/// a Cast, which is then part of its pattern.
Value constant_weights(Node layer);

/// Whether a float32 Conv, Gemm or MatMul has non-constant weights or bias.
bool has_dynamic_weights(Node matmul);

/// Like `is_float32`, but the weights and the bias may be quantised constants.
bool is_float_gemm(Node node);

/// The head's bias and the channel steps, folded per channel into result = sum * scale + shift.
struct ChannelMap {
  /// `bias` may be absent.
  ChannelMap(const Pattern& pattern, size_t channels, Value bias, float sum_scale = 1,
             float bias_scale = 1);

  std::vector<float> scale;
  std::vector<float> shift;
  /// The constants and the cache key that identify the packed weights in KernelArgs::share_packed.
  std::vector<Value> sources;
  std::string key;
};

}  // namespace tenon::cpu
