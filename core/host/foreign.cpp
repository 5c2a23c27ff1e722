#include "host/foreign.hpp"

#include "base/abi.hpp"
#include "ir/verifier.hpp"

namespace tenon::core {
namespace {

template <class T, class Container = std::vector<T>>
Result<Container> read_list(const void* items, uint64_t count, std::string_view what) {
  TRY_ASSIGN(const auto list, read_array(static_cast<const T*>(items), count, what));
  return Container(list.begin(), list.end());
}

template <class T>
Result<AttributeValue> read_scalar_attribute(const tenon_attribute& attribute) {
  TRY_ASSIGN(const auto number, read_list<T>(attribute.data, 1, "its data"));
  return number[0];
}

template <class T, class Container = std::vector<T>>
Result<AttributeValue> read_list_attribute(const tenon_attribute& attribute) {
  return read_list<T, Container>(attribute.data, attribute.count, "its data");
}

Result<AttributeValue> read_strings_attribute(const tenon_attribute& attribute) {
  return read_texts(static_cast<const char* const*>(attribute.data), attribute.count, "its data");
}

Result<AttributeValue> read_tensor_attribute(const tenon_attribute& attribute) {
  TRY_ASSIGN(const TensorType type, read_type(attribute.tensor_type));
  TRY_ASSIGN(const Bytes bytes, read_array(static_cast<const std::byte*>(attribute.data),
                                           attribute.count, "its data"));
  TensorAttribute tensor{type, Constant::copy_of(bytes)};
  TRY(check_contents(tensor.type, tensor.data));
  return tensor;
}

Result<AttributeValue> read_attribute(const tenon_attribute& attribute,
                                      const GraphFinder& find_graph) {
  if (attribute.kind == TENON_ATTRIBUTE_GRAPH) return find_graph(attribute.data);
  // In the order of tenon_attribute_kind.
  constexpr Result<AttributeValue> (*readers[])(const tenon_attribute&) = {
      read_scalar_attribute<int64_t>,
      read_scalar_attribute<float>,
      read_list_attribute<char, std::string>,
      read_list_attribute<int64_t>,
      read_list_attribute<float>,
      read_strings_attribute,
      read_tensor_attribute};
  const size_t index = attribute.kind - TENON_ATTRIBUTE_INT;
  if (index >= std::size(readers))
    return fail(TENON_UNSUPPORTED, "its kind {} is unknown", attribute.kind);
  return readers[index](attribute);
}

Result<Quantization> read_quantization(const tenon_quantization& foreign, ParameterStore& store) {
  TRY_ASSIGN(const auto scales, read_array(foreign.scales, foreign.count, "scales"));
  return Quantization{foreign.axis, foreign.block_size, store.scales(scales),
                      store.zero_points(foreign.zero_points, foreign.count)};
}

}  // namespace

Result<std::vector<std::string>> read_texts(const char* const* items, uint64_t count,
                                            std::string_view what) {
  TRY_ASSIGN(const auto pointers, read_array(items, count, what));
  return transformed(pointers, [](const char* text) { return text_or(text); });
}

Result<TensorType> read_type(const tenon_tensor_type* foreign) {
  const MappedFiles none;
  ParameterStore store(none);
  return read_type(foreign, store);
}

Result<TensorType> read_type(const tenon_tensor_type* foreign, ParameterStore& store) {
  if (!foreign) return TensorType::unknown();
  const tenon_tensor_type given = read_struct(foreign);
  TensorType type{.element = given.element, .has_rank = given.rank >= 0};
  TRY_ASSIGN(type.dims, read_list<int64_t>(given.dims, std::max(given.rank, 0), "dims"));
  if (given.quantization) {
    TRY_ASSIGN(Quantization parameters, read_quantization(read_struct(given.quantization), store));
    type.quantization = std::make_shared<const Quantization>(std::move(parameters));
  }
  return type;
}

std::vector<std::string> read_dim_names(const tenon_tensor_type* foreign) {
  const tenon_tensor_type given = read_struct(foreign);
  std::vector<std::string> names;
  for (int32_t axis = 0; given.dim_names && axis < given.rank; ++axis)
    names.push_back(text_or(given.dim_names[axis]));
  return names;
}

Result<Node> read_node(const tenon_new_node& foreign, const GraphFinder& find_graph) {
  Node node{.op = Operator{text_or(foreign.domain), text_or(foreign.op), foreign.version},
            .name = text_or(foreign.name)};
  if (node.op.name.empty()) return invalid("node '{}' names no operator", node.name);
  TRY_ASSIGN(const auto inputs, read_array(foreign.inputs, foreign.input_count, "inputs"));
  for (const tenon_value_id input : inputs) node.inputs.emplace_back(input);
  TRY_ASSIGN(const auto attributes,
             read_structs(foreign.attributes, foreign.attribute_count, "attributes"));
  for (const tenon_attribute& attribute : attributes) {
    const std::string name = text_or(attribute.name);
    TRY_ASSIGN(AttributeValue value, with_context(read_attribute(attribute, find_graph),
                                                  "attribute '{}' of node '{}'", name, node.name));
    set_attribute(node.attributes, name, std::move(value));
  }
  return node;
}

Result<std::vector<NewOutput>> read_outputs(const tenon_new_node& foreign) {
  TRY_ASSIGN(const auto declared, read_array(foreign.outputs, foreign.output_count, "outputs"));
  std::vector<NewOutput> outputs(declared.size());
  for (size_t i = 0; i < declared.size(); ++i) {
    if (!declared[i]) continue;
    const tenon_new_value output = read_struct(declared[i]);
    TRY_ASSIGN(TensorType type, read_type(output.type));
    outputs[i] = Value{text_or(output.name), std::move(type)};
  }
  return outputs;
}

}  // namespace tenon::core
