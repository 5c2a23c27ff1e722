#include "base/interruption.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "reports/json.hpp"
#include "train/loop.hpp"

namespace tenon::cli {
namespace {

/// Plans one step, so that a memory budget or `strict` fails early. Only the summary is parsed,
/// because a large model's node and arena lists would take megabytes.
Result<Json> plan_in_brief(Job& job) {
  TENON_TRY_ASSIGN(const std::string plan, job.plan());
  add_fallback_note(plan, job.notes);
  return Json::parse(plan, [](int depth, Json::parse_event_t event, const Json& key) {
    if (event != Json::parse_event_t::key) return true;
    return depth == 1 ? key == "memory" || key == "training" : key != "arenas";
  });
}

Result<SamplingConfig> sampling_config_of(const Job& job) {
  SamplingConfig sampling{
      .samples = job.training.samples.size(),
      .validation_samples = job.train().validation ? 0 : job.validation.samples.size(),
      .seed = job.train().seed,
      .shuffle = job.train().shuffle,
      .batch_size = job.batch_size()};
  if (job.train().checkpoint) {
    TENON_TRY_ASSIGN(sampling.data_checksum, job.training.data->fingerprint());
  }
  return sampling;
}

void add_tally(Json& object, const std::string& prefix, const Tally& tally) {
  if (tally.samples == 0) return;
  object[prefix + "loss"] = tally.mean_loss();
  if (const std::optional<double> accuracy = tally.accuracy())
    object[prefix + "accuracy"] = *accuracy;
}

struct TrainResult {
  Tally evaluation;  ///< Set only if `epochs` is 0.
  uint64_t steps = 0;
  double median_step_ms = 0;
  std::vector<std::pair<const char*, std::string>> files;
};

std::string train_json(const TrainResult& result, const Job& job, const History& history,
                       const Json& plan) {
  Json report{{"epochs", Json::array()}};
  for (const auto& [number, training, validation] : history.epochs) {
    Json& epoch = report["epochs"].emplace_back(Json{{"epoch", number}});
    add_tally(epoch, "", training);
    add_tally(epoch, "validation_", validation);
  }
  if (result.evaluation.samples > 0) add_tally(report["evaluation"], "", result.evaluation);
  report.update({{"samples", job.training.samples.size()},
                 {"validation_samples", job.validation.samples.size()},
                 {"trained_count", job.trained_count()},
                 {"steps", result.steps},
                 {"median_step_ms", result.median_step_ms}});
  report.update(plan);
  for (const auto& [key, path] : result.files) report[key] = path;
  return json_text(report);
}

std::string train_text(const TrainResult& result, const Job& job, const Json& plan) {
  Table table("ll");
  if (const Tally& tally = result.evaluation; tally.samples > 0)
    table.add({"evaluated", concat(tally_text(tally), " on ", counted(tally.samples, "sample"))});
  if (result.steps > 0) {
    table.add({"trained", concat(counted(static_cast<size_t>(job.trained_count()), "number"),
                                 " on ", counted(job.training.samples.size(), "sample"))});
    table.add({"steps",
               concat(result.steps, ", median ", with_decimals(result.median_step_ms, 2), " ms")});
    table.add({"arena", byte_amount(plan.at("memory").value("arena_bytes", uint64_t{0}))});
  }
  for (const auto& [key, path] : result.files) table.add({key, path});
  return concat(result.steps > 0 ? "\n" : "", table.text());
}

Result<TrainResult> train_and_export(const Invocation& invocation, Job& job,
                                     CheckpointManager& checkpoints, History& history) {
  Recording recording;
  Loop loop(job, checkpoints, history, invocation.trace ? &recording : nullptr, invocation.json);
  TENON_TRY(loop.train());
  TrainResult result{.steps = loop.step_count(), .median_step_ms = loop.median_step_ms()};
  if (job.epochs() == 0) {
    TENON_TRY_ASSIGN(result.evaluation,
                     loop.evaluate(job.validation.data ? job.validation : job.training));
  }
  TENON_TRY(checkpoints.finish());
  if (invocation.trace)
    TENON_TRY(recording.write_trace(*invocation.trace, job.settings.model, job.notes));
  if (job.train().checkpoint && history.epoch > 0)
    result.files.emplace_back("checkpoint", *job.train().checkpoint);
  if (job.train().export_path) result.files.emplace_back("export", *job.train().export_path);
  if (checkpoints.labels_path()) result.files.emplace_back("labels", *checkpoints.labels_path());
  return result;
}

}  // namespace

bool links_training() { return true; }

Result<std::string> train(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  TENON_TRY_ASSIGN(Job job, Job::prepare(settings, invocation.verbose, MissingInputs::refuse));
  TENON_TRY_ASSIGN(CheckpointManager checkpoints, CheckpointManager::create(job, invocation.trace));
  TENON_TRY_ASSIGN(const Json plan, plan_in_brief(job));
  History history;
  TENON_TRY_ASSIGN(history.sampling, sampling_config_of(job));
  if (invocation.resume) TENON_TRY(checkpoints.resume(history));

  catch_interruptions();
  job.print_notes();
  const Result<TrainResult> result = train_and_export(invocation, job, checkpoints, history);
  if (!result)
    return fail(result.error().code(), result.error().message(), checkpoints.resume_hint());
  job.print_notes();
  return invocation.json ? train_json(*result, job, history, plan) : train_text(*result, job, plan);
}

}  // namespace tenon::cli
