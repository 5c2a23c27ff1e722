// Conv runs as one implicit GEMM per group, or with the depthwise kernel. ConvTranspose runs as one
// ordinary convolution per phase (output position modulo the stride). Each phase uses only some of
// the taps, which avoids multiplying the zeros that upsampling would insert.
#include <numeric>

#include "ops/gemm.hpp"
#include "ops/windows.hpp"

namespace tenon::opencl {
namespace {

constexpr int64_t max_phases = 1024;

bool is_transposed(Node node) { return node.is("ConvTransposeChannelsLast"); }

// Extends a per-axis attribute to two spatial axes, by prepending ones.
Dims for_both_axes(DimsView items) {
  Dims both(2 - items.size(), 1);
  both.insert(both.end(), items.begin(), items.end());
  return both;
}

// The taps along one axis that contribute to the outputs of one phase.
struct Phase {
  int64_t remainder = 0;  // The padded output coordinate modulo the stride.
  int64_t first_tap = 0;
  int64_t tap_gap = 1;
  int64_t taps = 0;
};

// A strided view of the weights as [outputs / group, inputs / group, y, x], in any stored order.
class Filter : StridedView {
 public:
  explicit Filter(Node node)
      : StridedView(dense_view(node.input(1).dims(), node.integers("weight_perm"))),
        node_(node),
        groups_(node.integer("group")) {
    if (dims.size() == 3) {
      dims.insert(dims.begin() + 2, 1);
      strides.insert(strides.begin() + 2, 0);
    }
    dims[0] /= groups_;
    group_step_ = dims[0] * strides[0];
    if (is_transposed(node)) swap_axes(0, 1);
  }

  int64_t groups() const { return groups_; }
  int64_t outputs() const { return dims[0]; }
  int64_t inputs() const { return dims[1]; }
  bool is_depthwise() const { return groups_ > 1 && outputs() == 1 && inputs() == 1; }
  int64_t panel_width(const Tuning& tuning) const {
    return is_depthwise() ? groups_ : tuning.tile_columns;
  }

  std::vector<std::pair<Phase, Phase>> phases() const {
    std::vector<std::pair<Phase, Phase>> pairs;
    for (const Phase& y : phases_along(0))
      for (const Phase& x : phases_along(1)) pairs.emplace_back(y, x);
    return pairs;
  }

  /// One matrix per group or, if depthwise, a single matrix with one column per group.
  Matrices matrices(const Phase& y, const Phase& x) const {
    Dims rows =
        offsets_of<int64_t>(Dims{y.taps, x.taps, inputs()},
                            Dims{y.tap_gap * strides[2], x.tap_gap * strides[3], strides[1]},
                            y.first_tap * strides[2] + x.first_tap * strides[3]);
    if (is_depthwise()) return {{0}, std::move(rows), groups_, group_step_};
    return {offsets_of<int64_t>(Dims{groups_}, Dims{group_step_}), std::move(rows), outputs(),
            strides[0]};
  }

 private:
  std::vector<Phase> phases_along(size_t axis) const {
    const int64_t taps = dims[2 + axis];
    if (!is_transposed(node_)) return {{.taps = taps}};
    const int64_t stride = for_both_axes(node_.integers("strides"))[axis];
    const int64_t dilation = for_both_axes(node_.integers("dilations"))[axis];
    std::vector<Phase> phases;
    phases.reserve(stride);
    for (int64_t remainder = 0; remainder < stride; ++remainder)
      phases.push_back({.remainder = remainder, .tap_gap = stride / std::gcd(stride, dilation)});
    for (int64_t tap = 0; tap < taps; ++tap)
      if (Phase& phase = phases[tap * (dilation % stride) % stride]; phase.taps++ == 0)
        phase.first_tap = tap;
    return phases;
  }

