#include "host/builder_table.hpp"

#include "base/abi.hpp"
#include "host/foreign.hpp"
#include "host/plugin_operators.hpp"
#include "ops/infer_node.hpp"

namespace tenon::core {

template <Result<ValueId> (BuilderTable::*Add)(const tenon_new_value&)>
tenon_status BuilderTable::add_value(void* self, const tenon_new_value* value, tenon_value_id* out,
                                     const tenon_sink* errors) {
  return guard(errors, [&]() -> Result<> {
    TRY_ASSIGN(const ValueId added, (of(self).*Add)(read_struct(value)));
    of(self).add_value_views();
    if (out) *out = added.value();
    return {};
  });
}

BuilderTable::BuilderTable(const Limits& limits, PluginOperators& operators) : BuilderTable() {
  limits_ = limits;
  operators_ = &operators;
}

BuilderTable::BuilderTable(BuilderTable* parent)
    : root_(parent ? parent->root_ : this),
      depth_(parent ? parent->depth_ + 1 : 0),
      builder_(infer_node),
      table_{TENON_SIZED(tenon_builder), .self = this} {
  table_.add_input = add_value<&BuilderTable::add_input>;
  table_.add_constant = add_value<&BuilderTable::add_constant>;
  table_.add_node = [](void* self, const tenon_new_node* node, tenon_value_id* out,
                       const tenon_sink* errors) {
    return guard(errors, [&] { return of(self).add_node(read_struct(node), out); });
  };
  table_.add_output = [](void* self, tenon_value_id value, const char* name,
                         const tenon_sink* errors) {
    return guard(errors,
                 [&] { return of(self).builder_.add_output(ValueId(value), text_or(name)); });
  };
  table_.describe = [](void* self, tenon_value_id value) {
    const std::deque<ValueView>& views = of(self).views_;
    return value < views.size() ? views[value].get() : nullptr;
  };
  table_.add_graph = [](void* self, const tenon_builder** out, const tenon_sink* errors) {
    return guard(errors, [&] { return out ? of(self).add_graph(*out) : invalid("out is NULL"); });
  };
  table_.add_state = add_value<&BuilderTable::add_state>;
  table_.set_state = [](void* self, tenon_value_id state, tenon_value_id next,
                        const tenon_sink* errors) {
    return guard(errors, [&] { return of(self).set_state(ValueId(state), ValueId(next)); });
  };
  table_.add_metadata = [](void* self, const tenon_attribute* item, const tenon_sink* errors) {
    return guard(errors, [&]() -> Result<> {
      if (of(self).depth_ > 0) return invalid("an If or Loop subgraph cannot have metadata");
      return of(self).metadata_.add(read_struct(item));
    });
  };
}

Result<> BuilderTable::check_within(const Limits& limits) const {
  if (node_count_ > limits.nodes)
    return past_limit("the model has more nodes", "nodes", limits.nodes);
  if (greatest_depth_ > limits.nesting)
    return past_limit("subgraphs are nested deeper", "nesting", limits.nesting);
  return {};
}

Result<Constant> BuilderTable::contents(const tenon_new_value& value) {
  TRY_ASSIGN(const Bytes bytes,
             read_array(static_cast<const std::byte*>(value.data), value.size, "data"));
  for (const auto& file : files())
    if (file->contains(bytes)) return Constant::in_file(file, bytes);
  root_->copied_bytes_ += bytes.size();
  if (const uint64_t limit = root_->limits_.folded_bytes; root_->copied_bytes_ > limit)
    return past_limit("the constants that the importer computes take more bytes", "folded_bytes",
                      limit);
  return Constant::copy_of(bytes);
}

Result<ValueId> BuilderTable::add_input(const tenon_new_value& value) {
  TRY_ASSIGN(TensorType type, read_type(value.type));
  if (depth_ > 0) {
    TRY(check_type(type));
    return builder_.add_argument(text_or(value.name), std::move(type));
  }
  GraphInput details{.dim_names = read_dim_names(value.type)};
  if (value.data) {
    TRY_ASSIGN(details.default_data, contents(value));
  }
  return builder_.add_input(text_or(value.name), std::move(type), std::move(details));
}

Result<ValueId> BuilderTable::add_constant(const tenon_new_value& value) {
  TRY_ASSIGN(TensorType type, read_type(value.type, root_->parameters_));
  TRY_ASSIGN(Constant data, contents(value));
  return builder_.add_constant(text_or(value.name), std::move(type), std::move(data));
}

Result<ValueId> BuilderTable::add_state(const tenon_new_value& value) {
  std::string name = text_or(value.name);
  if (depth_ > 0) return invalid("state '{}' is inside an If or Loop subgraph", name);
  TRY_ASSIGN(const TensorType type, read_type(value.type));
  if (!type.has_rank) return invalid("state '{}' has no rank", name);
  name = formatted("{}@{}", name, state_count());  // The suffix keeps it apart from the inputs.
  tenon_new_value renamed = value;
  renamed.name = name.c_str();
  TRY_ASSIGN(const ValueId state, add_input(renamed));
  return next_values_[state] = state;
}

Result<> BuilderTable::set_state(ValueId state, ValueId next) {
  if (!next_values_.contains(state)) return invalid("value {} is not a state", state.value());
  if (!graph().values.contains(next)) return invalid("value {} does not exist", next.value());
  next_values_[state] = next;
  return {};
}

Result<> BuilderTable::add_graph(const tenon_builder*& out) {
  if (depth_ == root_->limits_.nesting)
    return past_limit("subgraphs are nested deeper", "nesting", depth_);
  root_->greatest_depth_ = std::max(root_->greatest_depth_, depth_ + 1);
  auto nested = std::make_unique<BuilderTable>(this);
  out = nested->table();
  nested_.emplace(out, std::move(nested));
  return {};
}

Result<Subgraph> BuilderTable::find_graph(const void* table) const {
  const auto found = nested_.find(table);
  if (found == nested_.end()) return invalid("it is not a graph from this builder's add_graph");
  return std::make_shared<const Graph>(found->second->finish());
}

Graph BuilderTable::finish() const {
  Graph whole = graph();
  std::ranges::stable_partition(whole.inputs, [this](const GraphInput& input) {
    return !next_values_.contains(input.value);
  });
  for (const auto& [state, next] : next_values_)
    whole.outputs.push_back({next, whole.values[state].name});
  return whole;
}

Result<> BuilderTable::add_node(const tenon_new_node& node, tenon_value_id* out) {
  TRY_ASSIGN(Node read, read_node(node, std::bind_front(&BuilderTable::find_graph, this)));
  TRY_ASSIGN(auto outputs, read_outputs(node));
  ++root_->node_count_;
  TRY(root_->check_within(root_->limits_));
  if (root_->operators_) {
    TRY_ASSIGN(read.op.definition, root_->operators_->find(read.op));
  }
  TRY_ASSIGN(const auto added, builder_.add_node(std::move(read), std::move(outputs)));
  add_value_views();
  if (out) std::ranges::transform(added, out, &ValueId::value);
  return {};
}

// Views are created eagerly, because `describe` could not report an allocation failure.
void BuilderTable::add_value_views() {
  for (ValueId id(views_.size()); graph().values.contains(id); id = ValueId(views_.size()))
    views_.emplace_back(id, graph().values[id]);
}

}  // namespace tenon::core
