#include "ops/catalog.hpp"

#include <map>

#include "ops/defs/families.hpp"

namespace tenon::core {
namespace {

using Catalog = std::multimap<std::string, OpSchema>;

Catalog make_catalog() {
  Catalog catalog;
  for (const auto family :
       {ops::algebra,           ops::attention,     ops::broadcasting, ops::control,
        ops::convolution,       ops::detection,     ops::gathering,    ops::generators,
        ops::gradient_formulas, ops::gradients,     ops::matrices,     ops::normalization,
        ops::pooling,           ops::probabilities, ops::quantization, ops::random,
        ops::rearranging,       ops::recurrent,     ops::reductions,   ops::resizing,
        ops::scattering,        ops::selecting,     ops::signals,      ops::slicing,
        ops::training,          ops::unary,         ops::views,        ops::warping})
    for (const OpSchema& schema : family()) catalog.emplace(schema.op.name, schema);
  return catalog;
}

const Catalog& the_catalog() {
  static const Catalog catalog = make_catalog();
  return catalog;
}

}  // namespace

const OpSchema* find_schema(const Operator& op) {
  for (auto [entry, end] = the_catalog().equal_range(op.name); entry != end; ++entry)
    if (entry->second.op == op) return &entry->second;
  return nullptr;
}

std::vector<const OpSchema*> all_schemas() {
  std::vector<const OpSchema*> schemas;
  for (const auto& [name, schema] : the_catalog()) schemas.push_back(&schema);
  return schemas;
}

// An operator without a schema might be random or have state.
bool is_foldable(const Operator& op) {
  const OpSchema* schema = find_schema(op);
  return schema && schema->kind != OpKind::random && schema->kind != OpKind::sized_by_kernel &&
         schema->kind != OpKind::control;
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
