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

std::string take_mode(Rewriter& rewriter) {
  const std::string mode = rewriter.take<std::string>("mode").value_or("nearest");
  return mode == "bilinear" ? "linear" : mode;
}

bool may_shrink(const Rewriter& rewriter, ValueId scales) {
  const Value known = rewriter.constant_of(scales, TENON_FLOAT32);
  return !known || std::ranges::any_of(known.to_vector<float>(), [](float s) { return s < 1; });
}

// tf_half_pixel_for_nn is half_pixel plus 0.5, which a different rounding mode can emulate.
void replace_tf_half_pixel(Rewriter& rewriter) {
  const std::string mode = take_mode(rewriter);
  const auto rounding = rewriter.take<std::string>("nearest_mode").value_or("round_prefer_floor");
  if (mode != "nearest" || (rounding != "floor" && rounding != "round_prefer_floor")) {
    rewriter.fail(unsupported("tf_half_pixel_for_nn is supported only for the nearest pixel, ",
                              "with floor or round_prefer_floor"));
    return;
  }
  rewriter.set(coordinates, "half_pixel");
  rewriter.set("nearest_mode", rounding == "floor" ? "round_prefer_ceil" : "ceil");
}

}  // namespace

void upgrade_upsample(Rewriter& rewriter) {
  const auto listed = rewriter.take<std::vector<float>>("scales");
  const ValueId scales = listed ? rewriter.list(*listed) : rewriter.input(1);
  rewriter.replace(asymmetric_resize(rewriter.input(0), scales, take_mode(rewriter), "floor"));
}

// In opset 10, nearest mode rounds up on downsampled axes, and down on upsampled ones.
void upgrade_resize_10(Rewriter& rewriter) {
  const std::string mode = take_mode(rewriter);
  ValueId data = rewriter.input(0);
  ValueId scales = rewriter.input(1);
  if (mode == "nearest" && may_shrink(rewriter, scales)) {
    const ValueId one = rewriter.list<float>({1});
    data =
        rewriter.add(asymmetric_resize(data, rewriter.add({"Min", {scales, one}}), mode, "ceil"));
    scales = rewriter.add({"Max", {scales, one}});
  }
  rewriter.replace(asymmetric_resize(data, scales, mode, "floor"));
}

void upgrade_resize_11(Rewriter& rewriter) {
  // An empty tensor means an omitted input.
  for (size_t index = 1; index < rewriter.node.inputs.size(); ++index) {
    const Value input = rewriter.describe(rewriter.input(index));
    if (input && input.type().is_fixed() && input.type().count() == 0)
      rewriter.set_input(index, {});
  }
  const auto mapping = rewriter.take<std::string>(coordinates).value_or("half_pixel");
  if (mapping != "tf_crop_and_resize") rewriter.set_input(1, {});
  if (mapping == "tf_half_pixel_for_nn") {
    replace_tf_half_pixel(rewriter);
    return;
  }
  rewriter.set(coordinates, mapping);
}

}  // namespace tenon::onnx
