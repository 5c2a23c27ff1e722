#include "conv/col2im.hpp"
#include "conv/filter.hpp"
#include "conv/integer_depthwise.hpp"
#include "ops/integer/quantized_gemm.hpp"

namespace tenon::cpu {
namespace {

Result<Executable> integer_conv(const Request& request, const QuantizedBinder& bind,
                                size_t groups) {
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  GemmBatch gemms = images.windows().convolution(groups, request.head().output().dims().back());
  TENON_TRY_ASSIGN(
      const IntegerGemm gemm,
      IntegerGemm::create(request, bind.kernels(), std::move(gemms), formats_of(request.pattern)));
  return [=](const RunArgs& args) {
    gemm.run(args, bind(args, images));
    return Status();
  };
}

// Merges as many groups as fit in one vector of results.
GroupMerging merging_for(const Machine& machine, const Filter& filter) {
  size_t groups = std::max<size_t>(machine.lanes() * filter.groups / filter.outputs(), 1);
  while (filter.groups % groups != 0) --groups;
  return {groups, static_cast<size_t>(filter.dims[1])};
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
  const GroupMerging merging = merging_for(request.machine, filter);
  return pack_quantized_gemm(
      [groups = filter.groups / merging.groups](const Request& shaped,
                                                const QuantizedBinder& bind) {
        return integer_conv(shaped, bind, groups);
      },
      request, filter.by_group(), std::move(channels), merging);
}

// col2im for one output row: sums the bias and the contributions in `sums`, then requantises.
void finish_row(const IntegerKernels& kernels, const Col2Im& col2im, const int32_t* contributions,
                const int32_t* bias, int64_t row, int32_t* sums, SumBlock results) {
  const int64_t channels = col2im.channels;
  for (int64_t column = 0; column < col2im.x.output; ++column)
    std::copy_n(bias, channels, sums + column * channels);
  col2im.for_each_tap(row, [&](int64_t to, int64_t from, int64_t pixels) {
    for (; pixels > 0; --pixels, to += col2im.output_step(), from += col2im.contribution_step())
      std::transform(sums + to, sums + to + channels, contributions + from, sums + to, std::plus());
  });
  results.sums = sums;
  results.sums_stride = results.columns = results.out_stride = channels;
  results.rows = col2im.x.output;
  kernels.store_sums.of(results.encoding.storage)(results);
}

Result<Executable> integer_conv_transpose(const Request& request, const QuantizedBinder& bind) {
  const IntegerFormats formats = formats_of(request.pattern);
  TENON_TRY_ASSIGN(const Col2Im col2im, Col2Im::create(request));
  TENON_TRY_ASSIGN(const IntegerGemm gemm,
                   IntegerGemm::create(request, bind.kernels(), col2im.gemm_batch(),
                                       {formats.input, {Storage::int32}}));
  const size_t row_size = col2im.row_size();
  const size_t sums_size = row_size + max_panel_width;
  TENON_TRY_ASSIGN(const size_t sums, request.args.add_scratch(request.machine.host.worker_count() *
                                                               sums_size * sizeof(int32_t)));
  return [=, machine = request.machine](const RunArgs& args) {
    IntegerOperands operands = bind(args);
    const int32_t* bias = std::exchange(operands.bias, nullptr);
    void* out = std::exchange(operands.out, args.scratch<void>(col2im.scratch));
    for (int64_t image = 0; image < col2im.images; ++image) {
      gemm.run(args, operands);
      machine.for_ranges(col2im.y.output, row_size, [&](int64_t begin, int64_t end, size_t worker) {
        for (int64_t row = begin; row < end; ++row)
          finish_row(*machine.simd->integers, col2im, args.scratch<int32_t>(col2im.scratch), bias,
                     row, args.scratch<int32_t>(sums) + worker * sums_size,
                     {.wide_bias = operands.wide_bias,
                      .multipliers = operands.multipliers,
                      .encoding = formats.output,
                      .out = advanced(out, formats.output.storage, row * row_size)});
      });
      operands.input = advanced(operands.input, formats.input, col2im.input_size());
      out = advanced(out, formats.output.storage, col2im.y.output * row_size);
    }
    return Status();
  };
}

// The weights of all taps as one matrix, which bounds the sum of each output channel.
MatrixStack all_taps(Node conv) {
  MatrixStack stack = Filter(conv).by_tap();
  std::vector<size_t> offsets;
  for (const size_t tap : stack.starts)
    for (const size_t input : stack.depth_offsets) offsets.push_back(tap + input);
  return {{0}, std::move(offsets), stack.column_stride, stack.columns};
}

const char* integer_conv_transpose_unsupported_reason(Node node) {
  if (const char* reason = Col2Im::unsupported_reason(node)) return reason;
  return quantized_weights_unsupported_reason(node, node.integers("weight_perm")[1],
                                              all_taps(node));
}

Fusions integer_conv_transpose_fusions(Node node) {
  return {.activation = !is_plain_float(node.output())};
}

Result<Specializer> pack_integer_conv_transpose(const Request& request) {
  const Node conv = request.head();
  return pack_quantized_gemm(integer_conv_transpose, request, Filter(conv).by_tap(),
                             QuantizedChannels::of(conv, all_taps(conv)));
}

constexpr Operators integer_convolutions_table() {
  return {{.name = "ConvChannelsLast",
           .unsupported_reason = integer_conv_unsupported_reason,
           .fusions = integer_conv_fusions,
           .pack = pack_integer_conv,
           .takes = {types::quantized, is_quantized_gemm}},
          {.name = "ConvTransposeChannelsLast",
           .unsupported_reason = integer_conv_transpose_unsupported_reason,
           .fusions = integer_conv_transpose_fusions,
           .pack = pack_integer_conv_transpose,
           .takes = {types::quantized, is_quantized_gemm}}};
}

}  // namespace

Operators integer_convolutions() { return kept<integer_convolutions_table>(); }

}  // namespace tenon::cpu
