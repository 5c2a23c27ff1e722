#include "ops/catalog.hpp"

#include <map>

#include "ops/families.hpp"

namespace tenon::core {
namespace {

using Catalog = std::multimap<std::string, OpSchema>;

Catalog make_catalog() {
  Catalog catalog;
  for (const auto family :
       {ops::attention, ops::broadcasting, ops::control, ops::convolution, ops::detection,
        ops::gathering, ops::generators, ops::matrices, ops::normalization, ops::pooling,
        ops::quantization, ops::rearranging, ops::recurrent, ops::reductions, ops::resizing,
        ops::slicing, ops::unary, ops::views})
    for (const OpSchema& schema : family()) catalog.emplace(schema.op.name, schema);
  return catalog;
}

}  // namespace

const OpSchema* find_schema(const Operator& op) {
  static const Catalog catalog = make_catalog();
  for (auto [entry, end] = catalog.equal_range(op.name); entry != end; ++entry)
    if (entry->second.op == op) return &entry->second;
  return nullptr;
}

OpKind kind_of(const Operator& op) {
  const OpSchema* schema = find_schema(op);
  return schema ? schema->kind : OpKind::general;
}

}  // namespace tenon::core
