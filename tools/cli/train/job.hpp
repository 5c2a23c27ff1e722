// A trainer and its data, as the config and the flags ask.
#pragma once

#include "data/data_set.hpp"

namespace tenon::cli {

/// Some of a data set's samples.
struct Subset {
  std::shared_ptr<DataSet> data;
  std::vector<uint32_t> samples;
};

struct Job {
  Settings settings;  ///< With the model's own defaults for training.
  Model model;
  Trainer trainer;
  Subset training;
  Subset validation;  ///< May be empty.
  Strings notes;      ///< Held back until all is checked, so that a failure is the only message.

  /// With MissingInputs::make_up, a job whose files are not found has no data.
  static Result<Job> prepare(const Settings& settings, bool verbose, MissingInputs missing);

  const TrainSettings& train() const { return *settings.train; }
  uint32_t epochs() const { return train().epochs.value_or(1); }
  /// No more than there are samples.
  size_t batch_size() const;
  bool is_classifier() const { return train().loss != "mse"; }
  /// How many numbers are trained.
  int64_t trained_count() const;

  /// Fails, before any time is spent, if `path` cannot be written or is a file that the job reads.
  Status check_destination(const std::string& path) const;
  /// The library's JSON object for a step on a whole batch.
  Result<std::string> plan();
  /// Prints each note once.
  void print_notes();
};

}  // namespace tenon::cli
