// The position and the metrics of a training run, as saved in a checkpoint.
#pragma once

#include <tenon/cpp/train.hpp>

#include "base/text.hpp"

namespace tenon::cli {

/// Metrics summed over samples.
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

/// The settings that must be unchanged for a resumed run to match an uninterrupted one.
struct SamplingConfig {
  uint64_t samples = 0;
  uint64_t validation_samples = 0;  ///< Samples held out by `validation_split`.
  uint64_t seed = 0;
  bool shuffle = false;
  uint64_t batch_size = 0;
  uint32_t data_checksum = 0;
};

struct History {
  SamplingConfig sampling;
  uint64_t epoch = 0;   ///< The number of completed epochs.
  uint64_t sample = 0;  ///< Samples trained so far in the current epoch.
  Tally running;        ///< The metrics of those samples.
  std::vector<EpochResult> epochs;

  Progress progress() const;
  /// Restores `progress`. Fails if it was saved mid-epoch and the current `sampling` would order
  /// the samples differently. Other changes only add a note.
  Status resume(const Progress& progress, Strings& notes);
};

}  // namespace tenon::cli
