#include "ops/resize.hpp"

#include <algorithm>

namespace tenon::onnx {
namespace {

constexpr const char* coordinates = "coordinate_transformation_mode";

NewNode asymmetric_resize(ValueId data, ValueId scales, const std::string& mode,
                          const std::string& rounding) {
  return {"Resize",
          {data, {}, scales},
          {{"mode", mode}, {coordinates, "asymmetric"}, {"nearest_mode", rounding}}};
}

std::string take_mode(Draft& draft) {
  const std::string mode = draft.take<std::string>("mode").value_or("nearest");
  return mode == "bilinear" ? "linear" : mode;
}

bool may_shrink(const Draft& draft, ValueId scales) {
  const Value known = draft.constant_of(scales, TENON_FLOAT32);
  return !known || std::ranges::any_of(known.to_vector<float>(), [](float s) { return s < 1; });
}

// These coordinates lie half a pixel above those of half_pixel, which the rounding can make up.
void replace_tf_half_pixel(Draft& draft) {
  const std::string mode = take_mode(draft);
  const auto rounding = draft.take<std::string>("nearest_mode").value_or("round_prefer_floor");
  if (mode != "nearest" || (rounding != "floor" && rounding != "round_prefer_floor")) {
    draft.fail(unsupported("tf_half_pixel_for_nn is supported only for the nearest pixel, ",
                           "with floor or round_prefer_floor"));
    return;
  }
  draft.set(coordinates, "half_pixel");
  draft.set("nearest_mode", rounding == "floor" ? "round_prefer_ceil" : "ceil");
}

}  // namespace

void upgrade_upsample(Draft& draft) {
  const auto listed = draft.take<std::vector<float>>("scales");
  const ValueId scales = listed ? draft.list(*listed) : draft.input(1);
  draft.replace(asymmetric_resize(draft.input(0), scales, take_mode(draft), "floor"));
}

// The nearest pixel is rounded up along axes that shrink, and down along those that grow.
void upgrade_resize_10(Draft& draft) {
  const std::string mode = take_mode(draft);
  ValueId data = draft.input(0);
  ValueId scales = draft.input(1);
  if (mode == "nearest" && may_shrink(draft, scales)) {
    const ValueId one = draft.list<float>({1});
    data = draft.add(asymmetric_resize(data, draft.add({"Min", {scales, one}}), mode, "ceil"));
    scales = draft.add({"Max", {scales, one}});
  }
  draft.replace(asymmetric_resize(data, scales, mode, "floor"));
}

void upgrade_resize_11(Draft& draft) {
  // An empty tensor stands for an input that is left out.
  for (size_t index = 1; index < draft.node.inputs.size(); ++index) {
    const Value input = draft.describe(draft.input(index));
    if (input && input.type().is_fixed() && input.type().count() == 0) draft.set_input(index, {});
  }
  const auto mapping = draft.take<std::string>(coordinates).value_or("half_pixel");
  if (mapping != "tf_crop_and_resize") draft.set_input(1, {});
  if (mapping == "tf_half_pixel_for_nn") {
    replace_tf_half_pixel(draft);
    return;
  }
  draft.set(coordinates, mapping);
}

}  // namespace tenon::onnx
