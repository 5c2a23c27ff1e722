// The training microkernels other than GEMM. The rules of ukernels/kernels.hpp apply. `dy` is the
// gradient of a forward operator's output, and `dx` is the gradient of its input.
#pragma once

#include "ukernels/conv/kernels.hpp"

namespace tenon::cpu {

/// clip, sigmoid and tanh need the saved forward output. The others need the saved forward input.
enum class ActivationGradient { clip, sigmoid, tanh, gelu, gelu_tanh, hard_swish, swish, count };
/// dx = dy * derivative(saved). `alpha` and `beta` are as in UnaryKernel. May run in place.
using ActivationGradientKernel = void (*)(const float* saved, const float* dy, float* dx,
                                          size_t size, float alpha, float beta);

/// One input row of a pool's gradient, channels last.
struct PoolGradientRow {
  WindowAxis y;
  WindowAxis x;
  size_t channels;
  bool counts_padding;   ///< AveragePool's count_include_pad.
  const float* dy;       ///< Covers the whole image, like `argmaxes`.
  const void* argmaxes;  ///< MaxPool only.
  int64_t row;
  float* dx;
};

/// An argmax is the index of the tap that holds a channel's first maximum or first NaN. Each
/// pixel's argmaxes are padded to a whole number of vectors.
struct MaxPoolKernels {
  size_t argmax_size;
  /// Writes the argmaxes of one output row, and also the maxima unless `job.out` is null.
  void (*find_argmax)(const WindowRow& job, void* argmaxes);
  void (*gradient)(const PoolGradientRow&);
};

/// One row of the LayerNorm gradient. The scale and bias gradients are added to the two sums.
struct LayerNormGradientRow {
  const float* x;
  const float* scale;
  const float* dy;
  size_t size;
  float epsilon;
  float* dx;  ///< May alias `dy`.
  float* scale_sums;
  float* bias_sums;
};

/// One row of logits. `targets` holds class probabilities, or is null for one-hot at `label`.
struct CrossEntropyRow {
  const float* logits;
  float largest_logit;
  const float* targets;
  size_t label;
  size_t classes;
  float weight;
  float* gradient;  ///< The gradient of weight * loss. May be null or alias `logits`.
};

/// A tensor that an optimiser updates. `out` may alias `in`.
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

/// SGD steps along g = gradient * scale + weights * decay.
struct SgdParams {
  float scale;
  float decay;
  float rate;
  float momentum;
  bool is_nesterov;
};

/// With g as for SGD: weights = weights * shrink - rate * m / (sqrt(v) * v_correction + epsilon).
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
  /// `dx` may alias `y` or `dy`.
  void (*softmax_gradient)(const float* y, const float* dy, float* dx, size_t size);
  void (*layer_norm_gradient)(const LayerNormGradientRow&);
  /// Returns the row's loss, not multiplied by `weight`.
  double (*cross_entropy)(const CrossEntropyRow&);
  /// Never overflows: the result is finite if all inputs are.
  double (*sum_of_squares)(const float* in, size_t size);
  void (*sgd)(const OptimizerBlock&, const SgdParams&);
  void (*adam)(const OptimizerBlock&, const AdamParams&);
};

}  // namespace tenon::cpu
