#include "ops/window.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

// Bounds kernel sizes, strides, dilations and pads, so that the arithmetic below cannot overflow.
constexpr int64_t max_window_value = INT32_MAX;

Result<> check_int_list(Name name, const Dims& items, size_t count, int64_t lowest) {
  if (items.size() != count)
    return invalid("{} [{}] must have {} entries", name, joined(items), count);
  for (const int64_t item : items)
    if (item < lowest || item > max_window_value)
      return invalid("{} [{}] has an entry outside [{}, {}]", name, joined(items), lowest,
                     max_window_value);
  return {};
}

Result<Dims> read_int_list(const InferenceContext& node, Name name, size_t count, int64_t lowest) {
  Dims items = node.attribute_or(name, Dims());
  if (items.empty()) items.assign(count, lowest == 1 ? 1 : 0);
  TRY(check_int_list(name, items, count, lowest));
  return items;
}

// `of_weights` is the weights' spatial shape. `kernel_shape` supplies any dynamic dimension in it.
Result<Dims> read_kernel_shape(const InferenceContext& node, const Dims& of_weights) {
  Dims kernel = node.attribute_or("kernel_shape", of_weights);
  if (!node.has_attribute("kernel_shape") && !is_fixed(kernel))
    return Dims(kernel.size(), open_dim);
  TRY(check_int_list("kernel_shape", kernel, of_weights.size(), 1));
  if (!std::ranges::equal(kernel, of_weights, may_equal))
    return invalid("kernel_shape {} differs from the weights' {}", to_string(kernel),
                   to_string(of_weights));
  return kernel;
}

struct Window {
  static Result<Window> read(const InferenceContext& node, const Dims& of_weights,
                             int64_t lowest_pad) {
    const size_t rank = of_weights.size();
    Window window{.auto_pad = node.attribute<std::string>("auto_pad")};
    TRY_ASSIGN(window.kernel, read_kernel_shape(node, of_weights));
    TRY_ASSIGN(window.strides, read_int_list(node, "strides", rank, 1));
    TRY_ASSIGN(window.dilations, read_int_list(node, "dilations", rank, 1));
    TRY_ASSIGN(window.pads, read_int_list(node, "pads", 2 * rank, lowest_pad));
    if (window.auto_pad != "NOTSET") window.pads.assign(2 * rank, 0);
    return window;
  }

  bool is_same() const { return auto_pad.starts_with("SAME"); }
  int64_t span(size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
  int64_t& before(size_t axis) { return pads[axis]; }
  int64_t& after(size_t axis) { return pads[kernel.size() + axis]; }

  // Splits `total` between both ends. A negative total lengthens a ConvTranspose output at its end.
  void share_padding(size_t axis, int64_t total) {
    const int64_t half = auto_pad == "SAME_UPPER" ? total / 2 : total - total / 2;
    before(axis) = std::max<int64_t>(half, 0);
    after(axis) = total - before(axis);
  }

  void canonicalize(InferenceContext& node, bool knows_pads) const {
    node.canonicalize("strides", strides);
    node.canonicalize("dilations", dilations);
    if (is_fixed(kernel)) node.canonicalize("kernel_shape", kernel);
    if (!knows_pads) return;
    node.canonicalize("pads", pads);
    node.canonicalize("auto_pad", "NOTSET");
  }

  std::string_view auto_pad;
  Dims kernel;
  Dims strides;
  Dims dilations;
  Dims pads;
};

Result<Dims> slide(InferenceContext& node, Window& window, const Dims& spatial, bool rounds_up) {
  Dims output(spatial.size(), open_dim);
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    const int64_t dim = spatial[axis];
    const int64_t stride = window.strides[axis];
    if (dim == open_dim || window.kernel[axis] == open_dim) continue;
    if (window.is_same()) {
      output[axis] = (dim + stride - 1) / stride;
      const int64_t reach = (output[axis] - 1) * stride + window.span(axis);
      window.share_padding(axis, std::max<int64_t>(reach - dim, 0));
      continue;
    }
    const int64_t padded = window.before(axis) + dim + window.after(axis);
    const int64_t room = padded - window.span(axis) + (rounds_up ? stride - 1 : 0);
    if (room < 0)
      return invalid("a window of {} does not fit spatial axis {} of {}, which is {} with padding",
                     window.span(axis), axis, to_string(node.input(0).dims), padded);
    output[axis] = room / stride + 1;
    // With ceil_mode, drop a last window that would start past the end of the input.
    if (rounds_up && (output[axis] - 1) * stride >= window.before(axis) + dim) --output[axis];
  }
  window.canonicalize(node, !window.is_same() || is_fixed(output));
  return output;
}

