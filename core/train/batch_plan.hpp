// How a batch is run: whole, or in parts whose gradients are added up.
#pragma once

#include "train/step.hpp"

namespace tenon::core::train {

/// Compiles the graph for that work on that many of a batch's samples.
using StepMaker = std::function<Result<std::unique_ptr<Step>>(Work, int64_t samples)>;

struct BatchLimits {
  int64_t samples = 0;
  int64_t saved_size = 1;  ///< See saved_batch_size.
  /// Why the model takes no more samples at once than it was saved for. Empty if it does.
  std::string unsupported_reason;
  uint64_t memory_budget = 0;  ///< 0 for none.
  uint64_t accumulator_bytes = 0;
  bool has_accumulators = false;  ///< If so they count, whether this plan uses them or not.
};

struct BatchPlan {
  /// Takes the fewest parts that meet the budget, or refuses and names the least that would do.
  /// A split Work::step becomes Work::accumulate, which the caller follows with an update.
  [[nodiscard]] static Result<BatchPlan> create(Work work, const BatchLimits& limits,
                                                const StepMaker& make);

  Work work = Work::step;
  int64_t micro_batch_size = 0;
  std::unique_ptr<Step> full_step;
  std::unique_ptr<Step> remainder_step;  ///< For the samples that are left over. May be null.
  std::string reason;                    ///< A sentence for the user.
};

}  // namespace tenon::core::train
