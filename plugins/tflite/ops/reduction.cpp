#include <algorithm>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// Removes duplicate axes, which TFLite allows and ONNX does not.
ValueId distinct_axes(OpContext& op) {
  std::optional<Dims> axes = op.known_ints(op.input(1));
  const auto rank = op.rank(op.input(0));
  if (!rank) return op.index_list(1);
  if (*rank == 0) return op.list({});
  if (!axes) return op.index_list(1);
  for (int64_t& axis : *axes)
    if (axis < 0 && axis >= -*rank) axis += *rank;
  std::ranges::sort(*axes);
  axes->erase(std::ranges::unique(*axes).begin(), axes->end());
  return op.list(*axes);
}

Translation reduce_axes(OpContext& op, const char* name) {
  return NewNode{name,
                 {op.input(0), distinct_axes(op)},
                 {{"keepdims", int64_t{op.options<format::Reducer>().keeps_dims()}},
                  {"noop_with_empty_axes", int64_t{1}}}};
}

NewNode arg_node(const char* name, ValueId data, int64_t axis) {
  return {name, {data}, {{"axis", axis}, {"keepdims", int64_t{0}}}};
}

// ONNX's axis is an attribute, so for a non-constant one, reshape to [before, axis, after].
Result<NewNode> arg_along_dynamic_axis(OpContext& op, const char* name, ValueId data) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const ValueId shape = op.shape(data);
  const ValueId dim = op.add(gather(shape, op.index_list(1)));
  const ValueId axis = op.add({"Mod", {op.index(1), op.number(rank)}});
  const ValueId is_before = op.add({"Less", {op.list(axes_from(0, rank)), axis}});
  const ValueId before =
      op.add({"ReduceProd", {op.add({"Where", {is_before, shape, op.number(1)}})}});
  const ValueId lines =
      op.add_like_input(reshape(data, op.add(join({before, dim, op.list({-1})}))));
  const ValueId others = op.list(axes_from(0, rank - 1));
  const ValueId skips = op.converted(op.add({"GreaterOrEqual", {others, axis}}), TENON_INT64);
  return reshape(op.add(arg_node(name, lines, 1)),
                 op.add(gather(shape, op.add({"Add", {others, skips}}))));
}

Translation arg_min_max(OpContext& op, const char* name) {
  ValueId data = op.input(0);
  if (op.element(data) == TENON_BOOL) data = op.add(cast(data, TENON_UINT8));
  const auto axis = op.known_index(1);
  TENON_TRY_ASSIGN(NewNode found,
                   axis ? arg_node(name, data, *axis) : arg_along_dynamic_axis(op, name, data));
  if (op.output_type().element == TENON_INT64) return found;
  return cast(op.add(std::move(found)), op.output_type().element);
}

Translation cumulative_sum(OpContext& op) {
  const auto& options = op.options<format::Cumsum>();
  return NewNode{"CumSum",
                 {op.input(0), op.index(1)},
                 {{"exclusive", int64_t{options.is_exclusive()}},
                  {"reverse", int64_t{options.is_reversed()}}}};
}

struct WindowReducer {
  format::Reduction code;
  const char *of_many, *of_two;
};
constexpr WindowReducer window_reducers[] = {
    {format::Reduction::ADD, "ReduceSum", "Add"},
    {format::Reduction::MUL, "ReduceProd", "Mul"},
    {format::Reduction::MINIMUM, "ReduceMin", "Min"},
    {format::Reduction::MAXIMUM, "ReduceMax", "Max"},
    {format::Reduction::ALL, "ReduceMin", "And"},
    {format::Reduction::ANY, "ReduceMax", "Or"},
};

// The inputs are the data, the initial value, and the window's shape, strides and dilations. The
// windows are gathered and reduced one axis at a time.
Translation reduce_window(OpContext& op) {
  const auto* reducer = std::ranges::find(
      window_reducers, op.options<format::ReduceWindow>().reduction(), &WindowReducer::code);
  if (reducer == std::end(window_reducers)) return unsupported("its function is not supported");
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  ValueId value = op.input(0);
  for (int64_t axis = 0; axis < rank; ++axis) {
    const auto setting = [&](size_t index) { return op.item(op.index_list(index), axis); };
    const ValueId taps = op.add({"Mul", {op.range_to(setting(2)), setting(4)}});
    const ValueId reach =
        op.add({"Mul", {op.add({"Sub", {setting(2), op.number(1)}}), setting(4)}});
    const ValueId end = op.add({"Sub", {op.item(op.shape(op.input(0)), axis), reach}});
    const ValueId starts = op.add({"Range", {op.number(0), end, setting(3)}});
    const ValueId indices = op.add({"Add", {op.add(op.unsqueeze(starts, {1})), taps}});
    value =
        op.add(reduce(reducer->of_many, op.add(gather(value, indices, axis)), op.list({axis + 1})));
  }
  return NewNode{reducer->of_two, {value, op.as_scalar(op.input(1))}};
}

}  // namespace

Translators reduction_translators() {
  return {
      {Builtin::ARG_MAX, with(arg_min_max, "ArgMax")},
      {Builtin::ARG_MIN, with(arg_min_max, "ArgMin")},
      {Builtin::CUMSUM, cumulative_sum},
      {Builtin::MEAN, with(reduce_axes, "ReduceMean")},
      {Builtin::REDUCE_ALL, with(reduce_axes, "ReduceMin")},
      {Builtin::REDUCE_ANY, with(reduce_axes, "ReduceMax")},
      {Builtin::REDUCE_MAX, with(reduce_axes, "ReduceMax")},
      {Builtin::REDUCE_MIN, with(reduce_axes, "ReduceMin")},
      {Builtin::REDUCE_PROD, with(reduce_axes, "ReduceProd")},
      {Builtin::REDUCE_WINDOW, reduce_window},
      {Builtin::SUM, with(reduce_axes, "ReduceSum")},
  };
}

}  // namespace tenon::tflite
