// A stage that is compiled on first use, when its inputs' ranks or shapes become known.
#include "execute/runnable.hpp"
#include "ops/subgraph.hpp"

namespace tenon::core {
namespace {

bool suits(const TensorType& compiled, const TensorType& given) {
  return admits(compiled, given) &&
         (!compiled.quantization || compiled.quantization == given.quantization);
}

class Deferred final : public Runnable {
 public:
  Deferred(Graph graph, bool by_shape, Compiler compiler)
      : graph_(std::move(graph)), by_shape_(by_shape), compiler_(std::move(compiler)) {}

  Result<> run(BoundInputs inputs, HostOutputs outputs) override {
    const auto found = std::ranges::find_if(variants_, [&](const Variant& variant) {
      return std::ranges::equal(variant.arguments, inputs, suits, &Value::type, &BoundInput::type);
    });
    if (found == variants_.end()) {
      TRY(add_variant(inputs));
    } else {
      std::rotate(variants_.begin(), found, found + 1);
    }
    return variants_.front().runnable->run(inputs, outputs);
  }

  void outline(Outline& parts) const override {
    if (!variants_.empty()) {
      variants_.front().runnable->outline(parts);
    } else {
      for (const Node& node : graph_.nodes) parts.emplace_back(StandaloneNode{&node, true});
    }
  }

 private:
  struct Variant {
    std::vector<Value> arguments;
    std::unique_ptr<Runnable> runnable;
  };

  TensorType type_to_compile_for(const TensorType& declared, TensorType given) const {
    if (by_shape_) return given;
    given.dims = declared.has_rank ? declared.dims : Dims(given.rank(), open_dim);
    return given;
  }

  Result<> add_variant(BoundInputs inputs) {
    std::vector<Value> arguments(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      arguments[i].type =
          type_to_compile_for(graph_.values[graph_.inputs[i].value].type, inputs[i].type);
    TRY_ASSIGN(Graph typed, specialize(graph_, arguments));
    TRY_ASSIGN(Compiled compiled, by_shape_ ? compile_planned(std::move(typed), compiler_)
                                            : compile(std::move(typed), compiler_));
    if (variants_.size() == Engine::default_max_plans) variants_.pop_back();
    variants_.insert(variants_.begin(), {std::move(arguments), std::move(compiled.runnable)});
    return {};
  }

  Graph graph_;
  bool by_shape_;
  Compiler compiler_;
  std::vector<Variant> variants_;  ///< The most recently used first.
};

}  // namespace

std::unique_ptr<Runnable> compile_later(Graph graph, bool by_shape, const Compiler& compiler) {
  return std::make_unique<Deferred>(std::move(graph), by_shape, compiler);
}

}  // namespace tenon::core
