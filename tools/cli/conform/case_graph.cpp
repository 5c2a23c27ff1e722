#include "conform/case_graph.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::cli::conform {
namespace {

Span<const std::byte> bytes_of(const Tensor& tensor) {
  const std::string_view bytes = tensor.view().bytes;
  return {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()};
}

Range usual_range(tenon_element element, Role role) {
  const Kind kind = (*format_of(element))->kind;
  if (kind == Kind::boolean) return {0, 1};
  if (kind == Kind::real) return role == Role::weights ? Range{-1, 1} : Range{-2, 2};
  return kind == Kind::signed_integer ? Range{-5, 5} : Range{0, 9};
}

// Per-tensor parameters that cover both `range` and zero.
Quantization quantization_covering(Range range, tenon_element element) {
  const double low = std::min(range.low, 0.0);
  const double high = std::max(range.high, 0.0);
  if (element == TENON_INT16) return {{static_cast<float>(std::max(high, -low) / 32767)}};
  const double scale = (high - low) / 255;
  const auto zero = static_cast<int32_t>(std::lround(-low / scale));
  return {{static_cast<float>(scale)}, {element == TENON_INT8 ? zero - 128 : zero}};
}

Quantization weight_quantization(const Operand& operand, tenon_element element) {
  if (element == TENON_UINT8) return quantization_covering({-1.1, 1}, element);
  Quantization parameters{.axis = operand.axis.value_or(0)};
  const float scale = element == TENON_INT4 ? 1.0F / 7 : 1.0F / 127;
  const int64_t count = operand.axis ? std::max<int64_t>(operand.dims[*operand.axis], 1) : 1;
  for (int64_t i = 0; i < count; ++i)
    parameters.scales.push_back(scale * (1 + static_cast<float>(i % 5) / 4));
  return parameters;
}

}  // namespace

Result<CaseGraph> CaseGraph::build(const CaseSpec& spec, uint32_t seed, bool is_dynamic) {
  TENON_TRY_ASSIGN(GraphBuilder builder, GraphBuilder::create());
  CaseGraph graph(std::move(builder), *spec.variant, seed, is_dynamic);
  for (const Step& step : spec.steps) TENON_TRY(graph.add_step(step));
  return graph;
}

Result<Tensor> CaseGraph::fill(const Source& source, const Dims& dims) {
  TENON_TRY_ASSIGN(const ElementFormat* format, format_of(source.type.element));
  TENON_TRY_ASSIGN(Tensor tensor, Tensor::zeros(*format, dims));
  auto [low, high] = source.range;
  if (const auto& parameters = source.type.quantization) {
    const double zero = parameters->zero_points.empty() ? 0 : parameters->zero_points[0];
    low = std::ceil(low / parameters->scales[0]) + zero;
    high = std::floor(high / parameters->scales[0]) + zero;
  }
  const bool is_real = format->kind == Kind::real;
  for (size_t i = 0, count = tensor.view().count(); i < count; ++i) {
    const double share = static_cast<double>(random_()) / 0x1p32;
    tensor.set(i,
               is_real ? low + share * (high - low) : std::floor(low + share * (high - low + 1)));
  }
  return tensor;
}