  Node node_;
  int64_t groups_;
  int64_t group_step_;
};

// Rewrites one axis of a ConvTranspose as an ordinary convolution for the outputs of one phase.
// Returns the offset of the first of those outputs.
int restrict_to(const Phase& phase, WindowAxis& axis) {
  const int stride = axis.stride;
  const int first = narrow(((phase.remainder + axis.origin) % stride + stride) % stride);
  const int outputs = narrow(divide_up(axis.outputs - first, stride));
  const int offset = outputs > 0 ? first * axis.output_step : 0;
  axis = {.inputs = axis.inputs,
          .outputs = outputs,
          .taps = narrow(phase.taps),
          .origin = narrow((first - axis.origin - phase.first_tap * axis.dilation) / stride),
          .stride = 1,
          .dilation = narrow(-phase.tap_gap * axis.dilation / stride),
          .output_step = outputs > 1 ? axis.output_step * stride : 0};
  return offset;
}

Result<SharedBuffer> pack_conv_weights(Device& device, const KernelArgs& args, Node node) {
  const Filter filter(node);
  std::vector<Matrices> stacks;
  for (const auto& [y, x] : filter.phases()) stacks.push_back(filter.matrices(y, x));
  std::string key = concat(node.op(), node.integers("weight_perm"), filter.groups());
  if (is_transposed(node)) key += concat(node.integers("strides"), node.integers("dilations"));
  return pack_panels(device, args, node.input(1), stacks, filter.panel_width(device.tuning()), key);
}

// Launches one phase, whose weights begin at `start`. Returns the size of those weights.
Result<int64_t> convolve(const Request& request, const Filter& filter, const Window& window,
                         int64_t start, const Epilogue& epilogue) {
  const TensorRef input = request.launches.input(request.pattern.input());
  const int64_t depth = filter.inputs() * window.y.taps * window.x.taps;
  if (filter.is_depthwise()) {
    const DepthwiseParams params{.window = window,
                                 .mode = depthwise_conv,
                                 .first_weight = narrow(start),
                                 .activation = epilogue.activation};
    TENON_TRY(launch_depthwise(
        request.launches, params,
        {input, request.weights, epilogue.map, epilogue.residual, request.output()}));
    return depth * filter.groups();
  }
  const int64_t size =
      packed_size(depth, filter.outputs(), filter.panel_width(request.launches.tuning()));
  GemmOperands operands{window, filter.inputs(), filter.outputs(), {}, input, request.weights};
  for (int64_t group = 0; group < filter.groups(); ++group) {
    const int column = narrow(group * filter.outputs());
    operands.starts.push_back(
        {narrow(group * filter.inputs()), narrow(start + group * size), column, column});
  }
  TENON_TRY(launch_gemm(request, operands, epilogue));
  return size * filter.groups();
}

Status specialize_conv(const Request& request) {
  const Node node = request.head();
  const Filter filter(node);
  TENON_TRY_ASSIGN(const Window whole, window_of(request.pattern));
  TENON_TRY_ASSIGN(const Epilogue epilogue,
                   Epilogue::create(request, node.output().dims().back(), node.input(2)));
  int64_t start = 0;
  for (const auto& [y, x] : filter.phases()) {
    Window window = whole;
    if (is_transposed(node))
      window.output_start = restrict_to(y, window.y) + restrict_to(x, window.x);
    TENON_TRY_ASSIGN(const int64_t size, convolve(request, filter, window, start, epilogue));
    start += size;
  }
  return {};
}

const char* conv_unsupported_reason(Node node) {
  if (const char* reason = window_unsupported_reason(node)) return reason;
  for (const Value operand : {node.input(1), node.input(2)})
    if (operand && !(operand.is_constant() && is_plain_float(operand)))
      return "its kernel needs constant float32 weights and bias";
  if (node.input(1).type().count() == 0) return "its weights are empty";
  const Dims strides = for_both_axes(node.integers("strides"));
  if (is_transposed(node) && strides[0] > max_phases / strides[1])
    return "its kernel needs the product of the strides to be at most 1024";
  return nullptr;
}

Fusions conv_fusions(Node node) {
  return {.pad = !is_transposed(node),
          .channel_steps = true,
          .addends = Addends::same_shape,
          .activation = true};
}

}  // namespace

Operators convolutions() {
  return {{"ConvChannelsLast", specialize_conv, first_on_device, conv_unsupported_reason,
           conv_fusions, pack_conv_weights},
          {"ConvTransposeChannelsLast", specialize_conv, first_on_device, conv_unsupported_reason,
           conv_fusions, pack_conv_weights}};
}

}  // namespace tenon::opencl
