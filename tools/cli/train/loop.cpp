#include "train/loop.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <numbers>

#include "base/interruption.hpp"
#include "data/order.hpp"

namespace tenon::cli {
namespace {

constexpr size_t max_step_times = 1U << 16U;  // Only the most recent step times are kept.
constexpr uint64_t warm_steps = 3;
constexpr double default_learning_rate = 0.001;  // PyTorch's, for all three optimisers.
constexpr const char* divergence_advice = "try a lower learning rate, or the optimiser's clip_norm";

Status check_not_interrupted() {
  if (interruption() == 0) return {};
  return fail(TENON_CANCELLED, interruption() == SIGINT ? "interrupted" : "told to stop");
}

uint64_t steps_in(uint64_t samples, uint64_t batch_size) {
  return (samples + batch_size - 1) / batch_size;
}

Samples batch_from(Samples samples, size_t first, size_t batch_size) {
  return samples.subspan(first, std::min(batch_size, samples.size() - first));
}

Result<tenon_metrics> finite_metrics(Trainer& trainer, const Batch& batch) {
  TENON_TRY_ASSIGN(const tenon_metrics metrics, trainer.evaluate(batch));
  if (!std::isfinite(metrics.loss)) return invalid("the loss is not finite (NaN or infinite)");
  return metrics;
}

Error with_cause(const Error& error, const DataSet& data, Samples samples) {
  const auto fault = error.code() == TENON_INVALID ? data.find_non_finite(samples) : std::nullopt;
  return fault ? invalid(error.message(), "; ", *fault) : error;
}

}  // namespace

Loop::Loop(Job& job, CheckpointManager& checkpoints, History& history, Recording* recording,
           bool is_json)
    : job_(&job),
      checkpoints_(&checkpoints),
      history_(&history),
      recording_(recording),
      display_(job.epochs(), is_json) {
  step_ms_.reserve(max_step_times);
}

Status Loop::train() {
  while (history_->epoch < job_->epochs()) {
    Status trained = train_epoch();
    if (!trained && trained.error().code() != TENON_CANCELLED) return trained;
    TENON_TRY(save());
    if (!trained && !job_->train().checkpoint)
      return fail(TENON_CANCELLED, trained.error().message(),
                  "; nothing was saved, since no checkpoint is named (--checkpoint FILE)");
    TENON_TRY(trained);
  }
  return job_->train().export_path ? check_weights() : Status();
}

Status Loop::train_epoch() {
  const TrainSettings& train = job_->train();
  order_ = job_->training.samples;
  if (train.shuffle) shuffle(order_, train.seed, history_->epoch + 1);
  while (history_->sample < order_.size()) {
    TENON_TRY(check_not_interrupted());
    TENON_TRY(step(batch_from(order_, history_->sample, job_->batch_size())));
    if (train.checkpoint_steps && position() % *train.checkpoint_steps == 0 &&
        history_->sample < order_.size())
      TENON_TRY(save());
  }
  const uint64_t number = history_->epoch + 1;
  Result<Tally> validation = evaluate(job_->validation);
  if (!validation) return validation.error().context("validating epoch ", number);
  history_->epochs.push_back({number, std::exchange(history_->running, {}), *validation});
  history_->epoch = number;
  history_->sample = 0;
  display_.epoch_ended(history_->epochs.back());
  return {};
}

Status Loop::step(Samples samples) {
  DataSet& data = *job_->training.data;
  TENON_TRY_ASSIGN(const Batch* batch, data.read(samples));
  const TrainSettings& train = job_->train();
  if (train.schedule != Schedule::constant || train.warmup_steps > 0)
    TENON_TRY(job_->trainer.set_learning_rate(learning_rate()));
  const Result<tenon_metrics> metrics = timed_step(*batch);
  if (!metrics)
    return with_cause(metrics.error(), data, samples)
        .context("epoch ", history_->epoch + 1, ", step ",
                 steps_in(history_->sample, job_->batch_size()) + 1);
  add(history_->running, *metrics, samples.size());
  history_->sample += samples.size();
  unchecked_sample_ = samples.front();
  display_.stepped(*history_, samples.size());
  return {};
}

Result<tenon_metrics> Loop::timed_step(const Batch& batch) {
  tenon_metrics metrics{};
  const auto run = [&]() -> Status {
    TENON_TRY_ASSIGN(metrics, job_->trainer.step(batch));
    return {};
  };
  const bool is_whole = std::cmp_equal(batch.inputs[0].dims[0], job_->batch_size());
  const bool is_recorded = recording_ && recording_->run_count() < (is_whole ? warm_steps : 1);
  const Stopwatch stopwatch;
  TENON_TRY(is_recorded ? recording_->record(job_->trainer, run) : run());
  if (step_ms_.size() < max_step_times) step_ms_.emplace_back();
  step_ms_[step_count_++ % max_step_times] = stopwatch.milliseconds();
  return metrics;
}

uint64_t Loop::position() const {
  const size_t batch_size = job_->batch_size();
  return history_->epoch * steps_in(order_.size(), batch_size) +
         steps_in(history_->sample, batch_size);
}

double Loop::learning_rate() const {
  const TrainSettings& train = job_->train();
  const auto given = train.optimizer.values.find("learning_rate");
  const double peak = given == train.optimizer.values.end() ? default_learning_rate : given->second;
  const auto done = static_cast<double>(position());
  const double warmup = train.warmup_steps;
  if (done < warmup) return peak * (done + 1) / warmup;
  if (train.schedule == Schedule::constant) return peak;
  const auto total =
      static_cast<double>(job_->epochs() * steps_in(order_.size(), job_->batch_size()));
  return peak * (1 + std::cos(std::numbers::pi * (done - warmup) / std::max(total - warmup, 1.0))) /
         2;
}

void Loop::add(Tally& tally, const tenon_metrics& metrics, size_t samples) const {
  tally.samples += samples;
  tally.loss +=
      metrics.loss * (job_->train().reduction == "sum" ? 1 : static_cast<double>(samples));
  tally.predictions += metrics.predictions;
  tally.correct += metrics.correct;
}

Result<Tally> Loop::evaluate(const Subset& subset) {
  Tally tally;
  while (tally.samples < subset.samples.size()) {
    TENON_TRY(check_not_interrupted());
    const Samples samples = batch_from(subset.samples, tally.samples, job_->batch_size());
    TENON_TRY_ASSIGN(const Batch* batch, subset.data->read(samples));
    const Result<tenon_metrics> metrics = finite_metrics(job_->trainer, *batch);
    if (!metrics) return with_cause(metrics.error(), *subset.data, samples);
    add(tally, *metrics, samples.size());
    display_.evaluating(tally.samples, subset.samples.size());
  }
  return tally;
}

// A step's loss reveals divergence in the weights it reads, but not in those it writes. So before a
// save, check that the weights are finite, and evaluate one sample whose loss was just finite. One
// sample is enough, and needs little memory.
Status Loop::check_weights() {
  if (!unchecked_sample_) return {};
  const auto diverged = [this](const std::string& fault) {
    return invalid("after step ", position(), ", ", fault, "; ", divergence_advice);
  };
  const ValueList parameters = job_->trainer.signature().states();
  for (uint32_t index = 0; index < parameters.size(); ++index) {
    TENON_TRY_ASSIGN(const std::vector<float> items, job_->trainer.read(index));
    if (!std::ranges::all_of(items, [](float item) { return std::isfinite(item); }))
      return diverged(concat('\'', parameters[index].name(), "' is not finite (NaN or infinite)"));
  }
  TENON_TRY_ASSIGN(const Batch* batch, job_->training.data->read({&*unchecked_sample_, 1}));
  // A model with a fixed batch size rejects a batch of one, and so skips this check.
  if (const auto metrics = job_->trainer.evaluate(*batch); metrics && !std::isfinite(metrics->loss))
    return diverged("the loss is not finite (NaN or infinite)");
  unchecked_sample_.reset();
  return {};
}

Status Loop::save() {
  // Do not overwrite a checkpoint before the first step.
  if (!job_->train().checkpoint || (history_->epoch == 0 && history_->sample == 0)) return {};
  TENON_TRY(check_weights());
  return checkpoints_->save(*history_);
}

double Loop::median_step_ms() {
  std::ranges::sort(step_ms_);
  return step_ms_.empty() ? 0 : quantile(step_ms_, 0.5);
}

}  // namespace tenon::cli
