// A trainer and its data, set up from the config and the flags.
#pragma once

#include "data/data_set.hpp"

namespace tenon::cli {

/// Some of a data set's samples.
struct Subset {
  std::shared_ptr<DataSet> data;
  std::vector<uint32_t> samples;
};

struct Job {
  Settings settings;  ///< Includes the training defaults stored in the model.
  Model model;
  Trainer trainer;
  Subset training;
  Subset validation;  ///< May be empty.
  Strings notes;      ///< Printed after all checks pass, so that an error is the only message.

  /// With MissingInputs::generate, missing data files are not an error, and the job has no data.
  static Result<Job> prepare(const Settings& settings, bool verbose, MissingInputs missing);

  const TrainSettings& train() const { return *settings.train; }
  uint32_t epochs() const { return train().epochs.value_or(1); }
  /// Clamped to the number of samples.
  size_t batch_size() const;
  bool is_classifier() const { return train().loss != "mse"; }
  /// The total number of trainable elements.
  int64_t trained_count() const;

  /// Fails if `path` cannot be written or is a file that the job reads. Call it before training.
  Status check_destination(const std::string& path) const;
  /// The JSON report of Trainer::explain for a full batch.
  Result<std::string> plan();
  /// Prints each note once.
  void print_notes();
};

}  // namespace tenon::cli
