// Writes a job's checkpoints and its export, and sees to it that nothing good is lost by that.
#pragma once

#include "train/history.hpp"
#include "train/job.hpp"

namespace tenon::cli {

class CheckpointManager {
 public:
  /// Checks every file that the job will write, and `trace`.
  static Result<CheckpointManager> create(Job& job, const std::optional<std::string>& trace);

  /// Loads the checkpoint, if there is one yet.
  Status resume(History& history);
  /// Does nothing without a checkpoint's path. A checkpoint that this run has not resumed is first
  /// given a second name.
  Status save(const History& history);
  /// Exports, and drops that second name.
  Status finish();

  /// Where the classes of a folder of pictures go.
  const std::optional<std::string>& labels_path() const { return labels_path_; }
  /// For the end of a failure's message: what can be resumed. May be empty.
  std::string resume_hint() const;

 private:
  explicit CheckpointManager(Job& job) : job_(&job) {}

  Status back_up();
  void drop_backup();

  Job* job_;
  std::optional<std::string> labels_path_;
  std::optional<std::string> backup_;
  std::string saved_at_;  ///< Empty until this run has loaded or saved the checkpoint.
};

}  // namespace tenon::cli
