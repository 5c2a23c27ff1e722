#include "ops/loop.hpp"

namespace tenon::onnx {

LoopBuilder::LoopBuilder(Scope scope, const std::string& name, Values initial)
    : body(std::move(scope)), inner(body.builder(), name), initial_(std::move(initial)) {
  iteration = inner.checked(body.builder().add_input("", {TENON_INT64}));
  condition = inner.checked(body.builder().add_input("", {TENON_BOOL}));
  for (const ValueId value : initial_)
    carried.push_back(inner.checked(body.add_carried_input(value)));
}

Result<LoopBuilder> LoopBuilder::open(Scope& outer, Typing typing, const std::string& name,
                                      const Values& initial) {
  TENON_TRY_ASSIGN(Scope scope, outer.for_subgraph(typing));
  return LoopBuilder(std::move(scope), name, initial);
}

Result<Values> LoopBuilder::close(Emitter& outer, ValueId trip_count, ValueId first_condition,
                                  const Values& results) {
  TENON_TRY(inner.status());
  // The body was translated for the initial ranks, so those that were known must not change.
  for (size_t i = 0; i < carried.size() && i + 1 < results.size(); ++i)
    if (const auto rank = inner.rank(carried[i]); rank && rank != inner.rank(results[i + 1]))
      return invalid("a carried value may change its rank");
  TENON_TRY(body.add_outputs(results));
  Values inputs = initial_;
  inputs.insert(inputs.begin(), {trip_count, first_condition});
  inputs.insert(inputs.end(), body.arguments().begin(), body.arguments().end());
  const Attributes attributes{{"body", Subgraph(body.builder())},
                              {"carried", int64_t{std::ssize(initial_)}}};
  Values outputs = outer.add(
      {.op = "Loop", .inputs = inputs, .attributes = attributes, .domain = TENON_DOMAIN_TENON},
      results.size() - 1);
  TENON_TRY(outer.status());
  return outputs;
}

}  // namespace tenon::onnx
