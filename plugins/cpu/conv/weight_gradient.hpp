#pragma once

#include "conv/regions.hpp"
#include "gemm/dynamic_panels.hpp"

namespace tenon::cpu {

/// The gradient of a convolution's weights, as a GEMM whose depth is all the pixels of the batch.
/// If the weights are small, the pixels are split into slices that are summed in parallel
/// (split-K). The slice count depends only on the shape, so the thread count cannot change the
/// results.
class WeightGradient {
 public:
  /// `stack` is the layout of the result: one matrix per group, or a single one if depthwise.
  static Result<WeightGradient> create(const Request& request, const ConvolutionShape& shape,
                                       MatrixStack stack);

  struct Operands {
    const float* x;
    const float* dy;
    float* weights;
    float* bias;  ///< May be null.
  };
  void run(const RunArgs& args, const Operands& operands) const;

 private:
  struct Chunk;

  WeightGradient(const Machine& machine, const ConvolutionShape& shape, MatrixStack stack);

  size_t scratch_floats() const;
  void sum_slice(const Operands& operands, size_t slice, WorkRange panels, float* sums) const;
  void add_gemms(const Operands& operands, const Chunk& chunk, size_t panel, float* sums) const;
  void add_depthwise(const Operands& operands, const Chunk& chunk, WorkRange panels,
                     float* sums) const;
  void store(const Operands& operands, size_t panel, const float* sums) const;

  Machine machine_;
  PanelCopier layout_;
  std::vector<Region> regions_;
  size_t group_inputs_;
  bool is_depthwise_;
  size_t chunk_pixels_;
  std::vector<size_t> counting_;    ///< 0, 1, 2...
  std::vector<size_t> panel_rows_;  ///< `counting_` times the panel width.
  size_t bands_ = 1;
  size_t slices_ = 1;
  size_t blocks_ = 1;  ///< How many blocks the panels are split into.
  size_t cycles_ = 0;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
