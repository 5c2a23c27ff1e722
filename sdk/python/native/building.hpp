// Bindings for the graph builder. Python refers to values by their integer ids.
#pragma once

#include "convert.hpp"

namespace tenon::python {

inline Attribute::Data attribute_of(const py::handle& value) {
  using Plain =
      std::variant<int64_t, float, std::string, Dims, std::vector<float>, std::vector<std::string>>;
  if (!py::isinstance<py::array>(value))
    return std::visit([](const auto& plain) { return Attribute::Data(plain); },
                      value.cast<Plain>());
  const BatchTensor tensor = tensor_of(value.cast<py::array>());
  return TensorAttribute{TensorType{tensor.element, tensor.dims}, bytes_of(tensor).to_vector()};
}

inline std::vector<tenon_value_id> add_node(
    const GraphBuilder& builder, const std::string& domain, const std::string& op,
    std::optional<uint32_t> version, const std::vector<std::optional<tenon_value_id>>& inputs,
    const py::dict& attributes, size_t output_count) {
  NewNode node{.op = op,
               .outputs = std::vector<NewOutput>(output_count),
               .domain = domain,
               .version = version};
  for (const auto& input : inputs) node.inputs.push_back({input.value_or(TENON_NO_VALUE)});
  for (const auto& [name, value] : attributes)
    node.attributes.push_back({name.cast<std::string>(), attribute_of(value)});
  std::vector<tenon_value_id> ids;
  for (const ValueId output : or_throw(builder.add_node(node))) ids.push_back(output.id);
  return ids;
}

inline void add_building(py::module_& module) {
  using Self = const GraphBuilder&;
  py::class_<GraphBuilder>(module, "Builder")
      .def(py::init([] { return or_throw(GraphBuilder::create()); }))
      .def("add_input",
           [](Self self, const std::string& name, const std::string& element, const Dims& dims,
              const std::vector<std::string>& dim_names) {
             return or_throw(self.add_input(name, {element_named(element), dims, dim_names})).id;
           })
      .def("add_constant",
           [](Self self, const std::string& name, const py::array& array) {
             const BatchTensor tensor = tensor_of(array);
             return or_throw(
                        self.add_constant(name, {tensor.element, tensor.dims}, bytes_of(tensor)))
                 .id;
           })
      .def("add_node", add_node)
      .def("add_output", [](Self self, const std::string& name,
                            tenon_value_id value) { or_throw(self.add_output(name, {value})); })
      .def("describe", [](Self self, tenon_value_id value) {
        const Value described = self.describe({value});
        if (!described) throw ErrorException(invalid("there is no value ", value));
        return port_of(described);
      });
}

}  // namespace tenon::python
