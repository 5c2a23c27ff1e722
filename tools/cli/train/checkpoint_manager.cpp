#include "train/checkpoint_manager.hpp"

#include <filesystem>

#include "base/files.hpp"

namespace tenon::cli {
namespace {

namespace fs = std::filesystem;

std::string place_of(const History& history) {
  if (history.sample == 0) return concat("after ", counted(history.epoch, "epoch"));
  return concat("after sample ", history.sample, " of epoch ", history.epoch + 1);
}

/// The library would refuse it too, but only once an epoch has been spent.
Status check_replaceable(const std::string& path) {
  constexpr size_t identifier_end = 12;
  const std::string start = peek(path, identifier_end);
  if (start.empty() || start.ends_with("TNCK")) return {};
  return invalid(path, " exists and is not a checkpoint, or its start is damaged, so it is not ",
                 "replaced; remove it, or name another");
}

}  // namespace

Result<Keeper> Keeper::create(Job& job, const std::optional<std::string>& trace) {
  const TrainSettings& train = job.train();
  if (train.checkpoint_steps && !train.checkpoint)
    return invalid("'train.checkpoint_steps' needs a 'checkpoint'");
  Keeper keeper(job);
  if (train.export_path && !job.training.data->classes().empty())
    keeper.labels_path_ = fs::path(*train.export_path).replace_extension(".labels.txt");
  Strings paths;
  for (const auto& path : {train.checkpoint, train.export_path, keeper.labels_path_, trace}) {
    if (!path) continue;
    for (const std::string& other : paths)
      if (is_same_path(*path, other))
        return invalid("two of the files to write are the same: ", *path);
    TENON_TRY(job.check_destination(paths.emplace_back(*path)));
  }
  if (train.checkpoint) TENON_TRY(check_replaceable(*train.checkpoint));
  if (!train.checkpoint && !train.export_path && job.epochs() > 0)
    job.notes.emplace_back(
        "the trained weights are not kept; add --export FILE or --checkpoint FILE");
  return keeper;
}

Status Keeper::resume(History& history) {
  const std::optional<std::string>& path = job_->train().checkpoint;
  if (!path)
    return invalid("--resume needs 'train.checkpoint' in the config, or --checkpoint FILE");
  if (!exists(*path)) {
    job_->notes.push_back(
        concat("there is no checkpoint ", *path, " yet, so training starts afresh"));
    return {};
  }
  TENON_TRY_ASSIGN(const Progress progress, job_->trainer.load(*path).context("cannot resume"));
  TENON_TRY(history.resume(progress, job_->notes).context("cannot resume from ", *path));
  saved_at_ = place_of(history);
  job_->notes.push_back(concat(
      "resumed from ", *path, ", ", saved_at_,
      history.epoch >= job_->epochs() ? "; no epoch is left (--epochs sets the total)" : ""));
  return {};
}

Status Keeper::save(const History& history) {
  const std::optional<std::string>& path = job_->train().checkpoint;
  if (!path) return {};
  const bool is_first = saved_at_.empty();
  if (is_first) TENON_TRY(back_up());
  const Status saved = job_->trainer.save(*path, history.progress());
  if (saved) saved_at_ = place_of(history);
  if (!saved && is_first) drop_backup();
  return saved;
}

Status Keeper::back_up() {
  const std::string& path = *job_->train().checkpoint;
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  std::string backup = path + ".old";
  for (int number = 2; exists(backup); ++number) backup = concat(path, ".old", number);
  backup_ = backup;
  fs::create_hard_link(fs::canonical(path, error), backup, error);
  if (error) fs::copy_file(path, backup, error);  // Not every file system has links.
  if (!error) return {};
  drop_backup();
  return fail(TENON_FAILED, "cannot keep the earlier checkpoint as ", backup, ": ",
              error.message());
}

void Keeper::drop_backup() {
  std::error_code ignored;
  if (backup_) fs::remove(*backup_, ignored);
  backup_.reset();
}

Status Keeper::finish() {
  if (const auto& path = job_->train().export_path) TENON_TRY(job_->trainer.export_model(*path));
  if (labels_path_) {
    std::string lines;
    for (const std::string& name : job_->training.data->classes()) lines += printable(name) + '\n';
    TENON_TRY(write_file(*labels_path_, {lines}).context("cannot write ", *labels_path_));
  }
  drop_backup();
  return {};
}

std::string Keeper::what_is_kept() const {
  if (saved_at_.empty()) return "";
  return concat("; ", *job_->train().checkpoint, " holds the state ", saved_at_,
                ", and --resume goes on from there",
                backup_ ? concat("; the earlier run's checkpoint is now ", *backup_) : "");
}

}  // namespace tenon::cli
