// If, Loop and Append. The core runs these itself, so they have no kernels.
#include <algorithm>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"
#include "ops/subgraph.hpp"

namespace tenon::core::ops {
namespace {

Result<std::vector<Value>> subgraph_arguments(const NodeReader& node, size_t first) {
  std::vector<Value> values;
  for (size_t i = first; i < node.input_count(); ++i) {
    if (!node.has_input(i)) return invalid("its input {} is missing", i);
    values.push_back(node.stored(i));
  }
  return values;
}

Result<> check_counts(const Graph& graph, Name name, size_t inputs, size_t outputs) {
  if (graph.inputs.size() == inputs && graph.outputs.size() >= outputs) return {};
  return invalid("its {} has {} inputs and {} outputs, but needs {} and {}", name,
                 graph.inputs.size(), graph.outputs.size(), inputs, outputs);
}

Result<TensorTypes> output_types(const Graph& graph, std::span<const Value> arguments) {
  TRY_ASSIGN(const Graph typed, specialize(graph, arguments));
  TensorTypes types;
  for (const GraphOutput& output : typed.outputs) types.push_back(typed.values[output.value].type);
  return types;
}

// Exporters use If to guard code that is valid only for some shapes. So a branch that fails shape
// inference is an error only when it is taken.
Result<TensorTypes> infer_if(InferenceContext& node) {
  TRY_ASSIGN(const auto arguments, subgraph_arguments(node, first_branch_argument));
  const auto branch = [&](bool condition) -> const Graph& {
    return *node.attribute<Subgraph>(branch_name(condition));
  };
  const auto types_of = [&](bool condition) {
    return with_context(output_types(branch(condition), arguments),
                        [&] { return branch_name(condition); });
  };
  for (const bool condition : {true, false})
    TRY(check_counts(branch(condition), branch_name(condition), arguments.size(),
                     node.output_count()));
  if (const auto condition = node.contents(0))
    return types_of(is_true(*condition))
        .value_or(TensorTypes(node.output_count(), TensorType::unknown()));

  Result<TensorTypes> types = types_of(true);
  Result<TensorTypes> others = types_of(false);
  if (!others) return types;
  if (!types) return others;
  for (size_t i = 0; i < node.output_count(); ++i) {
    TRY_ASSIGN((*types)[i], with_context(union_type((*types)[i], (*others)[i]), "output {}", i));
  }
  return types;
}

// Each level of nesting multiplies the cost of shape inference by up to four.
constexpr size_t max_loop_depth = 6;

size_t loop_depth(const Graph& graph) {
  size_t deepest = 0;
  for (const Node& node : graph.nodes)
    for (const Attribute& attribute : node.attributes)
      if (const auto* inner = std::get_if<Subgraph>(&attribute.value))
        deepest = std::max(deepest, loop_depth(**inner) + (node.op.name == "Loop" ? 1 : 0));
  return deepest;
}

TensorType stack_of(TensorType row) {
  if (row.has_rank) row.dims.insert(row.dims.begin(), open_dim);
  return row;
}

Result<TensorTypes> infer_loop(InferenceContext& node) {
  TRY_ASSIGN(const auto inputs, subgraph_arguments(node, first_carried));
  const auto carried = static_cast<size_t>(node.attribute<int64_t>("carried"));
  if (carried > inputs.size())
    return invalid("it has {} loop-carried values, but only {} initial values", carried,
                   inputs.size());
  const Graph& body = *node.attribute<Subgraph>("body");
  TRY(check_counts(body, "body", first_carried + inputs.size(),
                   1 + std::max(carried, node.output_count())));

  if (loop_depth(body) >= max_loop_depth)
    return fail(TENON_UNSUPPORTED, "loops are nested more than {} deep", max_loop_depth);

  // A body that fails shape inference is an error only when it runs.
  const Result<Graph> typed = specialize_body(body, carried, inputs);
  TensorTypes types;
  for (size_t i = 0; i < carried; ++i)
    types.push_back(typed ? typed->values[typed->inputs[first_carried + i].value].type
                          : inputs[i].type);
  for (size_t i = carried; i < node.output_count(); ++i)
    types.push_back(typed ? stack_of(typed->values[typed->outputs[1 + i].value].type)
                          : TensorType::unknown());
  return types;
}

// Append stores the growing axis first. This prints a shape in the model's own axis order.
std::string as_in_model(const NodeReader& node, Dims dims) {
  const int64_t axis = node.attribute<int64_t>("axis");
  if (axis > 0 && axis < std::ssize(dims))
    std::rotate(dims.begin(), dims.begin() + 1, dims.begin() + axis + 1);
  return to_string(dims);
}

// Append is a Concat along the first axis.
Result<TensorTypes> infer_append(InferenceContext& node) {
  TensorType whole = node.stored(0).type;
  const Dims rows = node.input(1).dims;
  TRY(check_min_rank(whole.dims, 1));
  if (rows.size() != whole.rank() ||
      !std::equal(rows.begin() + 1, rows.end(), whole.dims.begin() + 1, may_equal))
    return invalid("the shapes {} and {} cannot be joined", as_in_model(node, whole.dims),
                   as_in_model(node, rows));
  TRY_ASSIGN(whole.dims[0], add_dims(whole.dims[0], rows[0]));
  for (size_t axis = 1; axis < rows.size(); ++axis)
    whole.dims[axis] = merge_dim(whole.dims[axis], rows[axis]);
  return TensorTypes{whole};
}

constexpr OpSchemas control_flow_table() {
  const Port arguments = Port{"arguments"}.variadic().mixed().optional();
  return {
      {.op = tenon_op("If"),
       .inputs = {Port{"cond", elements::boolean}.scalar(), arguments},
       .attributes = {attribute::required(branch_name(true), TENON_ATTRIBUTE_GRAPH),
                      attribute::required(branch_name(false), TENON_ATTRIBUTE_GRAPH)},
       .infer = infer_if,
       .kind = OpKind::control,
       .max_outputs = SIZE_MAX},
      {.op = tenon_op("Loop"),
       .inputs = {Port{"M", {TENON_INT64}}.optional().scalar(),
                  Port{"cond", elements::boolean}.optional().scalar(), arguments},
       .attributes = {attribute::required("body", TENON_ATTRIBUTE_GRAPH),
                      attribute::required("carried", TENON_ATTRIBUTE_INT)},
       .infer = infer_loop,
       .kind = OpKind::control,
       .max_outputs = SIZE_MAX},
      {.op = tenon_op("Append"),
       .inputs = {{"data", elements::numbers | elements::boolean}, Port{"rows"}.like(0)},
       .attributes = {attribute::with_default("axis", 0)},
       .infer = infer_append,
       .kind = OpKind::append},
  };
}

}  // namespace

const Family control_flow_family = kept_schemas<control_flow_table>;

}  // namespace tenon::core::ops
