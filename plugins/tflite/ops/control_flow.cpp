// Branches, loops, calls and resource variables.
#include <algorithm>

#include "import/subgraphs.hpp"

namespace tenon::tflite {
namespace {

using Role = OpContext::Role;
using Variable = Variables::Variable;

// A branch or a loop's body while it is being built. Variables are its last inputs and outputs.
struct NestedGraph {
  NestedGraph(OpContext& caller, Emitter inner)
      : op(&caller), emitter(std::move(inner)), variables(emitter.builder(), &caller.variables()) {}

  Result<Values> call(int64_t graph, const Values& arguments) {
    TENON_TRY(emitter.status());
    return op->subgraphs().call(graph, arguments, emitter.builder(), variables);
  }

  OpContext* op;
  Emitter emitter;
  Variables variables;
};

Result<Values> call_inline(OpContext& op, int64_t graph, const Values& arguments) {
  return op.subgraphs().call(graph, arguments, op.builder(), op.variables());
}

// Appends the variables' current values to `values`.
Status append_contents(Values& values, Variables& from, const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    TENON_TRY_ASSIGN(values.emplace_back(), from.read(variable));
  }
  return {};
}

// Adds an If or a Loop whose outputs are `count` results and then the variables' new values.
Result<Values> add_caller(OpContext& op, NewNode node, size_t count,
                          const std::vector<Variable>& variables) {
  if (count + variables.size() == 0) return Values();
  TENON_TRY(append_contents(node.inputs, op.variables(), variables));
  Values results = op.add_with_outputs(count + variables.size(), std::move(node));
  TENON_TRY(op.status());
  for (size_t i = 0; i < variables.size(); ++i)
    TENON_TRY(op.variables().assign(variables[i], results[count + i]));
  results.resize(count);
  return results;
}

Status check_count(const Values& results, size_t count) {
  if (results.size() == count) return {};
  return invalid("a subgraph has ", results.size(), " outputs, but needs ", count);
}

// Without `then_graph`, the then branch only passes the variables through.
Result<Values> add_branches(OpContext& op, ValueId condition, const Values& arguments,
                            std::optional<int64_t> then_graph, int64_t else_graph) {
  const auto fill = [&](NestedGraph& side, std::optional<int64_t> graph,
                        const std::vector<Variable>& used_so_far) -> Status {
    Values inside;
    for (const ValueId argument : arguments) inside.push_back(side.emitter.capture(argument));
    for (const Variable& variable : used_so_far) TENON_TRY(side.variables.read(variable));
    TENON_TRY_ASSIGN(const Values results, graph ? side.call(*graph, inside) : Values());
    side.emitter.add_outputs(results);
    return check_count(results, op.output_count());
  };
  TENON_TRY_ASSIGN(Emitter then_emitter, op.nested());
  TENON_TRY_ASSIGN(Emitter else_emitter, op.nested());
  NestedGraph yes(op, std::move(then_emitter));
  NestedGraph no(op, std::move(else_emitter));
  TENON_TRY(fill(yes, then_graph, {}));
  TENON_TRY(fill(no, else_graph, yes.variables.captured()));
  const std::vector<Variable> variables = no.variables.captured();
  for (NestedGraph* side : {&yes, &no}) {
    Values contents;
    TENON_TRY(append_contents(contents, side->variables, variables));
    side->emitter.add_outputs(contents);
  }
  Values inputs = yes.emitter.captured();
  inputs.insert(inputs.begin(), condition);
  const Attributes sides{{"then_branch", yes.emitter.builder()},
                         {"else_branch", no.emitter.builder()}};
  return add_caller(op, in_tenon_domain("If", inputs, sides), op.output_count(), variables);
}

Translation branch(OpContext& op) {
  if (!op.input(0)) return invalid("its condition is missing");
  const auto& options = op.options<format::If>();
  const Values arguments(op.inputs().begin() + 1, op.inputs().end());
  TENON_TRY_ASSIGN(const Values results, add_branches(op, op.input(0), arguments,
                                                      options.then_graph(), options.else_graph()));
  return identity_outputs(results);
}

// The indices of the loop arguments that the body changes.
Result<std::vector<size_t>> changing_arguments(const OpContext& op, int64_t body_graph) {
  TENON_TRY_ASSIGN(const format::SubGraph* graph, op.subgraphs().find(body_graph));
  const auto inputs = items_of(graph->inputs());
  const auto outputs = items_of(graph->outputs());
  if (inputs.size() != op.inputs().size() || outputs.size() != inputs.size())
    return invalid("its body has ", inputs.size(), " inputs and ", outputs.size(),
                   " outputs, but needs ", op.inputs().size(), " of each");
  std::vector<size_t> indices;
  for (size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i] != outputs[i]) indices.push_back(i);
  return indices;
}

