// How far a run has come and what it has found, as a checkpoint keeps it.
#pragma once

#include <tenon/cpp/train.hpp>

#include "base/text.hpp"

namespace tenon::cli {

/// Sums over samples.
struct Tally {
  uint64_t samples = 0;
  double loss = 0;
  uint64_t predictions = 0;
  uint64_t correct = 0;

  double mean_loss() const { return loss / static_cast<double>(samples); }
  std::optional<double> accuracy() const {
    if (predictions == 0) return std::nullopt;
    return static_cast<double>(correct) / static_cast<double>(predictions);
  }
};

struct EpochResult {
  uint64_t number = 0;  ///< From 1.
  Tally training;
  Tally validation;
};

/// What a resumed run must share with the first, to end as an unbroken one would.
struct SamplingConfig {
  uint64_t samples = 0;
  uint64_t validation_samples = 0;  ///< Those split off.
  uint64_t seed = 0;
  bool shuffle = false;
  uint64_t batch_size = 0;
  uint32_t data_checksum = 0;
};

struct History {
  SamplingConfig sampling;
  uint64_t epoch = 0;   ///< Those that have ended.
  uint64_t sample = 0;  ///< Those of the next that have been trained.
  Tally running;        ///< Of these.
  std::vector<EpochResult> epochs;

  Progress progress() const;
  /// Takes up `progress` on the present `course`. Fails if its place in an epoch has lost its
  /// meaning; other changes get a note.
  Status resume(const Progress& progress, Strings& notes);
};

}  // namespace tenon::cli
