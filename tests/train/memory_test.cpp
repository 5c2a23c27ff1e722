#include "support/allocations.hpp"
#include "train/support.hpp"

namespace tenon::test {
namespace {

Samples images(int64_t count) { return Samples::of_classes({count, 3, 16, 16}, 5); }

StepReport report_for(const TrainerOptions& options, int64_t count = 16) {
  Trainer trainer = make_trainer(image_classifier(), options);
  return {trainer, images(count)};
}

TEST_CASE("All kinds of tensor share one arena, whose size is near its lower bound") {
  const StepReport report = report_for({});
  uint64_t all = 0;
  for (const auto& [kind, bytes] : report.bytes_by_kind) all += bytes;
  for (const char* kind : {"activations", "activation gradients", "parameter gradients",
                           "forward to backward", "backward scratch"}) {
    CAPTURE(std::string(kind));
    CHECK(report.bytes_by_kind.at(kind) > 0);
  }
  CHECK(report.arena_bytes < all);
  CHECK(report.arena_bytes >= report.lower_bound_bytes);
  CHECK(report.arena_bytes <= report.lower_bound_bytes + report.lower_bound_bytes / 20);
}

TEST_CASE("A value with two consumers has a partial gradient in the arena") {
  Layers net;
  const ValueId stem = net.dense("stem", net.input({1, 4}), 32);
  net.output(net.op("Add", {net.dense("left", stem, 5), net.dense("right", stem, 5)}));
  Trainer trainer = make_trainer(net);
  const StepReport report(trainer, Samples::of_classes({8, 4}, 5));
  CHECK(report.bytes_by_kind.at("gradient shares") >= sizeof(float) * 8 * 32);
}

TEST_CASE("Frozen layers have no gradients, saved indices or optimiser state") {
  const StepReport report = report_for({.optimizer = "adam", .last_layers = 1});
  constexpr uint64_t head_bytes = (5 * 16 + 5) * sizeof(float);
  constexpr uint64_t image_bytes = sizeof(float) * 16 * 16 * 16 * 16;
  CHECK(report.parameter_bytes == head_bytes);
  CHECK(report.optimizer_bytes == 2 * head_bytes);
  CHECK(report.bytes_by_kind.at("forward to backward") == 0);
  CHECK(report.bytes_by_kind.at("gradient shares") == 0);
  CHECK(report.bytes_by_kind.at("activation gradients") < image_bytes / 100);
  // Inference alone needs a block's input, one intermediate and its output.
  CHECK(report.bytes_at_peak.at("activations") <= 3 * image_bytes);
  CHECK(report.arena_bytes < report_for({}).arena_bytes);
}

TEST_CASE("A budget splits the batch, and changes neither the loss nor the update") {
  const Samples samples = images(13);
  TrainerOptions options{.settings = {{"learning_rate", 0.1}, {"clip_norm", 0.1}}};
  Trainer whole = make_trainer(image_classifier(), options);
  options.memory_budget_bytes = StepReport(whole, samples).arena_bytes * 2 / 5;
  Trainer split = make_trainer(image_classifier(), options);
  const StepReport report(split, samples);
  CHECK(report.parts >= 3);
  CHECK(report.parts <= 4);
  CHECK(report.arena_bytes <= options.memory_budget_bytes);

  check_close(gradients_for(split, samples), gradients_for(whole, samples), 1e-4F);
  const tenon_metrics expected = must(whole.step(samples.batch()));
  const tenon_metrics metrics = must(split.step(samples.batch()));
  CHECK(metrics.loss == doctest::Approx(expected.loss));
  CHECK(metrics.correct == expected.correct);
  check_close(read_all(split), read_all(whole));
}

TEST_CASE("The error for too small a budget gives the smallest budget that works") {
  const Samples samples = images(4);
  const auto step_within = [&](uint64_t budget) {
    return make_trainer(image_classifier(), {.memory_budget_bytes = budget}).step(samples.batch());
  };
  const std::string message = failure(step_within(100), TENON_INVALID);
  const std::string lead = "needs at least ";
  const uint64_t least = std::stoull(message.substr(message.find(lead) + lead.size()));
  must(step_within(least));
  failure(step_within(least - 1), TENON_INVALID);
}

TEST_CASE("A step with a batch size seen before allocates nothing") {
  const std::vector<Samples> all{images(8), images(3)};
  const std::vector<Batch> batches{all[0].batch(), all[1].batch()};
  for (const uint64_t budget : {uint64_t{0}, report_for({}, 8).arena_bytes / 2}) {
    for (const char* optimizer : {"sgd", "adam"}) {
      Trainer trainer =
          make_trainer(image_classifier(), {.optimizer = optimizer, .memory_budget_bytes = budget});
      const auto count_pass = [&] {
        const size_t before = allocation_count();
        for (const Batch& batch : batches) {
          must(trainer.step(batch));
          must(trainer.evaluate(batch));
        }
        return allocation_count() - before;
      };
      CHECK(count_pass() > 0);
      CHECK(count_pass() + count_pass() == 0);
    }
  }
}

}  // namespace
}  // namespace tenon::test