// The condition is tested once before the loop, and again at the end of its body.
Translation loop(OpContext& op) {
  const auto& options = op.options<format::While>();
  TENON_TRY_ASSIGN(const auto changing, changing_arguments(op, options.body_graph()));
  TENON_TRY_ASSIGN(const Values starts, call_inline(op, options.condition_graph(), op.inputs()));
  TENON_TRY(check_count(starts, 1));

  TENON_TRY_ASSIGN(Emitter emitter, op.nested());
  NestedGraph body(op, std::move(emitter));
  body.emitter.add_input({TENON_INT64});
  body.emitter.add_input({TENON_BOOL});
  Values arguments(op.inputs().size());
  Values inputs{ValueId(), op.as_scalar(starts[0])};
  for (const size_t index : changing) {
    TensorType type = op.type(op.input(index));
    std::ranges::fill(type.dims, TENON_OPEN_DIM);  // They may change in the loop.
    arguments[index] = body.emitter.add_input(type);
    inputs.push_back(op.input(index));
  }
  Values fixed_inputs;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (std::ranges::binary_search(changing, index)) continue;
    arguments[index] = body.emitter.capture(op.input(index));
    if (body.emitter.captured().size() > fixed_inputs.size())
      fixed_inputs.push_back(arguments[index]);
  }
  inputs.insert(inputs.end(), body.emitter.captured().begin(), body.emitter.captured().end());

  TENON_TRY_ASSIGN(const Values next, body.call(options.body_graph(), arguments));
  TENON_TRY_ASSIGN(const Values goes_on, body.call(options.condition_graph(), next));
  Values outputs{body.emitter.as_scalar(goes_on[0])};
  for (const size_t index : changing) outputs.push_back(next[index]);
  // Loop-carried inputs must come first, so carrying the variables means carrying invariants too.
  const std::vector<Variable> variables = body.variables.captured();
  if (!variables.empty()) outputs.insert(outputs.end(), fixed_inputs.begin(), fixed_inputs.end());
  const size_t count = outputs.size() - 1;
  TENON_TRY(append_contents(outputs, body.variables, variables));
  body.emitter.add_outputs(outputs);

  const Attributes attributes{{"body", body.emitter.builder()},
                              {"carried", std::ssize(outputs) - 1}};
  TENON_TRY_ASSIGN(const Values carried,
                   add_caller(op, in_tenon_domain("Loop", inputs, attributes), count, variables));
  Values results = op.inputs();
  for (size_t i = 0; i < changing.size(); ++i) results[changing[i]] = carried[i];
  return identity_outputs(results);
}

Translation composite(OpContext& op) {
  TENON_TRY_ASSIGN(const Values results,
                   call_inline(op, op.options<format::Composite>().graph(), op.inputs()));
  return identity_outputs(results);
}

bool only_assigns_constants(const ModelFile& file, const format::SubGraph& graph) {
  return std::ranges::all_of(items_of(graph.operators()), [&](const format::Operator* op) {
    return file.builtin(*op) == Builtin::VAR_HANDLE ||
           file.builtin(*op) == Builtin::ASSIGN_VARIABLE;
  });
}

// An initialiser that only assigns constants sets the initial state. Any other runs in an If.
Translation call_once(OpContext& op) {
  const int64_t index = op.options<format::CallOnce>().graph();
  TENON_TRY_ASSIGN(const format::SubGraph* graph, op.subgraphs().find(index));
  Variables& variables = op.variables();
  const Variable flag{concat("called#", index), {TENON_BOOL}};
  const std::byte yes{1};
  TENON_TRY_ASSIGN(const ValueId is_done, op.builder().add_constant("", flag.type, {&yes, 1}));
  if (variables.is_untouched() && only_assigns_constants(op.subgraphs().file(), *graph)) {
    TENON_TRY(call_inline(op, index, {}));
    variables.start_from_assigned();
  } else {
    TENON_TRY_ASSIGN(const ValueId was_done, variables.read(flag));
    TENON_TRY(add_branches(op, was_done, {}, std::nullopt, index));
  }
  TENON_TRY(variables.assign(flag, is_done));
  return identity_outputs({});
}

// A handle is a constant that holds its variable's name, so it stays known inside subgraphs.
Translation make_handle(OpContext& op) {
  const auto& options = op.options<format::VarHandle>();
  const std::string name = concat(flatbuffers::GetString(options.container()), '/',
                                  flatbuffers::GetString(options.name()));
  return identity(op.constant(std::vector<uint8_t>(name.begin(), name.end()), {std::ssize(name)}));
}

Result<Variable> variable_of(const OpContext& op, TensorType type) {
  const Value handle = op.describe(op.input(0));
  if (!handle) return invalid("its handle is missing");
  if (!handle.has_data()) return unsupported("its variable handle is not a constant");
  const auto letters = handle.to_vector<char>();
  const std::string name(letters.begin(), letters.end());
  return Variable{name.starts_with('/') ? name.substr(1) : name, std::move(type)};
}

Translation read_variable(OpContext& op) {
  TENON_TRY_ASSIGN(const Variable source, variable_of(op, op.saved_type(Role::outputs, 0)));
  TENON_TRY_ASSIGN(const ValueId value, op.variables().read(source));
  return identity(value);
}

Translation assign_variable(OpContext& op) {
  if (!op.input(1)) return invalid("its value is missing");
  const bool is_fixed = op.describe(op.input(1)).type().is_fixed();
  TENON_TRY_ASSIGN(
      const Variable target,
      variable_of(op, is_fixed ? op.type(op.input(1)) : op.saved_type(Role::inputs, 1)));
  TENON_TRY(op.variables().assign(target, op.input(1)));
  return identity_outputs({});
}

}  // namespace

Translators control_translators() {
  return {
      {Builtin::ASSIGN_VARIABLE, assign_variable},
      {Builtin::CALL_ONCE, call_once},
      {Builtin::IF, branch},
      {Builtin::READ_VARIABLE, read_variable},
      {Builtin::STABLEHLO_COMPOSITE, composite},
      {Builtin::VAR_HANDLE, make_handle},
      {Builtin::WHILE, loop},
  };
}

}  // namespace tenon::tflite
