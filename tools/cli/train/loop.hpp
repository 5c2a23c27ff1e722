#pragma once

#include "train/checkpoint_manager.hpp"
#include "train/display.hpp"
#include "workload/recording.hpp"

namespace tenon::cli {

class Loop {
 public:
  /// If `recording` is not null, the first few steps are recorded in it.
  Loop(Job& job, CheckpointManager& checkpoints, History& history, Recording* recording,
       bool is_json);

  /// Trains the remaining epochs. On SIGINT or SIGTERM, it saves and returns TENON_CANCELLED.
  Status train();
  Result<Tally> evaluate(const Subset& subset);

  uint64_t step_count() const { return step_count_; }
  /// 0 if there was no step.
  double median_step_ms();

 private:
  Status train_epoch();
  Status step(Samples samples);
  Result<tenon_metrics> timed_step(const Batch& batch);
  /// The number of steps since the start of the first epoch, including those before a resume.
  uint64_t position() const;
  double learning_rate() const;
  void add(Tally& tally, const tenon_metrics& metrics, size_t samples) const;
  Status check_weights();
  Status save();

  Job* job_;
  CheckpointManager* checkpoints_;
  History* history_;
  Recording* recording_;
  Display display_;
  std::vector<uint32_t> order_;
  std::vector<double> step_ms_;
  uint64_t step_count_ = 0;
  /// A sample from the last step. Empty once `check_weights` has checked that step's update.
  std::optional<uint32_t> unchecked_sample_;
};

}  // namespace tenon::cli
