// An application as it was written for ABI 1.0: application PLUGIN_FOLDER MODEL SCRATCH_FOLDER
#include <cstdio>
#include <tenon/cpp/train.hpp>

namespace {

using namespace tenon;

void print(const char* name, Span<const float> items) {
  std::printf("%s:", name);
  for (const float item : items) std::printf(" %g", item);
  std::puts("");
}

Status run_own_graph(const Runtime& runtime) {
  TENON_TRY_ASSIGN(const GraphBuilder graph, GraphBuilder::create());
  TENON_TRY_ASSIGN(const ValueId x, graph.add_input("x", {TENON_FLOAT32, {TENON_OPEN_DIM}}));
  TENON_TRY_ASSIGN(const ValueId weight, graph.scalar(0.5F));
  NewNode weigh{"Weigh", {x, weight}};
  weigh.domain = "frozen";
  TENON_TRY_ASSIGN(const auto weighed, graph.add_node(weigh));
  TENON_TRY_ASSIGN(const ValueId y, graph.apply("LeakyRelu", weighed, {{"alpha", 0.25F}}));
  TENON_TRY(graph.add_output("y", y));
  TENON_TRY_ASSIGN(const Model model, Model::create(runtime, graph));

  std::vector<std::byte> arena(4096);
  SessionOptions options{{"frozen", "reference"}};
  options.arena = arena;
  options.time_limit_ms = 60'000;
  options.rules = {{"LeakyRelu", "", "cpu"}};
  TENON_TRY_ASSIGN(const Session session, Session::create(model, options));
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  std::string kernels;
  auto note = [&](const tenon_event& event) {
    if (event.kind == TENON_EVENT_KERNEL) kernels += concat(' ', event.detail, '@', event.backend);
  };
  TENON_TRY(bindings.observe(note));
  const std::vector<float> input{1, -2};
  TENON_TRY(bindings.set_input(0, {2}, input));
  TENON_TRY(bindings.run_async());
  TENON_TRY(bindings.wait());
  TENON_TRY_ASSIGN(const OutputView output, bindings.output(0));
  print("y", output.items<float>());
  std::printf("kernels:%s\n", kernels.c_str());
  const Status refused = bindings.set_input(0, {1, 2}, input);
  std::printf("a wrong rank is invalid: %d\n", !refused && refused.error().code() == TENON_INVALID);
  return {};
}

Status train_file(const Runtime& runtime, const std::string& path, const std::string& folder) {
  TENON_TRY_ASSIGN(const Model model, Model::load(runtime, path));
  TrainerOptions options;
  options.settings = {{"learning_rate", 0.01}};
  options.last_layers = 1;
  TENON_TRY_ASSIGN(Trainer trainer, Trainer::create(model, options));
  const std::vector<float> pixels(size_t{28} * 28, 0.5F);
  const std::vector<int64_t> label{7};
  const Batch batch{{BatchTensor::of({1, 1, 28, 28}, pixels)}, {BatchTensor::of({1}, label)}};
  TENON_TRY_ASSIGN(const tenon_metrics before, trainer.step(batch));
  TENON_TRY_ASSIGN(const tenon_metrics after, trainer.evaluate(batch));
  TENON_TRY(trainer.save(folder + "/state.ckpt", {4, 2}));
  TENON_TRY_ASSIGN(const Progress progress, trainer.load(folder + "/state.ckpt"));
  std::printf("it learns: %d, in epoch %d\n", after.loss < before.loss,
              static_cast<int>(progress.epoch));
  return trainer.export_model(folder + "/tuned.onnx");
}

Status run(char** words) {
  RuntimeOptions options{2, {words[1]}, {{"frozen", "factor", "4"}}};
  options.pins = {{"frozen", "1.0.0"}};
  options.limits.nodes = 1000;
  options.log = [](void* /*self*/, tenon_log_level /*level*/, const char* message) {
    if (std::string_view(message) == "frozen: packed") std::puts(message);
  };
  TENON_TRY_ASSIGN(const Runtime runtime, Runtime::create(options));
  TENON_TRY(run_own_graph(runtime));
  return train_file(runtime, words[2], words[3]);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a test may end that way.
int main(int count, char** words) {
  const Status status = count == 4 ? run(words) : invalid("it takes three arguments");
  if (!status) std::puts(status.error().message().c_str());
  return status ? 0 : 1;
}
