// Shows a run's progress: a bar on a terminal, and a line for each epoch.
#pragma once

#include "train/history.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {

/// Such as "loss 0.4312, accuracy 84.25%".
std::string tally_text(const Tally& tally);

class Display {
 public:
  /// If `is_json`, nothing is printed on standard output.
  Display(uint64_t epochs, bool is_json);
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  /// Reports a step of `samples` samples. Redraws are rate-limited, so call it after every step.
  void stepped(const History& history, size_t samples);
  void evaluating(size_t done, size_t count);
  void epoch_ended(const EpochResult& result);

 private:
  bool is_due();
  std::string epoch_text(uint64_t number) const;

  uint64_t epochs_;
  bool is_json_;
  bool is_terminal_;
  Stopwatch clock_;
  double next_ms_ = 0;
  double epoch_start_ms_ = 0;
  uint64_t trained_ = 0;  ///< Samples trained since `clock_` started.
};

}  // namespace tenon::cli
