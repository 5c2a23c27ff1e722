#include "session/random_graph.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::test {

RandomGraph::RandomGraph(uint32_t seed, Numbers numbers, Form form, const RandomGraph* fixed)
    : seed_(seed), numbers_(numbers), form_(form), fixed_(fixed), random_(seed) {
  constexpr ValueId (RandomGraph::* layers[])(ValueId) = {
      &RandomGraph::convolve, &RandomGraph::convolve,  &RandomGraph::convolve,
      &RandomGraph::multiply, &RandomGraph::activate,  &RandomGraph::activate,
      &RandomGraph::combine,  &RandomGraph::combine,   &RandomGraph::scale,
      &RandomGraph::pool,     &RandomGraph::concat,    &RandomGraph::crop,
      &RandomGraph::pad,      &RandomGraph::transpose, &RandomGraph::reduce,
      &RandomGraph::resize,   &RandomGraph::gather,    &RandomGraph::recast};
  const Dims shape{1 + below(2), 1 + below(21), 1 + below(9), 2 + below(9)};
  const Dims open{below(4), below(4), 0};
  const ValueId input = net.input(shape, TENON_FLOAT32, fixed ? open : Dims());
  values_.push_back(numbers == Numbers::floats ? input : net.cast(input, new_type()));
  std::vector<ValueId> ends;
  while (values_.size() < 16) {
    const ValueId source = below(3) > 0 ? values_.back() : any();
    const ValueId result = form == Form::branching && below(4) == 0
                               ? fork(source)
                               : (this->*layers[below(std::ssize(layers))])(source);
    if (element_count(dims(result)) >= 10'000 || std::ranges::max(dims(result)) >= 70) continue;
    values_.push_back(result);
    std::erase_if(ends, [&](ValueId end) { return end.id == source.id; });
    ends.push_back(result);
  }
  if (form == Form::plain) ends = {values_.back(), any()};
  for (const ValueId shown : ends) net.output(numbers == Numbers::floats ? shown : net.cast(shown));
  fixed_ = nullptr;
}

Dims RandomGraph::dims(ValueId value) const { return (fixed_ ? fixed_->net : net).dims_of(value); }

// The first value that can be concatenated with `x` along `free_axis`, or, if that is negative,
// that broadcasts to the shape of `x`.
ValueId RandomGraph::partner(ValueId x, int64_t free_axis) const {
  return *std::ranges::find_if(values_, [&](ValueId other) {
    for (int64_t axis = 0; axis < 4; ++axis)
      if (axis != free_axis && dims(other)[axis] != dims(x)[axis] &&
          (free_axis >= 0 || dims(other)[axis] != 1))
        return false;
    return true;
  });
}

std::optional<TensorType> RandomGraph::new_type() {
  if (numbers_ == Numbers::floats) return std::nullopt;
  const float scale = 0.001F * static_cast<float>(6 + below(11));
  if (below(8) == 0) return quantized(TENON_INT16, scale / 256);
  const auto zero = static_cast<int32_t>(below(120) - 80);
  return below(3) > 0 ? quantized(TENON_INT8, scale, zero)
                      : quantized(TENON_UINT8, scale, zero + 128);
}

std::optional<TensorType> RandomGraph::type_of(ValueId value) const {
  const TypeView type = net.builder().describe(value).type();
  const tenon_quantization* given = type.quantization();
  if (!given) return std::nullopt;
  return quantized(type.element(), *given->scales, given->zero_points ? *given->zero_points : 0);
}

ValueId RandomGraph::op(const std::string& name, const std::vector<ValueId>& inputs,
                        Attributes attributes) {
  return net.op_as(below(4) > 0 ? type_of(inputs[0]) : new_type(), name, inputs,
                   std::move(attributes));
}

ValueId RandomGraph::constant(const Dims& shape) {
  const std::optional<TensorType> type = new_type();
  return type ? net.integers({type->element, shape, {}, type->quantization}) : net.weights(shape);
}

// Some float graphs have quantised weights too. Their scales keep the results near 1.
ValueId RandomGraph::weights(const Dims& shape, int32_t channel_axis) {
  if (numbers_ == Numbers::floats && below(4) > 0) return net.weights(shape);
  const tenon_element element =
      std::vector{TENON_INT8, TENON_INT8, TENON_UINT8, TENON_INT4}[below(4)];
  const int64_t depth = element_count(shape) / shape[channel_axis];
  const float unit = (element == TENON_INT4 ? 0.16F : 0.01F) / std::sqrt(static_cast<float>(depth));
  const bool is_symmetric = below(2) > 0;
  Quantization parameters{.axis = channel_axis};
  for (int64_t left = below(2) > 0 ? shape[channel_axis] : 1; left > 0; --left) {
    parameters.scales.push_back(unit * static_cast<float>(1 + below(2)));
    parameters.zero_points.push_back((element == TENON_UINT8 ? 128 : 0) +
                                     static_cast<int32_t>(is_symmetric ? 0 : below(5) - 2));
  }
  return net.integers({element, shape, {}, parameters});
}

ValueId RandomGraph::convolve(ValueId x) {
  const bool is_channels_last = below(3) == 0;
  const int64_t channels = dims(x)[is_channels_last ? 3 : 1];
  const int64_t groups = below(3) > 0 ? 1 : channels;
  const int64_t outputs = below(2) > 0 ? channels : groups * (1 + below(groups > 1 ? 2 : 19));
  const int64_t kernel = 1 + 2 * below(2);
  const int64_t dilation = 1 + below(4) / 3;
  Attributes attributes{{"group", groups},
                        {"pads", Dims(4, kernel / 2 * dilation)},
                        {"dilations", Dims(2, dilation)},
                        {"strides", Dims{1, 1 + below(4) / 3}}};
  Dims filter{outputs, channels / groups, kernel, kernel};
  if (is_channels_last) {
    std::swap(filter[1], filter[3]);
    attributes.push_back({"weight_perm", Dims{0, 3, 1, 2}});
  }
  return op(is_channels_last ? "ConvChannelsLast" : "Conv",
            {x, weights(filter, 0), below(4) > 0 ? net.weights({outputs}) : ValueId()}, attributes);
}

ValueId RandomGraph::multiply(ValueId x) {
  if (below(2) > 0) return op("MatMul", {x, weights({dims(x)[3], 1 + below(19)}, 1)});
  // Bounded, so that squaring does not magnify the rounding errors of large numbers.
  const ValueId bounded = op("Clip", {x, net.number(-1), net.number(1)});
  return op("MatMul", {bounded, op("Transpose", {x}, {{"perm", Dims{0, 1, 3, 2}}})});
}

ValueId RandomGraph::activate(ValueId x) {
  return op(std::vector{"Relu", "Relu", "Abs", "LeakyRelu", "Softsign", "HardSwish"}[below(6)],
            {x});
}

ValueId RandomGraph::combine(ValueId x) {
  const char* name = std::vector{"Add", "Add", "Sub", "Max"}[below(4)];
  return op(name, {partner(x, -1), x});
}

ValueId RandomGraph::scale(ValueId x) {
  Dims shape(1 + below(4), 1);
  shape[0] = dims(x)[4 - shape.size()];
  const char* name = below(2) > 0 ? "Mul" : "Add";
  return op(name, {x, constant(shape)});
}

ValueId RandomGraph::pool(ValueId x) {
  const std::string name = below(2) > 0 ? "MaxPool" : "AveragePool";
  const std::string order = below(3) > 0 ? "" : "ChannelsLast";
  return op(name + order, {x},
            {{"kernel_shape", Dims{3, 2}},
             {"auto_pad", "SAME_UPPER"},
             {"strides", Dims{1 + below(2), 1}}});
}

ValueId RandomGraph::concat(ValueId x) {
  const int64_t axis = below(4);
  return op("Concat", {x, partner(x, axis)}, {{"axis", axis - 4 * below(2)}});
}

ValueId RandomGraph::crop(ValueId x) {
  if (below(2) > 0) return op("Slice", {x, net.list({0, -2}), net.list({1, 99})});
  return op("Slice", {x, net.list({-1}), net.list({-99}), net.list({below(4)}), net.list({-2})});
}

ValueId RandomGraph::pad(ValueId x) {
  return op("Pad", {x, net.list({0, below(2), 1, 0, 0, 0, below(2), 2 * below(2)})});
}

ValueId RandomGraph::transpose(ValueId x) {
  Dims perm{0, 1, 2, 3};
  std::ranges::shuffle(perm, random_);
  return op("Transpose", {x}, {{"perm", perm}});
}

ValueId RandomGraph::reduce(ValueId x) {
  if (below(3) == 0) return op("GlobalAveragePool", {x});
  const char* name = below(2) > 0 ? "ReduceMax" : "ReduceMean";
  const ValueId reduced = op(name, {x, net.list({below(4)})}, {{"keepdims", 0}});
  return op("Unsqueeze", {reduced, net.list({below(4)})});
}

ValueId RandomGraph::resize(ValueId x) {
  return op("Resize", {x, {}, must(net.builder().constant(Floats{1, 1, 2, 1.5F}))},
            {{"mode", below(2) > 0 ? "linear" : "nearest"}});
}

ValueId RandomGraph::gather(ValueId x) {
  const int64_t axis = below(4);
  return op("Gather", {x, net.list({below(dims(x)[axis]), -1, 0})}, {{"axis", axis}});
}

// Casts to another quantised type, directly or through float32.
ValueId RandomGraph::recast(ValueId x) {
  if (numbers_ == Numbers::floats) return op("Identity", {x});
  const ValueId source = below(2) > 0 ? x : net.op("Neg", {net.cast(x)});
  return net.cast(source, new_type());
}

// Two or three branches that keep the shape, joined by Add or Concat.
ValueId RandomGraph::fork(ValueId x) {
  const int64_t channels = dims(x)[1];
  std::vector<ValueId> arms(2 + below(2));
  for (ValueId& arm : arms) {
    const int64_t kernel = 1 + 2 * below(2);
    const Attributes same_size{{"pads", Dims(4, kernel / 2)}};
    arm = below(2) > 0
              ? op("Conv", {x, weights({channels, channels, kernel, kernel}, 0)}, same_size)
              : scale(x);
    if (below(2) > 0) arm = activate(arm);
  }
  if (below(2) > 0) return op("Concat", arms, {{"axis", 1}});
  for (size_t i = 1; i < arms.size(); ++i) arms[0] = op("Add", {arms[0], arms[i]});
  return arms[0];
}

}  // namespace tenon::test
