// The plugin's entry points. Adds an ONNX model's inputs, nodes and outputs to the graph.
#include "export/exporter.hpp"
#include "import/graph_importer.hpp"

namespace tenon::onnx {
namespace {

// Before this version every initializer had to be listed as an input.
constexpr int64_t first_ir_with_defaults = 4;

Status add_input(const ValueInfoProto& input, Scope& scope, TensorReader& tensors) {
  const std::string name(input.name);
  const std::string context = concat("input '", name, "'");
  std::optional<TensorType> type = input.type;
  Contents fallback;
  if (const TensorProto* initializer = scope.stored(input.name)) {
    TENON_TRY_ASSIGN(fallback, tensors.read(*initializer).context(context));
    // Empty bytes mean "no default" to the builder, so an empty initializer stays a constant.
    if (fallback.bytes().empty()) return {};
    type = initializer->type;
  }
  if (!type) return unsupported(context, " is not a tensor, and only tensors are supported");
  TENON_TRY(check_element(type->element).context(context));
  TENON_TRY_ASSIGN(const ValueId value, scope.builder().add_input(name, *type, fallback.bytes()));
  scope.define(input.name, value);
  return {};
}

Status add_output(Name name, const Operand& output, Builder builder) {
  const auto* tensor = std::get_if<ValueId>(&output);
  if (!tensor)
    return unsupported("output '", name, "' is a sequence, and only tensors are supported");
  return builder.add_output(std::string(name), *tensor);
}

Status import_model(const Import& import) {
  if (!import.signature().empty())
    return fail(TENON_NOT_FOUND, "there is no signature '", import.signature(),
                "': an ONNX model has none");
  TENON_TRY_ASSIGN(const ModelProto model, parse_model(import.bytes()));
  TensorReader tensors(import);
  Scope scope(import.builder(), tensors);
  scope.enter(model.graph);
  for (const ValueInfoProto& input : model.graph.inputs)
    if (model.ir_version >= first_ir_with_defaults || !scope.stored(input.name))
      TENON_TRY(add_input(input, scope, tensors));
  TENON_TRY_ASSIGN(const Operands outputs, GraphImporter(model, tensors).add_main_graph(scope));
  for (size_t i = 0; i < outputs.size(); ++i)
    TENON_TRY(add_output(model.graph.outputs[i].name, outputs[i], scope.builder()));
  return {};
}

}  // namespace
}  // namespace tenon::onnx

TENON_EXPORT_IMPORTER_AND_EXPORTER(tenon::onnx::import_model, tenon::onnx::export_model)
