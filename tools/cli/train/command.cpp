#include "base/interruption.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "reports/json.hpp"
#include "train/loop.hpp"

namespace tenon::cli {
namespace {

/// Plans a step, so that a budget or `strict` fails at once. A large model's nodes and blocks would
/// take megabytes, and are dropped as they are read.
Result<Json> plan_in_brief(Job& job) {
  TENON_TRY_ASSIGN(const std::string plan, job.plan());
  add_fallback_note(plan, job.notes);
  return Json::parse(plan, [](int depth, Json::parse_event_t event, const Json& key) {
    if (event != Json::parse_event_t::key) return true;
    return depth == 1 ? key == "memory" || key == "training" : key != "arenas";
  });
}

Result<Course> course_of(const Job& job) {
  Course course{.samples = job.training.samples.size(),
                .validation_samples = job.train().validation ? 0 : job.validation.samples.size(),
                .seed = job.train().seed,
                .shuffle = job.train().shuffle,
                .batch_size = job.batch_size()};
  if (job.train().checkpoint) {
    TENON_TRY_ASSIGN(course.data_checksum, job.training.data->fingerprint());
  }
  return course;
}

void add_tally(Json& object, const std::string& prefix, const Tally& tally) {
  if (tally.samples == 0) return;
  object[prefix + "loss"] = tally.mean_loss();
  if (const std::optional<double> accuracy = tally.accuracy())
    object[prefix + "accuracy"] = *accuracy;
}

struct Outcome {
  Tally evaluation;  ///< With no epochs.
  uint64_t steps = 0;
  double median_step_ms = 0;
  std::vector<std::pair<const char*, std::string>> files;
};

std::string to_json(const Outcome& outcome, const Job& job, const History& history,
                    const Json& plan) {
  Json report{{"epochs", Json::array()}};
  for (const auto& [number, training, validation] : history.epochs) {
    Json& epoch = report["epochs"].emplace_back(Json{{"epoch", number}});
    add_tally(epoch, "", training);
    add_tally(epoch, "validation_", validation);
  }
  if (outcome.evaluation.samples > 0) add_tally(report["evaluation"], "", outcome.evaluation);
  report.update({{"samples", job.training.samples.size()},
                 {"validation_samples", job.validation.samples.size()},
                 {"trained_count", job.trained_count()},
                 {"steps", outcome.steps},
                 {"median_step_ms", outcome.median_step_ms}});
  report.update(plan);
  for (const auto& [key, path] : outcome.files) report[key] = path;
  return json_text(report);
}

std::string to_text(const Outcome& outcome, const Job& job, const Json& plan) {
  Table table("ll");
  if (const Tally& tally = outcome.evaluation; tally.samples > 0)
    table.add({"evaluated", concat(tally_text(tally), " on ", counted(tally.samples, "sample"))});
  if (outcome.steps > 0) {
    table.add({"trained", concat(counted(static_cast<size_t>(job.trained_count()), "number"),
                                 " on ", counted(job.training.samples.size(), "sample"))});
    table.add({"steps", concat(outcome.steps, ", median ", with_decimals(outcome.median_step_ms, 2),
                               " ms")});
    table.add({"arena", byte_amount(plan.at("memory").value("arena_bytes", uint64_t{0}))});
  }
  for (const auto& [key, path] : outcome.files) table.add({key, path});
  return concat(outcome.steps > 0 ? "\n" : "", table.text());
}

Result<Outcome> carry_out(const Invocation& invocation, Job& job, Keeper& keeper,
                          History& history) {
  Recording recording;
  Loop loop(job, keeper, history, invocation.trace ? &recording : nullptr, invocation.json);
  TENON_TRY(loop.train());
  Outcome outcome{.steps = loop.step_count(), .median_step_ms = loop.median_step_ms()};
  if (job.epochs() == 0) {
    TENON_TRY_ASSIGN(outcome.evaluation,
                     loop.evaluate(job.validation.data ? job.validation : job.training));
  }
  TENON_TRY(keeper.finish());
  if (invocation.trace)
    TENON_TRY(recording.write_trace(*invocation.trace, job.settings.model, job.notes));
  if (job.train().checkpoint && history.epoch > 0)
    outcome.files.emplace_back("checkpoint", *job.train().checkpoint);
  if (job.train().export_path) outcome.files.emplace_back("export", *job.train().export_path);
  if (keeper.labels_path()) outcome.files.emplace_back("labels", *keeper.labels_path());
  return outcome;
}

}  // namespace

bool links_training() { return true; }

Result<std::string> train(const Invocation& invocation) {
  TENON_TRY_ASSIGN(const Settings settings, settings_for(*invocation.target, invocation.flags));
  TENON_TRY_ASSIGN(Job job, Job::prepare(settings, invocation.verbose, MissingInputs::refuse));
  TENON_TRY_ASSIGN(Keeper keeper, Keeper::create(job, invocation.trace));
  TENON_TRY_ASSIGN(const Json plan, plan_in_brief(job));
  History history;
  TENON_TRY_ASSIGN(history.course, course_of(job));
  if (invocation.resume) TENON_TRY(keeper.resume(history));

  catch_interruptions();
  job.print_notes();
  const Result<Outcome> outcome = carry_out(invocation, job, keeper, history);
  if (!outcome)
    return fail(outcome.error().code(), outcome.error().message(), keeper.what_is_kept());
  job.print_notes();
  return invocation.json ? to_json(*outcome, job, history, plan) : to_text(*outcome, job, plan);
}

}  // namespace tenon::cli
