#include "ops/upgrade.hpp"

#include <algorithm>
#include <limits>

#include "ops/resize.hpp"

namespace tenon::onnx {
namespace {

void list_to_input(Draft& draft, std::string_view attribute, size_t index) {
  const auto items = draft.take<Dims>(attribute);
  if (items && !items->empty()) draft.set_input(index, draft.list(*items));
}

void real_to_input(Draft& draft, std::string_view attribute, size_t index) {
  if (const auto value = draft.take<float>(attribute)) draft.set_input(index, draft.scalar(*value));
}

void axes_to_input(Draft& draft) { list_to_input(draft, "axes", 1); }

void clip_6(Draft& draft) {
  real_to_input(draft, "min", 1);
  real_to_input(draft, "max", 2);
}

void pad_2(Draft& draft) {
  list_to_input(draft, "pads", 1);
  real_to_input(draft, "value", 2);
}

void slice_1(Draft& draft) {
  list_to_input(draft, "starts", 1);
  list_to_input(draft, "ends", 2);
  list_to_input(draft, "axes", 3);
}

void split(Draft& draft) {
  list_to_input(draft, "split", 1);
  const auto count = draft.take<int64_t>("num_outputs");
  if (!draft.input(1)) draft.set("num_outputs", count.value_or(std::ssize(draft.node.outputs)));
}

void top_k_1(Draft& draft) {
  if (const auto k = draft.take<int64_t>("k")) draft.set_input(1, draft.list({*k}));
}

bool is_last_long_axis(const Value& value, int64_t axis) {
  if (axis == -1) return true;
  const auto rank = static_cast<int64_t>(value ? value.rank() : 0);
  if (axis < -rank || axis >= rank) return false;
  const auto later = value.dims().subspan(static_cast<size_t>((axis + rank) % rank) + 1);
  return std::ranges::all_of(later, [](int64_t extent) { return extent == 1; });
}

void softmax_1(Draft& draft) {
  draft.replace(
      over_later_axes(draft, draft.node.op, draft.input(0), draft.take_integer("axis", 1)));
}

// Its scale and bias had an element for each group, not for each channel.
void group_normalization_18(Draft& draft) {
  const int64_t groups = draft.take<int64_t>("num_groups").value_or(0);
  if (groups <= 0) {
    draft.fail(invalid("it has ", groups, " groups"));
    return;
  }
  draft.set("num_groups", groups);
  const ValueId channels = draft.shape(draft.input(0), 1, 2);
  const ValueId group_size = draft.add({"Div", {channels, draft.list({groups})}});
  for (const size_t index : {1, 2}) {
    const ValueId column = draft.add({"Unsqueeze", {draft.input(index), draft.list({1})}});
    const ValueId repeated = draft.add({"Expand", {column, group_size}});
    draft.set_input(index, draft.add({"Reshape", {repeated, draft.list({-1})}}));
  }
}

// Without `spatial`, the statistics could have a number for each element of a sample.
void batch_normalization_7(Draft& draft) {
  if (draft.node.outputs.size() > 1) draft.fail(unsupported("training mode is not supported"));
  if (draft.take_integer("spatial", 1) != 0 || draft.rank(draft.input(1)).value_or(1) == 1) return;
  Values flat{draft.add({"Flatten", {draft.input(0)}})};
  for (size_t i = 1; i < draft.node.inputs.size(); ++i)
    flat.push_back(draft.add({"Reshape", {draft.input(i), draft.list({-1})}}));
  const ValueId rows = draft.add({draft.node.op, flat, draft.node.attributes});
  draft.replace(draft.reshaping(rows, {draft.shape(draft.input(0))}));
}

bool is_zero(const Draft& draft, ValueId value, tenon_element element) {
  const Value known = draft.constant_of(value, element);
  return known && std::ranges::all_of(known.bytes(), [](std::byte b) { return b == std::byte(); });
}

void dropout(Draft& draft) {
  const ValueId data = draft.input(0);
  if (draft.input(2) && !is_zero(draft, draft.input(2), TENON_BOOL) &&
      !is_zero(draft, draft.input(1), TENON_FLOAT32)) {
    draft.fail(unsupported("training mode is not supported"));
    return;
  }
  if (draft.node.outputs.size() == 2) {
    const ValueId shape = draft.add({"Shape", {data}});
    // The mask had the data's type before it became boolean.
    const ValueId one = draft.scalar(1);
    const ValueId kept = draft.opset() < 10 ? one : draft.cast(one, TENON_BOOL);
    draft.give_last_output(draft.add({"Expand", {kept, shape}}));
  }
  draft.replace({"Identity", {data}});
}

// Negative indices were out of range, and did not count from the end.
void one_hot_9(Draft& draft) {
  const ValueId indices = draft.cast(draft.input(0), TENON_INT64);
  const ValueId is_negative = draft.add({"Less", {indices, draft.index(0)}});
  const ValueId outside = draft.index(std::numeric_limits<int32_t>::max());
  draft.set_input(0, draft.add({"Where", {is_negative, outside, indices}}));
}

void dft_17(Draft& draft) { draft.set_input(2, draft.index(draft.take_integer("axis", 1))); }

void grid_sample_16(Draft& draft) {
  const std::string mode = draft.take<std::string>("mode").value_or("bilinear");
  draft.set("mode", mode.starts_with("bi") ? mode.substr(2) : mode);
}

void roi_align_10(Draft& draft) {
  draft.set("coordinate_transformation_mode", "output_half_pixel");
}

void scatter_9(Draft& draft) { draft.node.op = "ScatterElements"; }

void too_old(Draft& draft) {
  draft.fail(unsupported("its meaning at opset ", draft.opset(), " is not supported"));
}

// Operators that only gained types, or attributes whose defaults keep the old meaning, need no row.
constexpr Adapter adapters[] = {
    {"BatchNormalization", batch_normalization_7, 14},
    {"Clip", clip_6, 11},
    {"DFT", dft_17, 20},
    {"Dropout", dropout},
    {"GridSample", grid_sample_16, 20},
    {"GroupNormalization", group_normalization_18, 21},
    {"Hardmax", softmax_1, 13},
    {"LogSoftmax", softmax_1, 13},
    {"OneHot", one_hot_9, 11},
    {"Pad", pad_2, 11},
    {"PRelu", too_old, 7},
    {"ReduceL1", axes_to_input, 18},
    {"ReduceL2", axes_to_input, 18},
    {"ReduceLogSum", axes_to_input, 18},
    {"ReduceLogSumExp", axes_to_input, 18},
    {"ReduceMax", axes_to_input, 18},
    {"ReduceMean", axes_to_input, 18},
    {"ReduceMin", axes_to_input, 18},
    {"ReduceProd", axes_to_input, 18},
    {"ReduceSum", axes_to_input, 13},
    {"ReduceSumSquare", axes_to_input, 18},
    {"Resize", upgrade_resize_10, 11},
    {"Resize", upgrade_resize_11},
    {"RoiAlign", roi_align_10, 16},
    {"Scatter", scatter_9},
    {"Slice", slice_1, 10},
    {"Softmax", softmax_1, 13},
    {"Split", split},
    {"Squeeze", axes_to_input, 13},
    {"TopK", top_k_1, 10},
    {"Unsqueeze", axes_to_input, 13},
    {"Upsample", upgrade_upsample},
};

}  // namespace

void upgrade(Draft& draft) {
  for (const char* without_effect : {"broadcast", "consumed_inputs", "is_test", "output_sequence"})
    draft.remove(without_effect);
  adapt(draft, adapters);
}

NewNode over_later_axes(Formula& formula, const std::string& op, ValueId data, int64_t axis) {
  if (is_last_long_axis(formula.describe(data), axis)) return {op, {data}, {{"axis", axis}}};
  const ValueId rows = formula.add({"Flatten", {data}, {{"axis", axis}}});
  return formula.reshaping(formula.add({op, {rows}}), {formula.shape(data)});
}

}  // namespace tenon::onnx
