#pragma once

#include "base/activation.hpp"
#include "gemm/panels.hpp"

namespace tenon::cpu {

/// The float GEMM driver: cache blocking and threading around the microkernel. It never splits the
/// depth between tasks, so results do not depend on the number of threads.
class Gemm {
 public:
  /// Leave `panels` empty if the weights are packed on every run and passed in Operands. If `batch`
  /// is one task's part of a layer, give the layer's rows, so that its rounding does not depend on
  /// the number of tasks.
  static Result<Gemm> create(const Request& request, GemmBatch batch, Panels panels,
                             Activation activation, size_t layer_rows = 0);

  struct Operands {
    const float* a;
    const float* residual;  ///< Same layout as `out`, or null.
    float* out;
    const float* panels = nullptr;  ///< Only if `create` was given no panels.
    const float* ahead = nullptr;   ///< What to prefetch, if not what follows the panels.
  };
  void run(const RunArgs& args, const Operands& operands) const;

  size_t batch_size() const { return batch_.offsets.size(); }
  /// From within a task, computes the first `rows` rows of one GEMM of the batch.
  void run_in_task(const RunArgs& args, size_t worker, const Operands& operands, size_t entry,
                   size_t rows) const;

 private:
  /// Some rows and panels of one GEMM of the batch.
  struct Block {
    size_t entry;
    WorkRange rows;
    WorkRange units;  ///< Of `panel_unit_` panels.
  };

  Gemm(const Machine& machine, GemmBatch batch, Panels panels, Activation activation);

  void choose_blocks();
  WorkRange rows_of(size_t rows, size_t blocks, size_t index) const;
  void run_block(const RunArgs& args, size_t worker, const Operands& operands,
                 const Block& block) const;
  void multiply(GemmBlock block, const GemmOffsets& offsets, size_t column, const float* panels,
                float* widened) const;
  void multiply_quantized(GemmBlock block, size_t first_panel, float* widened) const;

  Machine machine_;
  GemmBatch batch_;
  Panels panels_;
  Activation activation_;
  size_t rows_;
  size_t panel_size_;
  size_t panel_count_;
  size_t panel_unit_ = 1;  ///< A block's panel count is a multiple of this.
  size_t block_rows_ = 0;  ///< The most that suit the caches.
  size_t most_depth_ = SIZE_MAX;
  size_t row_blocks_ = 1;
  size_t column_blocks_ = 1;
  size_t block_cycles_ = 0;
  /// One dequantised panel per worker. Not used for one or two contiguous rows, which use GEMV.
  std::optional<size_t> scratch_;
};

}  // namespace tenon::cpu
