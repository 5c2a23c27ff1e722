#include <algorithm>
#include <array>
#include <bit>

#include "ops/translators.hpp"

namespace tenon::tflite {
namespace {

// A size of -1 means "to the end". The modulo turns it into a size larger than any dimension.
Translation slice(OpContext& op) {
  constexpr int64_t beyond = int64_t{1} << 48;
  const ValueId starts = op.index_list(1);
  std::optional<Dims> known = op.known_ints(op.input(2));
  if (known) std::ranges::replace(*known, -1, beyond - 1);
  const ValueId sizes =
      known ? op.list(*known) : op.add({"Mod", {op.index_list(2), op.number(beyond)}});
  return NewNode{"Slice", {op.input(0), starts, op.add({"Add", {starts, sizes}})}};
}

// STRIDED_SLICE as a Slice, Gathers and an Unsqueeze. An entry is an index into begin and end.
struct SlicePlan {
  Dims axes, entries;                         // The sliced axes, and the entry of each.
  Dims from_first, to_last;                   // 1 if begin_mask or end_mask is set for the axis.
  std::vector<std::array<int64_t, 3>> picks;  // shrink_axis_mask: {axis, entry, from_first}.
  Dims new_axes;                              // new_axis_mask, as axes of the output.
};

// `steps` is empty unless the strides are constant.
Result<SlicePlan> plan_slice(const format::StridedSlice& options, int64_t count, const Dims& steps,
                             int64_t rank) {
  if (count < 0) return unsupported("the number of its strides is not known");
  if (count >= 32) return unsupported("slices of more than 31 axes are not supported");
  const auto mask_of = [&](int32_t mask) { return static_cast<uint32_t>(mask) & ~(~0U << count); };
  const uint32_t ellipses = mask_of(options.ellipsis_mask());
  const uint32_t new_axes = mask_of(options.new_axis_mask()) & ~ellipses;
  const int64_t unnamed = rank - count + std::popcount(ellipses | new_axes);
  if (unnamed < 0 || std::popcount(ellipses) > 1)
    return invalid("its ", count, " entries and their masks do not fit rank ", rank);

  SlicePlan plan;
  int64_t axis = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto has = [i](auto mask) { return ((static_cast<uint32_t>(mask) >> i) & 1U) != 0; };
    if (has(ellipses)) {
      axis += unnamed;
    } else if (has(new_axes)) {
      plan.new_axes.push_back(axis - std::ssize(plan.picks) + std::ssize(plan.new_axes));
    } else if (has(options.shrink_mask())) {
      plan.picks.push_back({axis++, i, has(options.begin_mask()) ? 1 : 0});
    } else if (has(options.begin_mask() & options.end_mask()) && !steps.empty() && steps[i] == 1) {
      ++axis;
    } else {
      plan.axes.push_back(axis++);
      plan.entries.push_back(i);
      plan.from_first.push_back(has(options.begin_mask()) ? 1 : 0);
      plan.to_last.push_back(has(options.end_mask()) ? 1 : 0);
    }
  }
  std::ranges::reverse(plan.picks);
  return plan;
}

// Replaces each masked bound with `ahead` or `back`, by the stride's sign. It uses only operators
// that the core evaluates at import time, so that constant bounds give a static shape.
ValueId bounds(OpContext& op, const SlicePlan& plan, ValueId given, const Dims& is_masked,
               ValueId is_backward, int64_t ahead, int64_t back) {
  Dims indices = plan.entries;
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = is_masked[i] != 0 ? 0 : 2 + indices[i];
  const ValueId turns = op.add({"Mul", {is_backward, op.list(is_masked)}});
  return op.add(gather(op.add(join({op.list({ahead, back}), given})),
                       op.add({"Add", {op.list(indices), turns}})));
}

// A negative stride from before the first element is empty in TFLite, but ONNX clamps the start.
ValueId stopped_if_too_early(OpContext& op, const SlicePlan& plan, ValueId starts, ValueId ends,
                             ValueId is_backward) {
  const ValueId sizes = op.add(gather(op.shape(op.input(0)), op.list(plan.axes)));
  const ValueId is_early = op.add({"Less", {starts, op.add({"Neg", {sizes}})}});
  const ValueId stops = op.add({"And", {is_early, op.converted(is_backward, TENON_BOOL)}});
  return op.add({"Where", {stops, op.number(0), ends}});
}

NewNode sliced(OpContext& op, const SlicePlan& plan, ValueId begins, ValueId ends) {
  const ValueId steps = op.add(gather(op.index_list(3), op.list(plan.entries)));
  std::optional<Dims> signs = op.known_ints(steps);
  if (signs)
    std::ranges::transform(*signs, signs->begin(), [](int64_t n) { return n < 0 ? 1 : 0; });
  const ValueId is_backward =
      signs ? op.list(*signs) : op.converted(op.add({"Less", {steps, op.number(0)}}), TENON_INT64);
  const ValueId starts = bounds(op, plan, begins, plan.from_first, is_backward, 0, -1);
  ValueId stops = bounds(op, plan, ends, plan.to_last, is_backward, INT64_MAX, INT64_MIN);
  if (!signs || !std::ranges::equal(*signs, plan.from_first, std::less_equal()))
    stops = stopped_if_too_early(op, plan, starts, stops, is_backward);
  return {"Slice", {op.input(0), starts, stops, op.list(plan.axes), steps}};
}

Translation strided_slice(OpContext& op) {
  const auto& options = op.options<format::StridedSlice>();
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  const std::optional<Dims> steps = op.known_ints(op.input(3));
  const int64_t count = steps ? std::ssize(*steps) : op.input_dim(3, 0);
  TENON_TRY_ASSIGN(const SlicePlan plan, plan_slice(options, count, steps.value_or(Dims()), rank));
  const ValueId begins = op.index_list(1);
  const ValueId ends =
      options.end_is_offset() ? op.add({"Add", {begins, op.index_list(2)}}) : op.index_list(2);

  std::optional<NewNode> last;
  const auto so_far = [&] { return last ? op.add_like_input(*last) : op.input(0); };
  if (!plan.axes.empty()) last = sliced(op, plan, begins, ends);
  for (const auto& [axis, entry, from_first] : plan.picks)
    last = gather(so_far(), from_first != 0 ? op.number(0) : op.item(begins, entry), axis);
  if (!plan.new_axes.empty()) last = op.unsqueeze(so_far(), plan.new_axes);
  return last.value_or(identity(op.input(0)));
}

Translation reverse(OpContext& op) {
  const ValueId axes = op.index_list(1);
  const ValueId minus_ones = op.add({"Sub", {op.add({"Mul", {axes, op.number(0)}}), op.number(1)}});
  const ValueId before_all = op.add({"Mul", {minus_ones, op.number(INT64_MAX)}});
  return NewNode{"Slice", {op.input(0), minus_ones, before_all, axes, minus_ones}};
}

Translation unpack(OpContext& op) {
  std::vector<NewNode> parts;
  for (const int64_t index : axes_from(0, static_cast<int64_t>(op.output_count())))
    parts.push_back(gather(op.input(0), op.number(index), op.options<format::Unpack>().axis()));
  return parts;
}

ValueId dim_along(OpContext& op, ValueId data, size_t axis_input) {
  return op.add(gather(op.shape(data), op.index_list(axis_input)));
}

// Split's axis is an attribute, so a non-constant axis needs a Slice for each part.
Translation split_into(OpContext& op, ValueId data, ValueId sizes, size_t axis_input) {
  if (const auto axis = op.known_index(axis_input))
    return NewNode{"Split", {data, sizes}, {{"axis", *axis}}};
  std::vector<NewNode> parts;
  ValueId start = op.list({0});
  for (const int64_t index : axes_from(0, static_cast<int64_t>(op.output_count()))) {
    const ValueId end = op.add({"Add", {start, op.item(sizes, index)}});
    parts.push_back({"Slice", {data, std::exchange(start, end), end, op.index_list(axis_input)}});
  }
  return parts;
}

Translation split(OpContext& op) {
  const auto count = static_cast<int64_t>(op.output_count());
  const ValueId counts = op.list(Dims(op.output_count(), count));
  return split_into(op, op.input(1), op.add({"Div", {dim_along(op, op.input(1), 0), counts}}), 0);
}

// One size may be -1, which means the remainder.
Translation split_by_sizes(OpContext& op) {
  ValueId sizes = op.index_list(1);
  ValueId is_rest;
  ValueId sum;
  if (auto known = op.known_ints(sizes)) {
    if (std::ranges::count(*known, -1) != 1) return split_into(op, op.input(0), sizes, 2);
    int64_t total = 0;
    for (int64_t& size : *known) {
      if (__builtin_add_overflow(total, size, &total)) return invalid("its sizes are too large");
      size = size == -1 ? 1 : 0;
    }
    is_rest = op.list(*known);
    sum = op.number(total);
  } else {
    is_rest = op.converted(op.add({"Equal", {sizes, op.number(-1)}}), TENON_INT64);
    sum = op.add({"ReduceSum", {sizes}});
  }
  const ValueId shortfall = op.add({"Sub", {dim_along(op, op.input(0), 2), sum}});
  sizes = op.add({"Add", {sizes, op.add({"Mul", {is_rest, shortfall}})}});
  return split_into(op, op.input(0), sizes, 2);
}

}  // namespace

Translators slicing_translators() {
  return {
      {Builtin::REVERSE_V2, reverse},
      {Builtin::SLICE, slice},
      {Builtin::SPLIT, split},
      {Builtin::SPLIT_V, split_by_sizes},
      {Builtin::STRIDED_SLICE, strided_slice},
      {Builtin::UNPACK, unpack},
  };
}

}  // namespace tenon::tflite
