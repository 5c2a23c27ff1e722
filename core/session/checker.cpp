#include "session/checker.hpp"

#include "ops/catalog.hpp"
#include "ops/infer_node.hpp"
#include "session/make_context.hpp"

namespace tenon::core {
namespace {

Result<> download(const SlotTensor& tensor, HostTensor& into) {
  TRY(into.resize(tensor.type()));
  if (tensor.backend())
    return tensor.backend()->memory().read(tensor.get(), {into.data(), tensor.dense_size()});
  std::ranges::copy(tensor.host_bytes(), into.data());
  return {};
}

class HostTensorView : NonCopyable {
 public:
  explicit HostTensorView(const HostTensor& tensor)
      : type_(tensor.view().type),
        view_{TENON_SIZED(tenon_host_tensor), .type = type_.get(), .data = tensor.data(),
              .size = tensor.view().bytes.size()} {}
  const tenon_host_tensor* get() const { return &view_; }

 private:
  TypeView type_;
  tenon_host_tensor view_;
};

// Reruns a kernel's nodes as a separate graph, on copies of the kernel's inputs.
class Replica {
 public:
  Replica(const Plan& plan, const KernelStep& step) : plan_(&plan), step_(&step) {}

  Result<> run(const Compiler& compiler) {
    const Graph& graph = plan_->graph();
    for (size_t i = 0; i < step_->inputs.size(); ++i) TRY(add_input(i));
    for (const NodeId id : step_->group.nodes) TRY(add_node(graph.nodes[id]));
    std::vector<HostTensor*> results;
    for (const ValueId output : step_->group.outputs) {
      if (!output) continue;
      TRY(builder_.add_output(copies_[output], ""));
      results.push_back(&outputs.emplace_back());
    }
    TRY_ASSIGN(const Compiled compiled, compile(std::move(builder_).finish(), compiler));
    return compiled.runnable->run(arguments_, results);
  }

  std::deque<HostTensor> outputs;  ///< Excludes omitted outputs.

 private:
  Result<> add_input(size_t index) {
    const ValueId id = step_->group.inputs[index];
    if (!id || copies_[id]) return {};
    const Value& value = plan_->graph().values[id];
    if (value.data) {
      TRY_ASSIGN(copies_[id], builder_.add_constant(value.name, value.type, *value.data));
    } else if (const SlotId slot = step_->inputs[index]) {
      TRY(download(plan_->tensor(slot), inputs_.emplace_back()));
      arguments_.push_back(inputs_.back().view());
      copies_[id] = builder_.add_argument(value.name, value.type);
    }
    return {};
  }

  Result<> add_node(const Node& original) {
    if (kind_of(original.op) == OpKind::random) return invalid("its results are random");
    Node node = original;
    for (ValueId& input : node.inputs) {
      if (input && !copies_[input]) return invalid("it is not given all its inputs");
      input = copies_[input];
    }
    TRY_ASSIGN(const auto made, builder_.add_copy(std::move(node), plan_->graph()));
    for (size_t i = 0; i < made.size(); ++i) copies_[original.outputs[i]] = made[i];
    return {};
  }

  const Plan* plan_;
  const KernelStep* step_;
  GraphBuilder builder_{infer_node};
  std::map<ValueId, ValueId> copies_;
  std::deque<HostTensor> inputs_;
  std::vector<BoundInput> arguments_;
};

struct Checker {
  Result<> check(const Plan& plan, size_t task, const std::function<Result<>()>& run) const {
    const auto& launch = std::get<Launch>(plan.tasks()[task]);
    const KernelStep& step = *launch.step;
    const Graph& graph = plan.graph();
    // Run the replica first, because the kernel may overwrite an input in place.
    Replica replica(plan, step);
    const Result<> repeated = replica.run(compiler);
    TRY(run());

    std::string detail;
    for (const NodeId node : step.group.nodes)
      detail.append(detail.empty() ? "" : "+").append(graph.nodes[node].op.name);
    size_t position = 0;
    for (size_t i = 0; i < step.outputs.size(); ++i) {
      if (!step.group.outputs[i]) continue;
      HostTensor found;
      const HostTensor& expected = repeated ? replica.outputs[position++] : found;
      if (!step.outputs[i]) continue;
      TRY(download(plan.tensor(step.outputs[i]), found));
      const HostTensorView found_view(found);
      const HostTensorView expected_view(expected);
      const tenon_checked_output output{
          TENON_SIZED(tenon_checked_output),
          .node_count = count_of(step.group.nodes),
          .node = graph.nodes[graph.values[step.group.outputs[i]].producer].name.c_str(),
          .detail = detail.c_str(),
          .backend = launch.backend->name().c_str(),
          .found = found_view.get(),
          .expected = repeated ? expected_view.get() : nullptr,
          .reason = repeated ? "" : repeated.error().message.c_str()};
      table.on_output(table.self, &output);
    }
    return {};
  }

  tenon_checker table;
  Contexts contexts;
  Compiler compiler;
};

}  // namespace

Result<Inspector> make_checker(Model& model, const SessionOptions& options) {
  auto checker = std::make_shared<Checker>(Checker{options.checker, Contexts(model.runtime())});
  TRY_ASSIGN(
      CompileContext context,
      make_compile_context(model, {.backends = options.checking_backends}, checker->contexts));
  checker->compiler = make_compiler(std::move(context), model.runtime().host);
  return std::bind_front(&Checker::check, std::move(checker));
}

}  // namespace tenon::core