// The spatial output size that `output_shape` or SAME padding requests of a ConvTranspose. Empty if
// the explicit pads determine it.
Result<Dims> requested_dims(const InferenceContext& node, const Window& window,
                            const Dims& spatial) {
  Dims wanted = node.attribute_or("output_shape", Dims());
  if (wanted.size() == spatial.size() + 2) wanted.erase(wanted.begin(), wanted.begin() + 2);
  if (!wanted.empty()) {
    TRY(check_int_list("output_shape", wanted, spatial.size(), 0));
  } else if (window.is_same()) {
    for (size_t axis = 0; axis < spatial.size(); ++axis) {
      TRY_ASSIGN(wanted.emplace_back(), multiply_dims(spatial[axis], window.strides[axis]));
    }
  }
  return wanted;
}

}  // namespace

Result<Image> Image::of(const Dims& dims, Channels order) {
  TRY(check_min_rank(dims, 3));
  if (order == Channels::first) return Image{dims[0], dims[1], {dims.begin() + 2, dims.end()}};
  return Image{dims[0], dims.back(), {dims.begin() + 1, dims.end() - 1}};
}

Dims Image::dims(Channels order) const {
  Dims all{batch};
  all.insert(all.end(), spatial.begin(), spatial.end());
  all.insert(order == Channels::first ? all.begin() + 1 : all.end(), channels);
  return all;
}

Result<Dims> conv_output_dims(InferenceContext& node, const Dims& spatial, const Dims& kernel) {
  TRY_ASSIGN(Window window, Window::read(node, kernel, 0));
  return slide(node, window, spatial, false);
}

Result<Dims> pool_output_dims(InferenceContext& node, const Dims& spatial) {
  TRY_ASSIGN(Window window, Window::read(node, Dims(spatial.size(), open_dim), 0));
  TRY(with_context(element_count(window.kernel), [] { return "kernel_shape"; }));
  for (size_t axis = 0; axis < spatial.size(); ++axis)
    if (std::max(window.before(axis), window.after(axis)) >= window.span(axis))
      return invalid("pads [{}] must be smaller than the window of kernel_shape {}",
                     joined(window.pads), to_string(window.kernel));
  return slide(node, window, spatial, node.attribute<int64_t>("ceil_mode") != 0);
}

Result<Dims> conv_transpose_output_dims(InferenceContext& node, const Dims& spatial,
                                        const Dims& kernel) {
  TRY_ASSIGN(Window window, Window::read(node, kernel, -max_window_value));
  TRY_ASSIGN(const Dims extra, read_int_list(node, "output_padding", spatial.size(), 0));
  TRY_ASSIGN(Dims output, requested_dims(node, window, spatial));
  const bool pads_decide = output.empty();
  output.resize(spatial.size(), open_dim);
  for (size_t axis = 0; axis < spatial.size(); ++axis) {
    if (spatial[axis] == open_dim || window.kernel[axis] == open_dim) continue;
    TRY_ASSIGN(const int64_t last_start, checked_multiply(spatial[axis] - 1, window.strides[axis]));
    TRY_ASSIGN(const int64_t full, checked_add(last_start, window.span(axis) + extra[axis]));
    if (pads_decide) {
      TRY_ASSIGN(output[axis], checked_add(full, -window.before(axis) - window.after(axis)));
    } else {
      window.share_padding(axis, full - output[axis]);
    }
    if (output[axis] < 0)
      return invalid("pads [{}] crop more than the {} elements of spatial axis {}",
                     joined(window.pads), full, axis);
  }
  window.canonicalize(node, pads_decide || (is_fixed(spatial) && is_fixed(window.kernel)));
  return output;
}

}  // namespace tenon::core::ops