Result<Tensors> CaseGraph::inputs(DynamicDims dynamic_dims) {
  Tensors tensors;
  for (const Source& source : inputs_) {
    Dims dims = source.type.dims;
    if (source.is_dynamic)
      dims[0] = dynamic_dims.broadcast_input == tensors.size() ? 1 : dims[0] + dynamic_dims.growth;
    TENON_TRY_ASSIGN(Tensor tensor, fill(source, dims));
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

CaseGraph::Source CaseGraph::source_for(const Operand& operand,
                                        const std::vector<ValueId>& earlier) const {
  const bool is_own = operand.element == TENON_UNDEFINED;
  const tenon_element plain = variant_->is_quantized() ? TENON_FLOAT32 : variant_->element;
  TensorType type{is_own ? plain : operand.element, operand.dims};
  const Range range = operand.range.value_or(usual_range(type.element, operand.role));
  if (!is_own || variant_->weights == TENON_UNDEFINED) return {type, range};

  if (operand.role == Role::weights)
    return {TensorType{
                variant_->weights, type.dims, {}, weight_quantization(operand, variant_->weights)},
            range};
  if (!variant_->is_quantized()) return {type, range};
  const auto parameters_of = [&](size_t index) {
    return index < earlier.size() && earlier[index]
               ? copy_of(builder_.describe(earlier[index]).type()).quantization
               : std::nullopt;
  };
  if (const auto weights = parameters_of(1);
      operand.role == Role::bias && weights && parameters_of(0)) {
    Quantization product{weights->scales};
    for (float& scale : product.scales) scale *= parameters_of(0)->scales[0];
    return {TensorType{TENON_INT32, type.dims, {}, product}, range};
  }
  // Give each int8 operand a different scale and zero point. Other types share theirs.
  const double slack =
      variant_->element == TENON_INT8 ? 0.3 * static_cast<double>(earlier.size()) : 0;
  return {TensorType{variant_->element,
                     type.dims,
                     {},
                     quantization_covering({range.low, range.high + slack}, variant_->element)},
          range};
}

Result<ValueId> CaseGraph::add_input(Source source, bool may_be_dynamic) {
  const Dims& dims = source.type.dims;
  const Dims& first = inputs_.empty() ? dims : inputs_[0].type.dims;
  source.is_dynamic =
      is_dynamic_ && may_be_dynamic && !dims.empty() && !first.empty() && dims[0] == first[0];
  TensorType declared = source.type;
  if (source.is_dynamic) declared.dims[0] = TENON_OPEN_DIM;
  TENON_TRY_ASSIGN(source.value, builder_.add_input(concat('x', inputs_.size() + 1), declared));
  return inputs_.emplace_back(std::move(source)).value;
}

Result<ValueId> CaseGraph::add_literal(const Operand& operand) const {
  const tenon_element plain = variant_->is_quantized() ? TENON_FLOAT32 : variant_->element;
  TENON_TRY_ASSIGN(const ElementFormat* format,
                   format_of(operand.element == TENON_UNDEFINED ? plain : operand.element));
  TENON_TRY_ASSIGN(Tensor tensor, Tensor::zeros(*format, operand.dims));
  for (size_t i = 0; i < operand.items.size(); ++i) tensor.set(i, operand.items[i]);
  return builder_.add_constant("", {format->element, operand.dims}, bytes_of(tensor));
}

Result<ValueId> CaseGraph::add_operand(const Operand& operand,
                                       const std::vector<ValueId>& earlier) {
  if (operand.role == Role::absent) return ValueId();
  if (operand.role == Role::literal) return add_literal(operand);
  if (operand.role == Role::result)
    return operand.index < results_.size() ? Result<ValueId>(results_[operand.index])
                                           : invalid("it reads a step that comes later");
  if (operand.role == Role::same_input)
    return operand.index < inputs_.size() ? Result<ValueId>(inputs_[operand.index].value)
                                          : invalid("it reads an input that comes later");
  const Source source = source_for(operand, earlier);
  if (operand.role == Role::input || variant_->has_dynamic_weights)
    return add_input(source, operand.role == Role::input);
  TENON_TRY_ASSIGN(const Tensor tensor, fill(source, operand.dims));
  return builder_.add_constant("", source.type, bytes_of(tensor));
}

// Operators with weights accumulate, so their output gets a wider range. Others keep their input's
// parameters, except that the first int8 result gets new ones, to test requantisation.
TensorType CaseGraph::quantized_result(const Step& step, ValueId first) const {
  const bool has_sums = std::ranges::count(step.operands, Role::weights, &Operand::role) > 0;
  const TensorType given = first ? copy_of(builder_.describe(first).type()) : TensorType();
  const bool is_kept = !has_sums && given.element == variant_->element && given.quantization &&
                       (variant_->element != TENON_INT8 || !results_.empty());
  return {variant_->element,
          {},
          {},
          is_kept
              ? given.quantization
              : quantization_covering(has_sums ? Range{-9, 11} : Range{-3, 4}, variant_->element),
          false};
}

Status CaseGraph::add_step(const Step& step) {
  NewNode node = step.node;
  for (const Operand& operand : step.operands) {
    TENON_TRY_ASSIGN(const ValueId value, add_operand(operand, node.inputs));
    node.inputs.push_back(value);
  }
  Result<std::vector<ValueId>> outputs = invalid();
  if (variant_->is_quantized()) {
    NewNode quantized = node;
    for (NewOutput& output : quantized.outputs)
      output.type = quantized_result(step, node.inputs.empty() ? ValueId() : node.inputs[0]);
    outputs = builder_.add_node(quantized);
  }
  if (!outputs) outputs = builder_.add_node(node);  // The outputs cannot be quantised.
  TENON_TRY(outputs);
  results_.push_back(outputs->front());
  if (step.is_output)
    for (const ValueId output : *outputs) TENON_TRY(builder_.add_output("", output));
  return {};
}

}  // namespace tenon::cli::conform
