// Operator schemas: an operator's inputs, attributes, shape inference and optional decomposition.
//
// To add an operator:
// 1. Add an OpSchema to the table at the end of the matching file in ops/defs. defs/softmax.cpp is
//    a short example. Mark each input whose contents shape inference reads with `.shaping()`.
//    What `.scalar()`, `.min_rank()` and a string's choices declare is checked before `infer`.
//    Set `kind` if one of OpKind's special cases applies, as passes rely on it.
// 2. Write its `infer` function (see ShapeInferenceFn below) with the helpers of shape_utils.hpp.
// 3. Make it runnable: set `decompose` to express it in other operators, or add a kernel to
//    plugins/reference. A kernel in plugins/cpu is optional.
// 4. Test its shapes in tests/core/ops and its values in tests/end_to_end/kernels. Run the tests
//    with TENON_UPDATE_DOCS=1 to regenerate docs/reference/operators.md.
#pragma once

#include <functional>
#include <initializer_list>

#include "base/inline_vector.hpp"
#include "ops/decomposition_builder.hpp"
#include "ops/inference_context.hpp"

namespace tenon::core {

class ElementSet {
 public:
  constexpr ElementSet(std::initializer_list<tenon_element> elements) {
    for (const tenon_element element : elements) bits_ |= uint64_t{1} << element;
  }
  constexpr ElementSet operator|(ElementSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr bool contains(tenon_element element) const {
    return element >= 0 && element < 64 && ((bits_ >> element) & 1) != 0;
  }

 private:
  uint64_t bits_ = 0;
};

namespace elements {
inline constexpr ElementSet boolean{TENON_BOOL};
inline constexpr ElementSet indices{TENON_INT32, TENON_INT64};
inline constexpr ElementSet bytes{TENON_INT8, TENON_UINT8};
inline constexpr ElementSet floats{TENON_FLOAT16, TENON_BFLOAT16, TENON_FLOAT32, TENON_FLOAT64};
inline constexpr ElementSet integers =
    indices |
    ElementSet{TENON_INT8, TENON_UINT8, TENON_INT16, TENON_UINT16, TENON_UINT32, TENON_UINT64};
inline constexpr ElementSet numbers = floats | integers;
inline constexpr ElementSet any = numbers | boolean | ElementSet{TENON_INT4, TENON_UINT4};
}  // namespace elements

/// Describes one input of an operator. A quantised operand counts as float32.
struct Port {
  Name name;
  ElementSet allowed = elements::any;
  bool is_optional = false;
  bool is_variadic = false;    ///< The last port only: one or more operands.
  bool decides_shape = false;  ///< Shape inference reads its contents.
  bool is_mixed = false;       ///< The variadic operands may differ in element type.
  bool is_trainable = false;   ///< Training may update a constant that is given here.
  bool is_scalar = false;      ///< It holds a single element.
  uint8_t least_rank = 0;      ///< It has at least this many dimensions.
  int same_element_as_port = -1;

  template <class T>
  constexpr Port with(T Port::* field, T value) const {
    Port changed = *this;
    changed.*field = value;
    return changed;
  }
  constexpr Port optional() const { return with(&Port::is_optional, true); }
  /// All operands must have the first one's element type, unless the port is also mixed().
  constexpr Port variadic() const { return with(&Port::is_variadic, true); }
  constexpr Port mixed() const { return with(&Port::is_mixed, true); }
  constexpr Port shaping() const { return with(&Port::decides_shape, true); }
  constexpr Port trainable() const { return with(&Port::is_trainable, true); }
  constexpr Port scalar() const { return with(&Port::is_scalar, true); }
  constexpr Port min_rank(uint8_t rank) const { return with(&Port::least_rank, rank); }
  /// Requires the same element type as the input with index `port`.
  constexpr Port like(int port) const { return with(&Port::same_element_as_port, port); }
};

/// Describes one attribute.
struct AttributeSpec {
  using Default = std::variant<std::monostate, int64_t, float, const char*, AttributeValue (*)()>;

