#include "train/batch_plan.hpp"

namespace tenon::core::train {
namespace {

class BatchSplitter {
 public:
  BatchSplitter(const BatchLimits& limits, const StepMaker& make)
      : limits_(&limits), make_(&make) {}

  Result<BatchPlan> run(Work work) {
    const int64_t samples = limits_->samples;
    const Work split_work = work == Work::step ? Work::accumulate : work;
    if (!limits_->unsupported_reason.empty()) {
      TRY_ASSIGN(BatchPlan plan, split(split_work, limits_->saved_size));
      if (!fits(plan)) return over_budget();
      plan.reason = formatted("the batch runs {} at a time, since {}", plan.micro_batch_size,
                              limits_->unsupported_reason);
      return plan;
    }
    TRY_ASSIGN(BatchPlan whole, split(work, samples));
    whole.reason = "the batch runs whole";
    if (fits(whole)) return whole;
    whole = {};

    // Binary search for the micro-batch size, in units of the saved batch size. `low` fits the
    // budget and `high` does not.
    const int64_t unit = samples % limits_->saved_size == 0 ? limits_->saved_size : samples;
    const int64_t units = samples / unit;
    if (units == 1) return over_budget();
    TRY_ASSIGN(BatchPlan best, split(split_work, unit));
    if (!fits(best)) return over_budget();
    for (int64_t low = 1, high = units; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      const int64_t parts = (units + middle - 1) / middle;
      const int64_t even_size = (units + parts - 1) / parts * unit;
      if (even_size != best.micro_batch_size) {
        TRY_ASSIGN(BatchPlan tried, split(split_work, even_size));
        if (fits(tried)) best = std::move(tried);
      }
      (even_size == best.micro_batch_size ? low : high) = middle;
    }
    best.reason =
        formatted("the batch runs {} at a time, to meet the memory budget", best.micro_batch_size);
    return best;
  }

 private:
  Result<BatchPlan> split(Work work, int64_t size) const {
    BatchPlan plan{work, size};
    TRY_ASSIGN(plan.full_step, (*make_)(work, size));
    if (const int64_t rest = limits_->samples % size; rest != 0) {
      TRY_ASSIGN(plan.remainder_step, (*make_)(work, rest));
    }
    return plan;
  }

  bool fits(const BatchPlan& plan) {
    uint64_t bytes = std::max(plan.full_step->arena_bytes(),
                              plan.remainder_step ? plan.remainder_step->arena_bytes() : 0);
    if (plan.work == Work::accumulate || limits_->has_accumulators)
      bytes += limits_->accumulator_bytes;
    least_ = std::min(least_, bytes);
    return limits_->memory_budget == 0 || bytes <= limits_->memory_budget;
  }

  Failure over_budget() const {
    return invalid(
        "the memory budget of {} bytes cannot be met: a batch of {} needs at least {} "
        "bytes. Training fewer layers needs less",
        limits_->memory_budget, limits_->samples, least_);
  }

  const BatchLimits* limits_;
  const StepMaker* make_;
  uint64_t least_ = UINT64_MAX;
};

}  // namespace

Result<BatchPlan> BatchPlan::create(Work work, const BatchLimits& limits, const StepMaker& make) {
  return BatchSplitter(limits, make).run(work);
}

}  // namespace tenon::core::train
