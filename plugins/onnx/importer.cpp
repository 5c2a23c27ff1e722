// Adds an ONNX model's inputs, nodes and outputs to the graph.
#include <algorithm>

#include "order.hpp"
#include "scope.hpp"
#include "upgrade.hpp"

namespace tenon::onnx {
namespace {

// Before this version every initializer had to be listed as an input.
constexpr int64_t first_ir_with_defaults = 4;

std::string name_of(const NodeProto& node) {
  return std::string(node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name);
}

class Importer {
 public:
  Importer(const Import& import, const ModelProto& model)
      : model_(model),
        builder_(import.builder()),
        tensors_(import),
        scope_(builder_, tensors_, model.graph) {}

  Status run() {
    for (const ValueInfoProto& input : model_.graph.inputs) TENON_TRY(add_input(input));
    TENON_TRY_ASSIGN(const auto nodes, sorted_nodes(model_.graph));
    for (const NodeProto* node : nodes) TENON_TRY(add_node(*node));
    for (const ValueInfoProto& output : model_.graph.outputs) {
      TENON_TRY_ASSIGN(const ValueId value, scope_.find(output.name));
      TENON_TRY(builder_.add_output(std::string(output.name), value));
    }
    return {};
  }

 private:
  Status add_input(const ValueInfoProto& input) {
    const std::string name(input.name);
    const std::string context = concat("input '", name, "'");
    std::optional<TensorType> type = input.type;
    Contents fallback;
    if (const TensorProto* initializer = scope_.stored(input.name)) {
      if (model_.ir_version < first_ir_with_defaults) return {};
      TENON_TRY_ASSIGN(fallback, tensors_.read(*initializer).context(context));
      // The builder takes no bytes to mean no default.
      if (fallback.bytes().empty()) return {};
      type = initializer->type;
    }
    if (!type) return unsupported(context, " is not a tensor, and only tensors are supported");
    TENON_TRY(check_element(type->element).context(context));
    TENON_TRY_ASSIGN(const ValueId value, builder_.add_input(name, *type, fallback.bytes()));
    scope_.define(input.name, value);
    return {};
  }

  Result<int64_t> opset_of(const NodeProto& node) const {
    const auto opset = std::ranges::find(model_.opsets, node.domain, &OpsetProto::domain);
    if (opset != model_.opsets.end() && opset->version > 0 && opset->version <= UINT32_MAX)
      return opset->version;
    return invalid("the ONNX model is truncated or damaged: it gives no version for the domain '",
                   node.domain, "' of ", node.op);
  }

  Status add_node(const NodeProto& proto) {
    TENON_TRY_ASSIGN(const int64_t opset, opset_of(proto));
    if (proto.domain.empty() && proto.op == "Constant") return define_constant(proto);

    NewNode node{.op = std::string(proto.op),
                 .outputs = {},
                 .name = name_of(proto),
                 .domain = std::string(proto.domain)};
    if (!proto.domain.empty()) node.version = static_cast<uint32_t>(opset);
    for (const Name output : proto.outputs)
      node.outputs.push_back({std::string(output), scope_.declared_type(output), output.empty()});
    Status obstacle;
    TENON_TRY(read_inputs(proto, node, obstacle));
    TENON_TRY(read_attributes(proto, node, obstacle));

    auto outputs = obstacle ? add_upgraded(node, opset) : obstacle.error();
    if (!outputs && outputs.error().code() == TENON_UNSUPPORTED)
      outputs = add_untranslated(std::move(node), opset, outputs.error());
    if (!outputs) return outputs.error();
    for (size_t i = 0; i < proto.outputs.size(); ++i)
      scope_.define(proto.outputs[i], (*outputs)[i]);
    return {};
  }

  // These two leave out what tenon cannot express, and say so in `obstacle`.
  Status read_inputs(const NodeProto& proto, NewNode& node, Status& obstacle) {
    for (const std::vector<Name>& names : {proto.inputs, captured_names(proto)})
      for (const Name name : names) {
        const Result<ValueId> input = scope_.find(name);
        if (!input && input.error().code() != TENON_UNSUPPORTED) return input.error();
        if (!input) obstacle = input.error();
        node.inputs.push_back(input ? *input : ValueId());
      }
    while (!node.inputs.empty() && !node.inputs.back()) node.inputs.pop_back();
    return {};
  }

  Status read_attributes(const NodeProto& proto, NewNode& node, Status& obstacle) {
    for (const AttributeProto& attribute : proto.attributes) {
      auto value = value_of(attribute).context("attribute '", attribute.name, "'");
      if (value) {
        node.attributes.push_back({std::string(attribute.name), *std::move(value)});
      } else if (value.error().code() == TENON_UNSUPPORTED) {
        obstacle = value.error();
      } else {
        return value.error().context(proto.op, " node '", node.name, "'");
      }
    }
    return {};
  }

  Result<Attribute::Data> value_of(const AttributeProto& attribute) {
    if (!attribute.graphs.empty()) return unsupported("subgraphs are not supported");
    if (attribute.tensor) {
      TENON_TRY_ASSIGN(const Contents contents, tensors_.read(*attribute.tensor));
      return TensorAttribute{attribute.tensor->type, contents.bytes().to_vector()};
    }
    if (attribute.plain) return *attribute.plain;
    return unsupported("its kind of value is not supported");
  }

  Result<std::vector<ValueId>> add_upgraded(const NewNode& node, int64_t opset) const {
    if (!node.domain.empty()) return builder_.add_node(node);
    Draft draft(builder_, node, opset);
    upgrade(draft);
    auto outputs = draft.finish();
    if (outputs || outputs.error().code() != TENON_INVALID) return outputs;
    if (opset >= oldest_opset && opset <= TENON_ONNX_OP_VERSION) return outputs;
    // What breaks the rules that we know may be right by those of its own opset.
    return unsupported("tenon reads opsets ", oldest_opset, " to ", int{TENON_ONNX_OP_VERSION},
                       ", by which this is wrong: ", outputs.error().message());
  }

  Result<std::vector<ValueId>> add_untranslated(NewNode node, int64_t opset,
                                                const Error& reason) const {
    // At tenon's own version the name would stand for the operator that the core knows.
    const bool is_standard = node.domain.empty() && opset == TENON_ONNX_OP_VERSION;
    node.version = static_cast<uint32_t>(is_standard ? opset - 1 : opset);
    node.attributes.push_back({"unsupported", reason.message()});
    return builder_.add_node(node);
  }

  Status define_constant(const NodeProto& node) {
    const AttributeProto* value = node.attributes.size() == 1 ? node.attributes.data() : nullptr;
    if (node.outputs.size() != 1 || !value || (!value->tensor && !value->plain))
      return invalid("Constant node '", name_of(node), "' must have one value and one output");
    scope_.define(node.outputs[0],
                  value->tensor ? *value->tensor : listed_.emplace_back(as_tensor(*value->plain)));
    return {};
  }

  const ModelProto& model_;
  Builder builder_;
  TensorReader tensors_;
  Scope scope_;
  std::deque<TensorProto> listed_;  ///< The constants that were given as numbers or strings.
};

Status import_model(const Import& import) {
  TENON_TRY_ASSIGN(const ModelProto model, parse_model(import.bytes()));
  return Importer(import, model).run();
}

}  // namespace
}  // namespace tenon::onnx

TENON_EXPORT_IMPORTER(tenon::onnx::import_model)
