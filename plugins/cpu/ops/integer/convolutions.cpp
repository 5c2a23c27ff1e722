#include "conv/filter.hpp"
#include "conv/integer_depthwise.hpp"
#include "ops/integer/quantized_gemm.hpp"

namespace tenon::cpu {
namespace {

Result<Executable> integer_conv(const Request& request, const QuantizedBinder& bind, size_t groups,
                                int64_t pixels) {
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  Windows windows = images.windows();
  WindowAxis& x = windows.axes.back();
  x.output /= pixels;
  x.kernel += (pixels - 1) * x.stride;
  x.stride *= pixels;
  GemmBatch gemms = windows.convolution(groups, pixels * request.head().output().dims().back());
  TENON_TRY_ASSIGN(
      const IntegerGemm gemm,
      IntegerGemm::create(request, bind.kernels(), std::move(gemms), formats_of(request.pattern)));
  return [=](const RunArgs& args) {
    gemm.run(args, bind(args, images));
    return Status();
  };
}

// Merges as many groups as fit in one vector of results. With very few inputs, copying the windows
// would cost more than the products, so it takes enough groups to fill a word of the dot product.
Merging merge_groups(const Machine& machine, const Filter& filter) {
  const auto inputs = static_cast<size_t>(filter.dims[1]);
  const size_t fitting = machine.lanes() * filter.groups / filter.outputs();
  size_t groups = fitting == 0 ? 1 : std::max(fitting, 4 / inputs);
  while (filter.groups % groups != 0) --groups;
  return {groups, inputs, inputs};
}

// Merges as many pixels as fit in one vector, if their windows overlap and they divide a row.
Merging merge_pixels(const Machine& machine, Node conv, const Filter& filter) {
  constexpr size_t most_depth = 2048;  // The weights then take at most 64 KB.
  const int64_t width = conv.output().dims()[conv.output().rank() - 2];
  const int64_t stride = conv.integers("strides").back();
  if (width == TENON_OPEN_DIM || stride >= filter.dims.back() ||
      conv.integers("dilations").back() != 1)
    return {};
  const MatrixStack stack = filter.by_group();
  Merging merging{machine.lanes() / filter.outputs(),
                  static_cast<size_t>(filter.dims.back() * filter.dims[1]),
                  static_cast<size_t>(stride * filter.dims[1]), true};
  for (; merging.parts > 1; --merging.parts)
    if (width % merging.parts == 0 && merging.depth_of(stack) <= most_depth) return merging;
  return {};
}

const char* integer_conv_unsupported_reason(Node node) {
  if (const char* reason = Filter::unsupported_reason(node)) return reason;
  return quantized_weights_unsupported_reason(node, node.integers("weight_perm")[0],
                                              Filter(node).by_group());
}

Fusions integer_conv_fusions(Node /*node*/) { return {.pad = true, .activation = true}; }

Result<Specializer> pack_integer_conv(const Request& request) {
  const Filter filter(request.head());
  auto channels = QuantizedChannels::of(request.head(), filter.by_group());
  if (channels && filter.is_depthwise() && filter.dims.size() <= 4)
    return pack_integer_depthwise(request, filter, std::move(*channels),
                                  formats_of(request.pattern));
  const Merging merging = filter.groups > 1 ? merge_groups(request.machine, filter)
                                            : merge_pixels(request.machine, request.head(), filter);
  return pack_quantized_gemm(
      [groups = filter.groups / merging.groups(), pixels = static_cast<int64_t>(merging.pixels())](
          const Request& shaped, const QuantizedBinder& bind) {
        return integer_conv(shaped, bind, groups, pixels);
      },
      request, filter.by_group(), std::move(channels), merging);
}

constexpr Operators integer_convolutions_table() {
  return {{.name = "ConvChannelsLast",
           .unsupported_reason = integer_conv_unsupported_reason,
           .fusions = integer_conv_fusions,
           .pack = pack_integer_conv,
           .takes = {types::quantized, is_quantized_gemm}}};
}

}  // namespace

Operators integer_convolutions() { return kept<integer_convolutions_table>(); }

}  // namespace tenon::cpu
