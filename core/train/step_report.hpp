#pragma once

#include "train/batch_plan.hpp"

namespace tenon::core::train {

/// Memory that a trainer holds outside its arenas.
struct PersistentBytes {
  uint64_t parameters = 0;
  uint64_t optimizer = 0;
  uint64_t accumulators = 0;
};

/// See tenon_trainer_explain.
std::string explain_step(const CompileContext& context, const BatchPlan& plan, int64_t samples,
                         const PersistentBytes& persistent);

}  // namespace tenon::core::train
