#pragma once

#include <list>

#include "session/contexts.hpp"
#include "session/model.hpp"
#include "train/batch_plan.hpp"
#include "train/caller_batch.hpp"
#include "train/files/checkpoint.hpp"

namespace tenon::core::train {

/// Implements tenon/train.h. Owns the parameters, the optimiser state, and the compiled steps for
/// recent batch shapes. Not thread-safe.
class Trainer : NonCopyable {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Trainer>> create(std::shared_ptr<Model> model,
                                                               TrainerOptions options);
  Trainer(std::shared_ptr<Model> model, TrainerOptions options);

  const Signature& signature() const { return *signature_; }

  /// Work::accumulate zeroes the accumulators first.
  [[nodiscard]] Result<tenon_metrics> run(Work work, const tenon_batch& batch);
  [[nodiscard]] Result<> apply_gradients();
  [[nodiscard]] Result<std::string> explain(const tenon_batch& batch);

  [[nodiscard]] Result<> set_learning_rate(double rate);
  void set_observer(const tenon_observer& observer);
  [[nodiscard]] Result<std::span<std::byte>> parameter(size_t index, tenon_parameter_part part);

  [[nodiscard]] Result<> save(const std::string& path, Progress progress);
  [[nodiscard]] Result<Progress> load(const std::string& path);
  [[nodiscard]] Result<> export_model(const std::string& path) const;

 private:
  struct CachedPlan {
    Work work;
    std::vector<TensorType> types;
    BatchPlan plan;
  };

  Result<> start();
  Result<> describe_ports();
  Result<std::unique_ptr<Step>> make_step(Work work, int64_t samples) const;
  Result<const BatchPlan*> plan_for(Work work, const tenon_batch& batch, bool needs_bytes);
  Result<BatchPlan> make_plan(Work work);
  Result<> allocate_accumulators();
  Result<> execute(Step& step, int64_t first_sample = 0, int64_t count = 0);
  Result<> finish_update();
  std::span<std::byte> memory_of(Role role);
  uint64_t parameter_bytes() const;
  Checkpoint checkpoint();

  std::shared_ptr<Model> source_;
  TrainerOptions options_;
  Contexts contexts_;
  Compiler compiler_;
  TrainableModel model_;
  Graph ports_;
  std::optional<Signature> signature_;
  std::optional<uint64_t> fingerprint_;

  std::vector<AlignedBytes> state_;
  std::vector<AlignedBytes> accumulators_;  ///< Empty until they are needed.
  uint64_t step_count_ = 0;
  std::array<float, scalar::correct> scalars_{};
  int64_t correct_ = 0;

  CallerBatch batch_;
  std::list<CachedPlan> plan_cache_;  ///< Most recently used first.
  std::unique_ptr<Step> update_;
  Observer observer_;
};

}  // namespace tenon::core::train
