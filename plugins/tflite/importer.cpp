// Adds a TFLite or circle model's inputs, operators and outputs to the graph.
#include <tenon/cpp/importer.hpp>

#include <algorithm>
#include <set>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

Rules all_rules() {
  Rules rules;
  for (const auto family : {convolution_rules, elementwise_rules, image_rules, indexing_rules,
                            matrix_rules, reduction_rules, resize_rules, shape_rules})
    std::ranges::move(family(), std::back_inserter(rules));
  return rules;
}

class Importer {
 public:
  Importer(const ModelFile& file, Builder builder)
      : file_(file), builder_(builder), tensors_(file, builder) {}

  Status run() {
    const format::SubGraph& graph = file_.graph();
    if (file_.is_circle() && graph.data_format() != 0)
      return unsupported("circle's channels-first data format is not supported");
    for (const int32_t input : items_of(graph.inputs())) TENON_TRY(add_input(input));
    for (const format::Operator* op : items_of(graph.operators())) TENON_TRY(add_operator(*op));
    for (const int32_t output : items_of(graph.outputs())) {
      TENON_TRY_ASSIGN(const ValueId value, tensors_.value(output));
      TENON_TRY(builder_.add_output(tensors_.name(output), value));
    }
    return {};
  }

 private:
  Status add_input(int32_t index) {
    std::string name = tensors_.name(index);
    if (!input_names_.insert(name).second) name = concat(name, '_', index);
    TENON_TRY_ASSIGN(const TensorType type, tensors_.type(index));
    TENON_TRY_ASSIGN(const ValueId value, builder_.add_input(name, type));
    tensors_.define(index, value);
    return {};
  }

  Status add_operator(const format::Operator& op) {
    Status obstacle;
    TENON_TRY_ASSIGN(NewNode node, as_written(op, obstacle));
    auto values = obstacle ? add_translated(op, node) : obstacle.error();
    if (!values && values.error().code() == TENON_UNSUPPORTED)
      values = add_untranslated(node, values.error());
    if (!values) return values.error().context(node.op, " '", node.name, "'");
    for (uint32_t i = 0; i < values->size(); ++i)
      tensors_.define(op.outputs()->Get(i), (*values)[i]);
    return {};
  }

  // The operator under the file's own name. What tenon cannot express of its operands is left
  // out, and `obstacle` says so.
  Result<NewNode> as_written(const format::Operator& op, Status& obstacle) {
    NewNode node = named(op);
    for (const int32_t index : items_of(op.inputs())) {
      const Result<ValueId> input = tensors_.value(index);
      if (!input && input.error().code() != TENON_UNSUPPORTED) return input.error();
      if (!input) obstacle = input.error();
      node.inputs.push_back(input ? *input : ValueId());
    }
    for (const int32_t index : items_of(op.outputs())) {
      Result<TensorType> type = tensors_.type(index);
      if (!type && type.error().code() != TENON_UNSUPPORTED) return type.error();
      if (!type) obstacle = type.error();
      NewOutput& output = node.outputs.emplace_back(NewOutput{tensors_.name(index)});
      if (!type) continue;
      type->has_rank = !type->dims.empty() || file_.tensor(index).has_rank();
      output.type = *std::move(type);
    }
    // The converter names a tensor after all that it merged, "a;b;c", which can run to pages.
    if (!node.outputs.empty())
      node.name = node.outputs[0].name.substr(0, node.outputs[0].name.find(';'));
    return node;
  }

  NewNode named(const format::Operator& op) const {
    const Builtin code = file_.builtin(op);
    NewNode node{.op = format::EnumNameBuiltin(code),
                 .outputs = {},
                 .domain = code < Builtin::ADD ? "circle" : "tflite"};
    if (node.op.empty() || !is_defined(code)) node.op = concat("BUILTIN_", static_cast<int>(code));
    if (code == Builtin::CUSTOM) {
      const Bytes options = file_.custom_options(op);
      const std::string_view text(reinterpret_cast<const char*>(options.data()), options.size());
      node.op = file_.custom_name(op);
      node.domain = "tflite.custom";
      node.attributes = {{"options", std::string(text)}};
    }
    return node;
  }

  bool is_defined(Builtin code) const { return code >= Builtin::ADD || file_.is_circle(); }

  Result<std::vector<ValueId>> add_translated(const format::Operator& op,
                                              const NewNode& node) const {
    const Builtin code = file_.builtin(op);
    const auto rule = std::ranges::find_if(rules_, [&](const Rule& candidate) {
      return candidate.code == code &&
             (code != Builtin::CUSTOM || candidate.custom_name == node.op);
    });
    if (rule == rules_.end() || !is_defined(code)) return builder_.add_node(node);
    if (node.inputs.empty() || !node.inputs[0] || node.outputs.empty())
      return file_.damaged("the operator lacks an input or an output");
    Operation operation(file_, op, builder_, node);
    return operation.finish(rule->translate(operation));
  }

  Result<std::vector<ValueId>> add_untranslated(NewNode node, const Error& reason) const {
    node.attributes.push_back({"unsupported", reason.message()});
    return builder_.add_node(node);
  }

  const ModelFile& file_;
  Builder builder_;
  Tensors tensors_;
  Rules rules_ = all_rules();
  std::set<std::string> input_names_;
};

Status import_model(const Import& import) {
  TENON_TRY_ASSIGN(const ModelFile file, ModelFile::open(import.bytes()));
  return Importer(file, import.builder()).run();
}

}  // namespace
}  // namespace tenon::tflite

TENON_EXPORT_IMPORTER(tenon::tflite::import_model)
