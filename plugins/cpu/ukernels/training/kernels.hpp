// The vectorised inner loops of a training step, other than products. They keep the rules of
// kernels.hpp. `dy` is the gradient of a forward result, and `dx` that of its input.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// The activations whose slope is worked out from their output, and then those that need the input.
enum class ActivationGradient { clip, sigmoid, tanh, gelu, gelu_tanh, hard_swish, swish, count };
/// dx = dy * slope(saved). `alpha` and `beta` are as in UnaryKernel. `dx` may be an operand.
using ActivationGradientKernel = void (*)(const float* saved, const float* dy, float* dx,
                                          size_t size, float alpha, float beta);

/// One input row of a pool's gradient, channels last.
struct PoolGradientRow {
  WindowAxis y;
  WindowAxis x;
  size_t channels;
  bool counts_padding;   ///< Averages only.
  const float* dy;       ///< Of the whole image, as `winners`.
  const void* argmaxes;  ///< Maxima only.
  int64_t row;
  float* dx;
};

/// A winner is the tap of a window that holds a channel's first maximum, or its first NaN. Those of
/// a pixel are padded to whole vectors.
struct MaxPoolKernels {
  size_t argmax_size;
  /// Writes the winners of one output row. The job's `out` may be null.
  void (*find_argmax)(const WindowRow& job, void* argmaxes);
  void (*gradient)(const PoolGradientRow&);
};

/// One row of a layer normalisation. Its shares of the parameters' gradients are added to the sums.
struct LayerNormGradientRow {
  const float* x;
  const float* scale;
  const float* dy;
  size_t size;
  float epsilon;
  float* dx;  ///< May be `dy`.
  float* scale_sums;
  float* bias_sums;
};

/// One row of logits. The targets are probabilities, or else null, and all of it is at `label`.
struct CrossEntropyRow {
  const float* logits;
  float largest_logit;
  const float* targets;
  size_t label;
  size_t classes;
  float weight;
  float* gradient;  ///< Of weight * loss. May be null, or `logits`.
};

/// A tensor that an optimiser changes. `out` may be `in`.
struct Updated {
  const float* in = nullptr;
  float* out = nullptr;
};

struct OptimizerBlock {
  Updated weights;
  const float* gradient;
  std::array<Updated, 2> state;  ///< Null where the optimiser has none.
  size_t size;
};

/// On g = gradient * scale + weights * decay.
struct SgdParams {
  float scale;
  float decay;
  float rate;
  float momentum;
  bool is_nesterov;
};

/// On the same g: weights * shrink - rate * m / (sqrt(v) * spread + epsilon).
struct AdamParams {
  float scale;
  float decay;
  float shrink;
  float rate;
  float v_correction;
  float beta1;
  float beta2;
  float epsilon;
};

struct TrainingKernels {
  size_t lanes;
  Table<ActivationGradient, ActivationGradientKernel> activation_gradient;
  MaxPoolKernels small_max_pool;  ///< For windows of up to 256 taps.
  MaxPoolKernels large_max_pool;
  void (*average_pool_gradient)(const PoolGradientRow&);
  /// `dx` may be an operand.
  void (*softmax_gradient)(const float* y, const float* dy, float* dx, size_t size);
  void (*layer_norm_gradient)(const LayerNormGradientRow&);
  /// Gives the row's loss, without the weight.
  double (*cross_entropy)(const CrossEntropyRow&);
  /// Finite if all the numbers are.
  double (*sum_of_squares)(const float* in, size_t size);
  void (*sgd)(const OptimizerBlock&, const SgdParams&);
  void (*adam)(const OptimizerBlock&, const AdamParams&);
};

}  // namespace tenon::cpu
