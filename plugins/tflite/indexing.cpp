// Operators that pick elements out of a tensor.
#include <algorithm>
#include <bit>

#include "rules.hpp"

namespace tenon::tflite {
namespace {

// A size of -1 means the rest of the axis. The remainder turns it into one beyond any extent.
Translation slice(Operation& op) {
  constexpr int64_t beyond = int64_t{1} << 48;
  const ValueId starts = op.index_list(1);
  std::optional<Dims> known = op.known(op.input(2));
  if (known) std::ranges::replace(*known, -1, beyond - 1);
  const ValueId sizes =
      known ? op.list(*known) : op.add({"Mod", {op.index_list(2), op.number(beyond)}});
  return NewNode{"Slice", {op.input(0), starts, op.add({"Add", {starts, sizes}})}};
}

// STRIDED_SLICE, taken apart. Bounds are places in the list of the operator's begins, then its
// ends, then `first_and_last`, so that they need not be constant.
struct SlicePlan {
  static constexpr int64_t first_and_last[] = {0, INT64_MAX, -1, INT64_MIN};

  Dims axes, starts, ends, steps;
  std::vector<std::pair<int64_t, int64_t>> picks;  // Axes to drop, with the place of the index.
  Dims new_axes;                                   // Of the output.
  bool may_start_too_early = false;
};

Result<SlicePlan> plan_slice(const format::StridedSlice& options, const Dims& steps, int64_t rank) {
  const int64_t count = std::ssize(steps);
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
    const int64_t first = 2 * count + (steps[i] < 0 ? 2 : 0);
    const int64_t start = has(options.begin_mask()) ? first : i;
    if (has(ellipses)) {
      axis += unnamed;
    } else if (has(new_axes)) {
      plan.new_axes.push_back(axis - std::ssize(plan.picks) + std::ssize(plan.new_axes));
    } else if (has(options.shrink_mask())) {
      plan.picks.emplace_back(axis++, start);
    } else if (has(options.begin_mask()) && has(options.end_mask()) && steps[i] == 1) {
      ++axis;
    } else {
      plan.axes.push_back(axis++);
      plan.starts.push_back(start);
      plan.ends.push_back(has(options.end_mask()) ? first + 1 : count + i);
      plan.steps.push_back(steps[i]);
      plan.may_start_too_early |= steps[i] < 0 && start == i;
    }
  }
  std::ranges::reverse(plan.picks);
  return plan;
}

// Going backwards from before the first element gives nothing, where ONNX would give that element.
ValueId stopped_if_too_early(Operation& op, const SlicePlan& plan, ValueId starts, ValueId ends) {
  const ValueId extents =
      op.add({"Gather", {op.add({"Shape", {op.input(0)}}), op.list(plan.axes)}});
  const ValueId is_early = op.add({"Less", {starts, op.add({"Neg", {extents}})}});
  const ValueId is_backwards = op.add({"Less", {op.list(plan.steps), op.number(0)}});
  return op.add({"Where", {op.add({"And", {is_early, is_backwards}}), op.number(0), ends}});
}

Translation strided_slice(Operation& op) {
  const auto& options = op.options<format::StridedSlice>();
  TENON_TRY_ASSIGN(const Dims steps, op.constant_list(3, "strides"));
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const SlicePlan plan, plan_slice(options, steps, rank));
  const ValueId begins = op.index_list(1);
  const ValueId ends =
      options.end_is_offset() ? op.add({"Add", {begins, op.index_list(2)}}) : op.index_list(2);
  const ValueId bounds =
      op.add(join({begins, ends, op.list(DimsView(SlicePlan::first_and_last).to_vector())}));
  const auto bounds_at = [&](ValueId places) { return op.add({"Gather", {bounds, places}}); };

  std::optional<NewNode> last;
  const auto so_far = [&] { return last ? op.add(*last) : op.input(0); };
  if (!plan.axes.empty()) {
    const ValueId starts = bounds_at(op.list(plan.starts));
    ValueId stops = bounds_at(op.list(plan.ends));
    if (plan.may_start_too_early) stops = stopped_if_too_early(op, plan, starts, stops);
    last = {"Slice", {op.input(0), starts, stops, op.list(plan.axes), op.list(plan.steps)}};
  }
  for (const auto& [axis, place] : plan.picks)
    last = {"Gather", {so_far(), bounds_at(op.number(place))}, {{"axis", axis}}};
  if (!plan.new_axes.empty()) last = {"Unsqueeze", {so_far(), op.list(plan.new_axes)}};
  return last.value_or(NewNode{"Identity", {op.input(0)}});
}

