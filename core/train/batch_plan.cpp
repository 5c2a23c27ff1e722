#include "train/batch_plan.hpp"

namespace tenon::core::train {
namespace {

class Splitter {
 public:
  Splitter(const BatchLimits& limits, const StepMaker& make) : limits_(&limits), make_(&make) {}

  Result<BatchPlan> run(Work work) {
    const int64_t samples = limits_->samples;
    const Work in_parts = work == Work::step ? Work::accumulate : work;
    if (!limits_->obstacle.empty()) {
      TRY_ASSIGN(BatchPlan plan, split(in_parts, limits_->saved_size));
      if (!fits(plan)) return refuse();
      plan.reason =
          formatted("the batch runs {} at a time, since {}", plan.part_size, limits_->obstacle);
      return plan;
    }
    TRY_ASSIGN(BatchPlan whole, split(work, samples));
    whole.reason = "the batch runs whole";
    if (fits(whole)) return whole;
    whole = {};

    // Sizes are counted in what the model was saved for. `low` fits, and `high` does not.
    const int64_t unit = samples % limits_->saved_size == 0 ? limits_->saved_size : samples;
    const int64_t units = samples / unit;
    if (units == 1) return refuse();
    TRY_ASSIGN(BatchPlan best, split(in_parts, unit));
    if (!fits(best)) return refuse();
    for (int64_t low = 1, high = units; high - low > 1;) {
      const int64_t middle = (low + high) / 2;
      const int64_t parts = (units + middle - 1) / middle;
      const int64_t even_size = (units + parts - 1) / parts * unit;
      if (even_size != best.part_size) {
        TRY_ASSIGN(BatchPlan tried, split(in_parts, even_size));
        if (fits(tried)) best = std::move(tried);
      }
      (even_size == best.part_size ? low : high) = middle;
    }
    best.reason =
        formatted("the batch runs {} at a time, to meet the memory budget", best.part_size);
    return best;
  }

 private:
  Result<BatchPlan> split(Work work, int64_t size) const {
    BatchPlan plan{work, size};
    TRY_ASSIGN(plan.part, (*make_)(work, size));
    if (const int64_t rest = limits_->samples % size; rest != 0) {
      TRY_ASSIGN(plan.short_part, (*make_)(work, rest));
    }
    return plan;
  }

  bool fits(const BatchPlan& plan) {
    uint64_t bytes =
        std::max(plan.part->arena_bytes(), plan.short_part ? plan.short_part->arena_bytes() : 0);
    if (plan.work == Work::accumulate || limits_->has_accumulators)
      bytes += limits_->accumulator_bytes;
    least_ = std::min(least_, bytes);
    return limits_->memory_budget == 0 || bytes <= limits_->memory_budget;
  }

  Failure refuse() const {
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
  return Splitter(limits, make).run(work);
}

}  // namespace tenon::core::train
