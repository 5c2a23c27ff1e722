#include "host/builder_table.hpp"

#include "base/abi.hpp"
#include "host/foreign.hpp"
#include "ops/infer.hpp"

namespace tenon::core {

template <Result<ValueId> (BuilderTable::*Add)(const tenon_new_value&)>
tenon_status BuilderTable::add_value(void* self, const tenon_new_value* value, tenon_value_id* out,
                                     const tenon_sink* errors) {
  return guard(errors, [&]() -> Result<> {
    TRY_ASSIGN(const ValueId added, (of(self).*Add)(read_struct(value)));
    if (out) *out = added.value();
    return {};
  });
}

BuilderTable::BuilderTable()
    : builder_(infer_node), table_{TENON_SIZED(tenon_builder), .self = this} {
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
    return of(self).describe(ValueId(value));
  };
}

Result<Constant> BuilderTable::contents(const tenon_new_value& value) const {
  TRY_ASSIGN(const Bytes bytes,
             read_array(static_cast<const std::byte*>(value.data), value.size, "data"));
  for (const auto& file : files_)
    if (file->contains(bytes)) return Constant::in_file(file, bytes);
  return Constant::copy_of(bytes);
}

Result<ValueId> BuilderTable::add_input(const tenon_new_value& value) {
  TRY_ASSIGN(TensorType type, read_type(value.type));
  GraphInput details{.dim_names = read_dim_names(value.type)};
  if (value.data) {
    TRY_ASSIGN(details.default_data, contents(value));
  }
  return builder_.add_input(text_or(value.name), std::move(type), std::move(details));
}

Result<ValueId> BuilderTable::add_constant(const tenon_new_value& value) {
  TRY_ASSIGN(TensorType type, read_type(value.type));
  TRY_ASSIGN(Constant data, contents(value));
  return builder_.add_constant(text_or(value.name), std::move(type), std::move(data));
}

Result<> BuilderTable::add_node(const tenon_new_node& node, tenon_value_id* out) {
  TRY_ASSIGN(Node read, read_node(node));
  TRY_ASSIGN(auto outputs, read_outputs(node));
  TRY_ASSIGN(const auto added, builder_.add_node(std::move(read), std::move(outputs)));
  if (out) std::ranges::transform(added, out, &ValueId::value);
  return {};
}

const tenon_value* BuilderTable::describe(ValueId value) noexcept {
  const tenon_value* view = nullptr;
  guard(nullptr, [&] {
    if (graph().values.contains(value))
      view = described_.try_emplace(value, value, graph().values[value]).first->second.get();
    return Result<>();
  });
  return view;
}

}  // namespace tenon::core