Translation reverse(Operation& op) {
  const int64_t count = op.extent(op.input(1), 0);
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  if (count == TENON_OPEN_DIM) return unsupported("the number of its axes is not known");
  if (count > rank) return invalid("it reverses ", count, " axes of ", rank);
  const auto each = [&](int64_t item) { return op.list(Dims(static_cast<size_t>(count), item)); };
  return NewNode{"Slice", {op.input(0), each(-1), each(INT64_MIN), op.index_list(1), each(-1)}};
}

// The order of `rank` axes in which those from `middle` to `end` move forward to `first`.
Dims rotated(int64_t rank, int64_t first, int64_t middle, int64_t end) {
  Dims axes = axes_from(0, rank);
  std::rotate(axes.begin() + first, axes.begin() + middle, axes.begin() + end);
  return axes;
}

// GatherND has batches too, but gathers only along the axis that follows them.
Translation gather_in_batches(Operation& op, const format::Gather& options) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t index_rank, op.rank(op.input(1)));
  TENON_TRY_ASSIGN(const int64_t axis, resolve_axis(options.axis(), rank));
  const int64_t batches = options.batch_dims() + (options.batch_dims() < 0 ? index_rank : 0);
  if (batches < 0 || batches > std::min(axis, index_rank))
    return invalid("it cannot have ", options.batch_dims(), " batch axes");
  NewNode gathered{"GatherND",
                   {op.input(0), op.add({"Unsqueeze", {op.indices(1), op.list({-1})}})},
                   {{"batch_dims", batches}}};
  if (axis == batches) return gathered;
  gathered.inputs[0] = op.add(transpose(op.input(0), rotated(rank, batches, axis, axis + 1)));
  return transpose(op.add(gathered), rotated(rank - 1 + index_rank - batches, batches, index_rank,
                                             index_rank + axis - batches));
}

Translation gather(Operation& op) {
  const auto& options = op.options<format::Gather>();
  if (options.batch_dims() != 0) return gather_in_batches(op, options);
  return NewNode{"Gather", {op.input(0), op.indices(1)}, {{"axis", int64_t{options.axis()}}}};
}

Translation gather_nd(Operation& op) { return NewNode{"GatherND", {op.input(0), op.indices(1)}}; }

Translation embedding_lookup(Operation& op) {
  return NewNode{"Gather", {op.input(1), op.input(0)}};
}

// The inputs are indices, the depth, and the values for a match and for the others.
Translation one_hot(Operation& op) {
  TENON_TRY_ASSIGN(const int64_t rank, op.rank(op.input(0)));
  TENON_TRY_ASSIGN(const int64_t axis, resolve_axis(op.options<format::OneHot>().axis(), rank + 1));
  const auto as_scalar = [&](ValueId value) { return op.add(reshape(value, op.list({}))); };
  Dims column(static_cast<size_t>(rank - axis + 1), 1);
  column[0] = -1;
  const ValueId classes = op.add({"Range", {op.number(0), as_scalar(op.indices(1)), op.number(1)}});
  const ValueId indices = op.add({"Unsqueeze", {op.indices(0), op.list({axis})}});
  const ValueId matches = op.add({"Equal", {indices, op.add(reshape(classes, op.list(column)))}});
  return NewNode{"Where", {matches, as_scalar(op.input(2)), as_scalar(op.input(3))}};
}

}  // namespace

Rules indexing_rules() {
  return {
      {Builtin::EMBEDDING_LOOKUP, embedding_lookup},
      {Builtin::GATHER, gather},
      {Builtin::GATHER_ND, gather_nd},
      {Builtin::ONE_HOT, one_hot},
      {Builtin::REVERSE_V2, reverse},
      {Builtin::SLICE, slice},
      {Builtin::STRIDED_SLICE, strided_slice},
  };
}

}  // namespace tenon::tflite