  Name name;
  tenon_attribute_kind kind = 0;
  bool is_required = false;
  Default default_value;
  const char* choices = nullptr;  ///< The values that a string may have, separated by spaces.
};

using PortList = InlineVector<Port, 9>;
using AttributeList = InlineVector<AttributeSpec, 10>;

namespace attribute {
constexpr AttributeSpec required(Name name, tenon_attribute_kind kind) {
  return {name, kind, true};
}
constexpr AttributeSpec optional(Name name, tenon_attribute_kind kind) { return {name, kind}; }
constexpr AttributeSpec with_default(Name name, std::integral auto value) {
  return {name, TENON_ATTRIBUTE_INT, false, int64_t{value}};
}
constexpr AttributeSpec with_default(Name name, float value) {
  return {name, TENON_ATTRIBUTE_FLOAT, false, value};
}
/// If there are `choices`, such as "linear cubic", the string must be one of them.
constexpr AttributeSpec with_default(Name name, const char* value, const char* choices = nullptr) {
  return {name, TENON_ATTRIBUTE_STRING, false, value, choices};
}
/// For a default that is a list or a tensor, which `make` creates when a node needs it.
constexpr AttributeSpec with_default(Name name, tenon_attribute_kind kind,
                                     AttributeValue (*make)()) {
  return {name, kind, false, make};
}
}  // namespace attribute

/// An Operator in a form that constexpr tables can hold.
struct OpName {
  Name domain;
  Name name;
  uint32_t version = 0;

  operator Operator() const { return {std::string(domain), std::string(name), version}; }
};
constexpr OpName onnx_op(Name name) { return {TENON_DOMAIN_ONNX, name, TENON_ONNX_OP_VERSION}; }
constexpr OpName tenon_op(Name name) { return {TENON_DOMAIN_TENON, name, TENON_TENON_OP_VERSION}; }

using TensorTypes = std::vector<TensorType>;

/// Returns a type for each of the node's outputs; extra types are ignored. Kernels do not check
/// shapes, so this must reject anything that would send one out of bounds. It must also accept
/// dynamic dimensions, and inputs whose contents are not known yet.
using ShapeInferenceFn = Result<TensorTypes> (*)(InferenceContext& node);
/// Adds simpler nodes that compute the same, and returns a value for each of the node's outputs.
using Decomposition = Result<std::vector<ValueId>> (*)(DecompositionBuilder& node);

enum class OpKind {
  general,
  elementwise,      ///< Each output element depends on the same element of the broadcast inputs.
  view,             ///< The output is the first input's bytes under another shape.
  shape_query,      ///< Reads only its input's shape, so data propagation computes it.
  random,           ///< Non-deterministic, so never constant-folded.
  sized_by_kernel,  ///< The output shape depends on the data, so the kernel reports it.
  control,          ///< If and Loop. The core runs these itself.
  append,           ///< Extends its first input, in place if possible. The core runs it.
};

struct OpSchema {
  OpName op;
  PortList inputs;
  AttributeList attributes;
  ShapeInferenceFn infer = nullptr;
  OpKind kind = OpKind::general;
  size_t max_outputs = 1;  ///< Those after the first are optional.
  Decomposition decompose = nullptr;
  /// Whether `decompose` takes quantised operands. Otherwise they are dequantised first.
  bool decomposes_quantized = false;

  const Port& port(size_t index) const { return inputs[std::min(index, inputs.size() - 1)]; }
};

/// An operator that a plugin defines, with its own shape inference. See tenon_operator.
struct PluginOperator {
  std::string plugin;
  uint64_t shaping_inputs = 0;
  bool is_sized_by_kernel = false;
  /// Replaces the declared type of each output.
  std::function<Result<>(const Graph& graph, const Node& node, std::span<Value> outputs)> infer;
};

}  // namespace tenon::core
