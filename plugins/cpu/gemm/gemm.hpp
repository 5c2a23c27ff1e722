// The float matrix product above the microkernel: cache blocking and threads.
#pragma once

#include "base/activation.hpp"
#include "gemm/panels.hpp"

namespace tenon::cpu {

/// Products cut into tasks. A sum is never split, so results do not depend on the number of
/// threads.
class Gemm {
 public:
  /// `panels` may be empty, if floats are packed at each run.
  static Result<Gemm> create(const Request& request, GemmBatch batch, Panels panels,
                             Activation activation);

  struct Operands {
    const float* a;
    const float* residual;  ///< Laid out as `out`, or null.
    float* out;
    const float* panels = nullptr;  ///< If they were not given earlier.
  };
  void run(const RunArgs& args, const Operands& operands) const;

 private:
  Gemm(const Machine& machine, GemmBatch batch, Panels panels, Activation activation);

  void choose_blocks();
  void run_block(size_t index, const Operands& operands, float* widened) const;
  void multiply_quantized(GemmBlock block, size_t first_panel, float* widened) const;

  Machine machine_;
  GemmBatch batch_;
  Panels panels_;
  Activation activation_;
  size_t rows_;
  size_t panel_size_;
  size_t panel_count_;
  size_t panel_unit_;  ///< Blocks take panels in multiples of this.
  size_t row_blocks_ = 1;
  size_t column_blocks_ = 1;
  size_t block_cycles_ = 0;
  /// Holds a widened panel for each worker. With very few rows, narrow panels are read as they are.
  std::optional<size_t> scratch_;
};

}  // namespace tenon::cpu
