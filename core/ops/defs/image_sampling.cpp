// Operators that sample images: GridSample, AffineGrid, RoiAlign, MaxRoiPool and DeformConv.
#include "ops/defs/families.hpp"
#include "ops/shape_utils.hpp"
#include "ops/window.hpp"

namespace tenon::core::ops {
namespace {

Result<TensorTypes> infer_grid_sample(InferenceContext& node) {
  const TensorType input = node.input(0);
  const Dims grid = node.input(1).dims;
  TRY_ASSIGN(Image image, Image::of(input.dims, Channels::first));
  const Image wanted{image.batch, std::ssize(image.spatial), Dims(image.spatial.size(), open_dim)};
  TRY(check_shape(node, 1, "grid", wanted.dims(Channels::last)));
  image.batch = merge_dim(image.batch, grid[0]);
  image.spatial.assign(grid.begin() + 1, grid.end() - 1);
  return one_output(input.element, image.dims(Channels::first));
}

Result<TensorTypes> infer_affine_grid(InferenceContext& node) {
  const TensorType theta = node.input(0);
  TRY_ASSIGN(const int64_t length, list_length(node, 1, "size"));
  const bool has_rows = theta.rank() == 3 && theta.dims[1] != open_dim;
  const int64_t rank = length == open_dim && has_rows ? theta.dims[1] + 2 : length;
  if (rank == open_dim) return dynamic_output(theta.element, open_dim);
  if (rank != 4 && rank != 5) return invalid("a grid has 2 or 3 spatial axes, not {}", rank - 2);
  const auto size = node.integers(1);
  if (size) TRY(check_not_negative(*size, "size"));
  TRY_ASSIGN(Image grid, Image::of(size.value_or(Dims(rank, open_dim)), Channels::first));
  grid.channels = rank - 2;
  if (const Dims wanted{grid.batch, rank - 2, rank - 1}; !may_match(theta.dims, wanted))
    return invalid("'theta' has shape {}, but must be {}", to_string(theta.dims),
                   to_string(wanted));
  grid.batch = merge_dim(grid.batch, theta.dims[0]);
  return one_output(theta.element, grid.dims(Channels::last));
}

// `rois` is [regions, columns], and the output is [regions, channels, height, width].
Result<TensorTypes> pool_regions(const InferenceContext& node, int64_t columns, int64_t height,
                                 int64_t width) {
  const TensorType input = node.input(0);
  if (input.rank() != 4)
    return invalid("the input has shape {}, but needs 4 axes", to_string(input.dims));
  if (input.dims[2] == 0 || input.dims[3] == 0)
    return invalid("the images of {} have no pixels", to_string(input.dims));
  TRY(check_shape(node, 1, "rois", Dims{open_dim, columns}));
  return one_output(input.element, {node.input(1).dims[0], input.dims[1], height, width});
}

Result<TensorTypes> infer_roi_align(InferenceContext& node) {
  // Each output element takes sampling_ratio^2 samples, so this bounds the work.
  constexpr int64_t max_sampling_ratio = 1024;
  if (const int64_t ratio = node.attribute<int64_t>("sampling_ratio"); ratio > max_sampling_ratio)
    return invalid("sampling_ratio {} is above {}", ratio, max_sampling_ratio);
  TRY_ASSIGN(const int64_t height, read_positive(node, "output_height"));
  TRY_ASSIGN(const int64_t width, read_positive(node, "output_width"));
  TRY_ASSIGN(TensorTypes types, pool_regions(node, 4, height, width));
  if (const Dims images = node.input(2).dims; !may_match(images, Dims{types[0].dims[0]}))
    return invalid("batch_indices of shape {} do not fit rois of shape {}", to_string(images),
                   to_string(node.input(1).dims));
  return types;
}

Result<TensorTypes> infer_max_roi_pool(InferenceContext& node) {
  const Dims& shape = node.attribute<Dims>("pooled_shape");
  if (shape.size() != 2 || shape[0] < 1 || shape[1] < 1)
    return invalid("pooled_shape [{}] must be two positive numbers", joined(shape));
  return pool_regions(node, 5, shape[0], shape[1]);
}

bool divides(int64_t dim, int64_t parts) { return dim == open_dim || dim % parts == 0; }

Result<TensorTypes> infer_deformable_convolution(InferenceContext& node) {
  const TensorType input = node.input(0);
  const Dims weights = node.input(1).dims;
  TRY_ASSIGN(Image image, Image::of(input.dims, Channels::first));
  TRY_ASSIGN(const int64_t groups, read_positive(node, "group"));
  TRY_ASSIGN(const int64_t offset_groups, read_positive(node, "offset_group"));
  if (!divides(image.channels, groups) || !divides(image.channels, offset_groups))
    return invalid("the channels of {} do not divide by group = {} and offset_group = {}",
                   to_string(input.dims), groups, offset_groups);
  if (weights.size() != input.rank() || !divides(weights[0], groups) ||
      (image.channels != open_dim && !may_equal(weights[1], image.channels / groups)))
    return invalid("the weights {} do not fit the input {} with group = {}", to_string(weights),
                   to_string(input.dims), groups);
  const Dims kernel(weights.begin() + 2, weights.end());
  TRY_ASSIGN(image.spatial, conv_output_dims(node, image.spatial, kernel));

  TRY_ASSIGN(const int64_t taps, element_count(kernel));
  TRY_ASSIGN(image.channels, multiply_dims(taps, offset_groups));
  TRY(check_shape(node, 4, "mask", image.dims(Channels::first)));
  TRY_ASSIGN(image.channels, multiply_dims(image.channels, std::ssize(kernel)));
  TRY(check_shape(node, 2, "offset", image.dims(Channels::first)));
  image.channels = weights[0];
  TRY(check_shape(node, 3, "B", Dims{image.channels}));
  return one_output(input.element, image.dims(Channels::first));
}

constexpr OpSchemas image_sampling_table() {
  using attribute::with_default;
  using elements::floats;
  const AttributeSpec align_corners = with_default("align_corners", 0);
  const AttributeSpec spatial_scale = with_default("spatial_scale", 1.0F);
  return {
      {.op = onnx_op("GridSample"),
       .inputs = {{"X"}, {"grid", floats}},
       .attributes = {align_corners, with_default("mode", "linear", "linear nearest cubic"),
                      with_default("padding_mode", "zeros", "zeros border reflection")},
       .infer = infer_grid_sample},
      {.op = onnx_op("AffineGrid"),
       .inputs = {{"theta", floats}, shape_input("size")},
       .attributes = {align_corners},
       .infer = infer_affine_grid},
      {.op = onnx_op("RoiAlign"),
       .inputs = {{"X", floats}, Port{"rois"}.like(0), {"batch_indices", elements::indices}},
       .attributes = {spatial_scale,
                      with_default("coordinate_transformation_mode", "half_pixel",
                                   "half_pixel output_half_pixel"),
                      with_default("mode", "avg", "avg max"), with_default("output_height", 1),
                      with_default("output_width", 1), with_default("sampling_ratio", 0)},
       .infer = infer_roi_align},
      {.op = onnx_op("MaxRoiPool"),
       .inputs = {{"X", floats}, Port{"rois"}.like(0)},
       .attributes = {spatial_scale, attribute::required("pooled_shape", TENON_ATTRIBUTE_INTS)},
       .infer = infer_max_roi_pool},
      {.op = onnx_op("DeformConv"),
       .inputs = {{"X", floats},
                  Port{"W"}.like(0),
                  Port{"offset"}.like(0),
                  Port{"B"}.like(0).optional(),
                  Port{"mask"}.like(0).optional()},
       .attributes = window_attributes({with_default("group", 1), with_default("offset_group", 1),
                                        attribute::optional("kernel_shape", TENON_ATTRIBUTE_INTS)}),
       .infer = infer_deformable_convolution},
  };
}

}  // namespace

const Family image_sampling_family = kept_schemas<image_sampling_table>;

}  // namespace tenon::core::ops
