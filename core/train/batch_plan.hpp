// Decides whether a batch runs whole, or as micro-batches with gradient accumulation.
#pragma once

#include "train/step.hpp"

namespace tenon::core::train {

/// Compiles the graph that does this work on `samples` samples.
using StepMaker = std::function<Result<std::unique_ptr<Step>>(Work, int64_t samples)>;

struct BatchLimits {
  int64_t samples = 0;
  int64_t saved_size = 1;  ///< See saved_batch_size.
  /// Why the model cannot take more than `saved_size` samples at once. Empty if it can.
  std::string unsupported_reason;
  uint64_t memory_budget = 0;  ///< 0 means no limit.
  uint64_t accumulator_bytes = 0;
  bool has_accumulators = false;  ///< Once allocated, accumulators count against every plan.
};

struct BatchPlan {
  /// Uses the fewest micro-batches that meet the budget. If none does, the error gives the smallest
  /// budget that would. A split Work::step becomes Work::accumulate, and the caller must then run
  /// an update.
  [[nodiscard]] static Result<BatchPlan> create(Work work, const BatchLimits& limits,
                                                const StepMaker& make);

  Work work = Work::step;
  int64_t micro_batch_size = 0;
  std::unique_ptr<Step> full_step;
  std::unique_ptr<Step> remainder_step;  ///< For a last, smaller micro-batch. May be null.
  std::string reason;                    ///< Explains the split to the user.
};

}  // namespace tenon::core::train
