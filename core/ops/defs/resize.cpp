#include "ops/defs/resize.hpp"

#include <algorithm>
#include <cmath>

#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

enum ResizeInput : size_t { data_input, roi_input, scales_input, sizes_input };

using Floats = std::vector<float>;

// The output dimension and the scale of every axis.
struct Resized {
  Dims dims;
  Floats scales;
};

// Some exporters pass an empty tensor for an omitted input.
bool is_given(const InferenceContext& node, ResizeInput input) {
  return node.has_input(input) && element_count(node.input(input).dims) != 0;
}

Result<int64_t> whole_dim(double dim) {
  if (dim > 0x1p62) return invalid("the output dimension {} is too large", dim);
  return static_cast<int64_t>(dim);
}

Result<> apply_scales(Resized& resized, const Dims& axes, const Floats& scales) {
  for (size_t i = 0; i < axes.size(); ++i) {
    const float scale = resized.scales[axes[i]] = scales[i];
    if (!std::isfinite(scale) || scale <= 0)
      return invalid("scale {} is not a positive finite number", scale);
    int64_t& dim = resized.dims[axes[i]];
    if (dim == open_dim || scale == 1) continue;
    // Multiply in float32, so that 10 x 0.7 is 7 even though the float nearest to 0.7 is below it.
    TRY_ASSIGN(dim, whole_dim(static_cast<float>(dim) * scale));
  }
  return {};
}

Result<> apply_sizes(Resized& resized, const Dims& axes, const Dims& sizes,
                     std::string_view policy) {
  TRY(check_not_negative(sizes, "sizes"));
  const Dims input = resized.dims;
  std::vector<double> ratios;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t dim = input[axes[i]];
    if (dim == 0 && sizes[i] != 0)
      return invalid("cannot resize the empty {} to [{}]", to_string(input), joined(sizes));
    ratios.push_back(dim > 0 ? static_cast<double>(sizes[i]) / static_cast<double>(dim) : 1);
    resized.dims[axes[i]] = sizes[i];
    resized.scales[axes[i]] = static_cast<float>(ratios.back());
  }
  if (policy == "stretch" || axes.empty()) return {};

  const bool is_dynamic =
      std::ranges::any_of(axes, [&](auto axis) { return input[axis] == open_dim; });
  const double ratio = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
  for (const int64_t axis : axes) {
    resized.scales[axis] = static_cast<float>(ratio);
    TRY_ASSIGN(resized.dims[axis],
               is_dynamic ? open_dim : whole_dim(ratio * static_cast<double>(input[axis]) + 0.5));
  }
  return {};
}

Result<> canonicalize_roi(InferenceContext& node, const Dims& axes) {
  const size_t rank = node.input(data_input).rank();
  Floats all(rank, 0);
  all.resize(2 * rank, 1);
  if (node.attribute<std::string>("coordinate_transformation_mode") == "tf_crop_and_resize" &&
      is_given(node, roi_input)) {
    if (node.input(roi_input).element == TENON_FLOAT16)
      return fail(TENON_UNSUPPORTED, "a 'roi' of float16 is not supported");
    TRY(check_list(node, roi_input, "roi", 2 * std::ssize(axes)));
    const auto roi = node.floats(roi_input);
    if (!roi) return {};
    if (!std::ranges::all_of(*roi, [](float edge) { return std::isfinite(edge); }))
      return invalid("roi [{}] is not finite", joined(*roi));
    for (size_t i = 0; i < axes.size(); ++i) {
      all[axes[i]] = (*roi)[i];
      all[rank + axes[i]] = (*roi)[axes.size() + i];
    }
  }
  node.canonicalize("roi", std::move(all));
  return {};
}

Result<TensorTypes> infer_resize(InferenceContext& node) {
  const TensorType input = node.input(data_input);
  TRY_ASSIGN(const Dims axes,
             resolve_axes(node.attribute_or("axes", axis_range(0, input.rank())), input.rank()));
  TRY(canonicalize_roi(node, axes));

  Resized resized{input.dims, Floats(input.rank(), 1)};
  const bool has_sizes = is_given(node, sizes_input);
  const auto sizes = node.integers(sizes_input);
  const auto scales = node.floats(scales_input);
  if (has_sizes ? scales && !scales->empty() && sizes : !is_given(node, scales_input))
    return invalid("it needs either 'scales' or 'sizes', and not both");
  if (has_sizes ? !sizes : !scales) {
    for (const int64_t axis : axes) resized.dims[axis] = open_dim;
    return one_output(input.element, resized.dims);
  }
  if (has_sizes) {
    TRY(check_list(node, sizes_input, "sizes", std::ssize(axes)));
    TRY(apply_sizes(resized, axes, *sizes,
                    node.attribute<std::string>("keep_aspect_ratio_policy")));
  } else {
    TRY(check_list(node, scales_input, "scales", std::ssize(axes)));
    TRY(apply_scales(resized, axes, *scales));
  }
  if (!has_sizes || input.is_fixed()) node.canonicalize("scales", resized.scales);
  return one_output(input.element, resized.dims);
}

constexpr OpSchemas resize_table() {
  using attribute::with_default;
  constexpr ElementSet roi_elements{TENON_FLOAT16, TENON_FLOAT32, TENON_FLOAT64};
  return {
      {.op = onnx_op("Resize"),
       .inputs = {{"X", elements::numbers | elements::boolean},
                  Port{"roi", roi_elements}.shaping().optional(),
                  Port{"scales", {TENON_FLOAT32}}.shaping().optional(),
                  Port{"sizes", elements::indices}.shaping().optional()},
       .attributes = sampling_attributes(
           {attribute::optional("axes", TENON_ATTRIBUTE_INTS),
            with_default("extrapolation_value", 0.0F),
            with_default("keep_aspect_ratio_policy", "stretch", "stretch not_larger not_smaller")}),
       .infer = infer_resize},
  };
}

}  // namespace

const Family resize_family = kept_schemas<resize_table>;

}  // namespace tenon::core::ops
