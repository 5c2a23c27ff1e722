#include "ops/catalog.hpp"

#include <map>

#include "ops/defs/families.hpp"

namespace tenon::core {
namespace {

// Every pass looks up every node, and most names already differ in length.
struct ShorterFirst {
  bool operator()(std::string_view a, std::string_view b) const {
    return a.size() != b.size() ? a.size() < b.size() : a < b;
  }
};
using Catalog = std::multimap<std::string_view, const OpSchema*, ShorterFirst>;

Catalog make_catalog() {
  Catalog catalog;
  using namespace ops;
  for (const Family family : {attention_family,    binary_family,         control_flow_family,
                              convolution_family,  data_movement_family,  detection_family,
                              gather_family,       generators_family,     gradient_formulas_family,
                              gradients_family,    image_sampling_family, linear_algebra_family,
                              matmul_family,       normalization_family,  pooling_family,
                              quantization_family, random_family,         recurrent_family,
                              reductions_family,   reshape_family,        resize_family,
                              scatter_family,      selection_family,      signals_family,
                              slicing_family,      softmax_family,        training_family,
                              transformer_family,  unary_family,          packing_family,
                              state_space_family})
    for (const OpSchema& schema : family) catalog.emplace(schema.op.name, &schema);
  return catalog;
}

const Catalog& the_catalog() {
  static const Catalog catalog = make_catalog();
  return catalog;
}

}  // namespace

const OpSchema* find_schema(const Operator& op) {
  for (auto [entry, end] = the_catalog().equal_range(op.name); entry != end; ++entry)
    if (const OpName& known = entry->second->op;
        known.domain == op.domain && known.version == op.version && !op.definition)
      return entry->second;
  return nullptr;
}

bool is_revision(const Operator& op) {
  return op.version == recent_onnx_version && find_schema(Operator::onnx(op.name));
}

std::vector<const OpSchema*> all_schemas() {
  const std::multimap<std::string_view, const OpSchema*> by_name(the_catalog().begin(),
                                                                 the_catalog().end());
  return transformed(by_name, &Catalog::value_type::second);
}

// An operator without a schema might be random or have state.
bool is_foldable(const Operator& op) {
  const OpSchema* schema = find_schema(op);
  return schema && schema->kind != OpKind::random && schema->kind != OpKind::sized_by_kernel &&
         schema->kind != OpKind::control;
}

bool is_one_of(const Node& node, std::initializer_list<std::string_view> names) {
  return find_schema(node.op) && std::ranges::count(names, node.op.name) > 0;
}

OpKind kind_of(const Operator& op) {
  const OpSchema* schema = find_schema(op);
  return schema ? schema->kind : OpKind::general;
}

bool decides_shape(const Operator& op, size_t input) {
  if (op.definition) return input < 64 && ((op.definition->shaping_inputs >> input) & 1) != 0;
  const OpSchema* schema = find_schema(op);
  return schema && schema->port(input).decides_shape;
}

}  // namespace tenon::core
