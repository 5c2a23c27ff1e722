// Operators that cut a box out of a tensor, or put a border round it.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/families.hpp"
#include "ops/rules.hpp"

namespace tenon::core::ops {
namespace {

// The output while the amounts are not known: only the axes that are left alone keep their extent.
TensorTypes open_along(TensorType type, const Dims& axes) {
  for (const int64_t axis : axes) type.dims[axis] = open_dim;
  return {type};
}

struct Run {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
};

Run clamped_run(int64_t start, int64_t end, int64_t step, int64_t extent) {
  if (extent == 0) return {};
  const auto place = [extent](int64_t index, int64_t low, int64_t high) {
    return std::clamp(index < 0 ? index + extent : index, low, high);
  };
  // A step as long as the axis takes one element, as any longer one does.
  step = std::clamp(step, -extent, extent);
  start = place(start, 0, step > 0 ? extent : extent - 1);
  const int64_t distance =
      step > 0 ? place(end, 0, extent) - start : start - place(end, -1, extent - 1);
  if (distance <= 0) return {};
  return {start, step, (distance - 1) / std::abs(step) + 1};
}

// The number of axes that are sliced, or `open_dim`.
Result<int64_t> sliced_count(const Inference& node) {
  TRY_ASSIGN(const int64_t count, list_length(node, 1, "starts"));
  if (count > std::ssize(node.input(0).dims))
    return invalid("{} starts are too many for {}", count, to_string(node.input(0).dims));
  TRY(check_list(node, 2, "ends", count));
  TRY(check_list(node, 3, "axes", count));
  TRY(check_list(node, 4, "steps", count));
  return count;
}

Result<TensorTypes> infer_slice(Inference& node) {
  TensorType output = node.input(0);
  const size_t rank = output.rank();
  TRY_ASSIGN(const int64_t count, sliced_count(node));
  if (count == open_dim) return open_along(output, axis_range(0, rank));
  const auto given_axes = node.has_input(3) ? node.integers(3) : axis_range(0, count);
  TRY_ASSIGN(const Dims axes, resolve_axes(given_axes.value_or(axis_range(0, rank)), rank));
  const auto starts = node.integers(1);
  const auto ends = node.integers(2);
  const auto steps = node.has_input(4) ? node.integers(4) : Dims(count, 1);
  if (!given_axes || !starts || !ends || !steps) return open_along(output, axes);

  Dims all_starts(rank, 0);
  Dims all_steps(rank, 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    if ((*steps)[i] == 0) return invalid("the step along axis {} is zero", axes[i]);
    int64_t& extent = output.dims[axes[i]];
    if (extent == open_dim) continue;
    const Run run = clamped_run((*starts)[i], (*ends)[i], (*steps)[i], extent);
    all_starts[axes[i]] = run.start;
    all_steps[axes[i]] = run.step;
    extent = run.count;
  }
  if (const auto items = node.carried(0); items && rank == 1) {
    Dims contents;
    for (int64_t i = 0; i < output.dims[0]; ++i)
      contents.push_back((*items)[all_starts[0] + i * all_steps[0]]);
    node.carry(std::move(contents));
  }
  if (std::ranges::none_of(axes, [&](int64_t axis) { return output.dims[axis] == open_dim; })) {
    node.settle("starts", std::move(all_starts));
    node.settle("steps", std::move(all_steps));
  }
  return TensorTypes{output};
}

// Negative amounts crop. Every mode but `constant` fills the border from what that leaves.
Result<int64_t> padded_extent(int64_t extent, int64_t before, int64_t after, bool is_constant) {
  if (extent == open_dim) return open_dim;
  TRY_ASSIGN(const int64_t added, checked_add(before, after));
  TRY_ASSIGN(const int64_t padded, checked_add(extent, added));
  if (before < -extent || after < -extent || padded < 0)
    return invalid("more is cropped than there is");
  const int64_t kept = extent + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
  if (!is_constant && kept <= 0 && padded > 0) return invalid("there is nothing to pad with");
  return padded;
}

Result<TensorTypes> infer_pad(Inference& node) {
  TensorType output = node.input(0);
  const size_t rank = output.rank();
  TRY(check_choice(node, "mode", {"constant", "reflect", "edge", "wrap"}));
  TRY(check_scalar(node, 2, "constant_value"));
  const auto given_axes = node.has_input(3) ? node.integers(3) : axis_range(0, rank);
  if (!given_axes) return open_along(output, axis_range(0, rank));
  TRY_ASSIGN(const Dims axes, resolve_axes(*given_axes, rank));
  TRY(check_list(node, 1, "pads", 2 * std::ssize(axes)));
  const auto pads = node.integers(1);
  if (!pads) return open_along(output, axes);

  const bool is_constant = node.attribute<std::string>("mode") == "constant";
  Dims all_pads(2 * rank, 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t axis = axes[i];
    const int64_t before = all_pads[axis] = (*pads)[i];
    const int64_t after = all_pads[rank + axis] = (*pads)[axes.size() + i];
    const auto context = [&] {
      return formatted("padding axis {} of {} by {} and {}", axis, to_string(node.input(0).dims),
                       before, after);
    };
    TRY_ASSIGN(output.dims[axis],
               with_context(padded_extent(output.dims[axis], before, after, is_constant), context));
  }
  node.settle("pads", std::move(all_pads));
  return TensorTypes{output};
}

constexpr Port amounts(std::string_view name) { return Port{name, elements::indices}.shaping(); }

}  // namespace

OpSchemas slicing() {
  return {
      {.op = Operator::onnx("Slice"),
       .inputs = {{"data"},
                  amounts("starts"),
                  amounts("ends"),
                  amounts("axes").optional(),
                  amounts("steps").optional()},
       .infer = infer_slice},
      {.op = Operator::onnx("Pad"),
       .inputs = {{"data"},
                  amounts("pads"),
                  Port{"constant_value"}.like(0).optional(),
                  amounts("axes").optional()},
       .attributes = {attribute::with_default("mode", "constant")},
       .infer = infer_pad},
  };
}

}  // namespace tenon::core::ops
