#include "upgrade.hpp"

#include <algorithm>
#include <limits>

#include "resize.hpp"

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
  if (const auto k = draft.take<int64_t>("k")) draft.set_input(1, draft.list<int64_t>({*k}));
}

bool is_last_long_axis(const Value& value, int64_t axis) {
  if (axis == -1) return true;
  const auto rank = static_cast<int64_t>(value ? value.rank() : 0);
  if (axis < -rank || axis >= rank) return false;
  const auto later = value.dims().subspan(static_cast<size_t>((axis + rank) % rank) + 1);
  return std::ranges::all_of(later, [](int64_t extent) { return extent == 1; });
}

// It worked on `axis` and all later axes together.
void softmax_1(Draft& draft) {
  const int64_t axis = draft.take<int64_t>("axis").value_or(1);
  const ValueId data = draft.input(0);
  if (is_last_long_axis(draft.describe(data), axis)) {
    draft.set("axis", axis);
    return;
  }
  const ValueId rows = draft.add({"Flatten", {data}, {{"axis", axis}}});
  draft.replace({"Reshape",
                 {draft.add({draft.node.op, {rows}}), draft.add({"Shape", {data}})},
                 {{"allowzero", int64_t{1}}}});
}

// Its scale and bias had an element for each group, not for each channel.
void group_normalization_18(Draft& draft) {
  const int64_t groups = draft.take<int64_t>("num_groups").value_or(0);
  if (groups <= 0) {
    draft.fail(invalid("it has ", groups, " groups"));
    return;
  }
  draft.set("num_groups", groups);
  const ValueId channels =
      draft.add({"Shape", {draft.input(0)}, {{"start", int64_t{1}}, {"end", int64_t{2}}}});
  const ValueId group_size = draft.add({"Div", {channels, draft.list<int64_t>({groups})}});
  for (const size_t index : {1, 2}) {
    const ValueId column = draft.add({"Unsqueeze", {draft.input(index), draft.list<int64_t>({1})}});
    const ValueId repeated = draft.add({"Expand", {column, group_size}});
    draft.set_input(index, draft.add({"Reshape", {repeated, draft.list<int64_t>({-1})}}));
  }
}

void batch_normalization(Draft& draft) {
  if (draft.node.outputs.size() > 1 || draft.take<int64_t>("training_mode").value_or(0) != 0) {
    draft.fail(unsupported("training mode is not supported"));
    return;
  }
  const Value scale = draft.describe(draft.input(1));
  if (draft.take<int64_t>("spatial") == 0 && scale && scale.rank() > 1)
    draft.fail(unsupported("statistics for each pixel (spatial=0) are not supported"));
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
    const TensorAttribute kept{{TENON_BOOL, {1}}, {std::byte{1}}};
    // The mask had the data's type before it became boolean.
    draft.split_off_last_output(draft.opset() < 10
                                    ? NewNode{"Expand", {draft.scalar(1), shape}}
                                    : NewNode{"ConstantOfShape", {shape}, {{"value", kept}}});
  }
  draft.replace({"Identity", {data}});
}

void cast_like(Draft& draft) {
  const Value model = draft.describe(draft.input(1));
  if (!model) {
    draft.fail(invalid("its input 'target_type' is missing"));
    return;
  }
  if (model.element() == TENON_UNDEFINED) {
    draft.fail(unsupported("its target type comes from an unsupported operator"));
    return;
  }
  draft.node.op = "Cast";
  draft.node.inputs.resize(1);
  draft.set("to", int64_t{model.element()});
}

void dft_17(Draft& draft) {
  const ValueId axis = draft.list<int64_t>({draft.take<int64_t>("axis").value_or(1)});
  draft.set_input(2, draft.add({"Squeeze", {axis}}));
}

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

struct Adapter {
  std::string_view op;
  int64_t before_opset;
  void (*adapt)(Draft&);
};

constexpr int64_t always = std::numeric_limits<int64_t>::max();

// Operators that only gained types, or attributes whose defaults keep the old meaning, need no row.
constexpr Adapter adapters[] = {
    {"BatchNormalization", always, batch_normalization},
    {"CastLike", always, cast_like},
    {"Clip", 11, clip_6},
    {"DFT", 20, dft_17},
    {"Dropout", always, dropout},
    {"GridSample", 20, grid_sample_16},
    {"GroupNormalization", 21, group_normalization_18},
    {"Hardmax", 13, softmax_1},
    {"LogSoftmax", 13, softmax_1},
    {"Pad", 11, pad_2},
    {"PRelu", 7, too_old},
    {"ReduceL1", 18, axes_to_input},
    {"ReduceL2", 18, axes_to_input},
    {"ReduceLogSum", 18, axes_to_input},
    {"ReduceLogSumExp", 18, axes_to_input},
    {"ReduceMax", 18, axes_to_input},
    {"ReduceMean", 18, axes_to_input},
    {"ReduceMin", 18, axes_to_input},
    {"ReduceProd", 18, axes_to_input},
    {"ReduceSum", 13, axes_to_input},
    {"ReduceSumSquare", 18, axes_to_input},
    {"Resize", 11, upgrade_resize_10},
    {"Resize", always, upgrade_resize_11},
    {"RoiAlign", 16, roi_align_10},
    {"Scatter", always, scatter_9},
    {"Slice", 10, slice_1},
    {"Softmax", 13, softmax_1},
    {"Split", always, split},
    {"Squeeze", 13, axes_to_input},
    {"TopK", 10, top_k_1},
    {"Unsqueeze", 13, axes_to_input},
    {"Upsample", always, upgrade_upsample},
};

}  // namespace

void upgrade(Draft& draft) {
  for (const char* without_effect : {"broadcast", "consumed_inputs", "is_test"})
    draft.remove(without_effect);
  for (const Adapter& adapter : adapters)
    if (adapter.op == draft.node.op && draft.opset() < adapter.before_opset) adapter.adapt(draft);
}

}  // namespace tenon::onnx
