// Conv and ConvTranspose on quantised types.
#include "conv/filter.hpp"
#include "ops/integer/quantized_gemm.hpp"
#include "conv/col2im.hpp"

namespace tenon::cpu {
namespace {

Result<Executable> convolve(const Request& request, const ProductBinder& bind) {
  const Node conv = request.head();
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request));
  Products products = images.convolution(conv.integer("group"), conv.output().dims().back());
  TENON_TRY_ASSIGN(const IntegerGemm gemm,
                   IntegerGemm::create(request, std::move(products), ends_of(request.pattern)));
  return [=](const RunArgs& args) {
    gemm.run(args, bind(args, images));
    return Status();
  };
}

Result<Executable> convolve_depthwise(const Request& request, const ProductBinder& bind) {
  const size_t slack = IntegerWindows::slack(request.machine, request.head().integer("group"));
  TENON_TRY_ASSIGN(const PaddedImages images, PaddedImages::create(request, slack));
  const IntegerWindows windows(request.machine, images.windows(), &IntegerReaders::weighted_sums,
                               ends_of(request.pattern));
  return [=](const RunArgs& args) {
    windows.run(bind(args, images));
    return Status();
  };
}

const char* convolution_objection(Node node) {
  if (const char* reason = Filter::objection(node)) return reason;
  return weights_objection(node, node.integers("weight_perm")[0], Filter(node).by_group());
}

Fusions convolution_fusions(Node /*node*/) { return {.pad = true, .activation = true}; }

Result<Specializer> pack_convolution(const Request& request) {
  const Filter filter(request.head());
  QuantizedChannels channels = *QuantizedChannels::of(request.head(), filter.by_group());
  if (!filter.is_depthwise())
    return pack_for(convolve, request, filter.by_group(), std::move(channels));
  channels.fold_input_zero(request.head(), filter.by_channel());
  return pack_for(convolve_depthwise, request, filter.by_channel(), std::move(channels), false);
}

// Sums the contributions to one output row in `sums`, and rescales them with the bias.
void finish_row(const IntegerKernels& kernels, const Spreading& spreading,
                const int32_t* contributions, const int32_t* bias, int64_t row, int32_t* sums,
                SumBlock results) {
  const int64_t channels = spreading.channels;
  for (int64_t column = 0; column < spreading.x.output; ++column)
    std::copy_n(bias, channels, sums + column * channels);
  spreading.for_each_tap(row, [&](int64_t to, int64_t from, int64_t pixels) {
    for (; pixels > 0;
         --pixels, to += spreading.output_step(), from += spreading.contribution_step())
      std::transform(sums + to, sums + to + channels, contributions + from, sums + to, std::plus());
  });
  for (int64_t column = 0; column < spreading.x.output; ++column) {
    results.sums = sums + column * channels;
    kernels.store_sums.of(results.encoding.storage)(results);
    results.out = advanced(results.out, results.encoding.storage, channels);
  }
}

Result<Executable> spread(const Request& request, const ProductBinder& bind) {
  const IntegerEnds ends = ends_of(request.pattern);
  TENON_TRY_ASSIGN(const Spreading spreading, Spreading::create(request));
  TENON_TRY_ASSIGN(const IntegerGemm gemm, IntegerGemm::create(request, spreading.products(),
                                                               {ends.input, {Storage::int32}}));
  const size_t row_size = spreading.row_size();
  const size_t sums_size = row_size + max_panel_width;
  TENON_TRY_ASSIGN(const size_t sums, request.args.add_scratch(request.machine.host.worker_count() *
                                                               sums_size * sizeof(int32_t)));
  return [=, machine = request.machine](const RunArgs& args) {
    IntegerOperands operands = bind(args);
    const int32_t* bias = std::exchange(operands.bias, nullptr);
    void* out = std::exchange(operands.out, args.scratch<void>(spreading.scratch));
    for (int64_t image = 0; image < spreading.images; ++image) {
      gemm.run(args, operands);
      machine.for_ranges(
          spreading.y.output, row_size, [&](int64_t begin, int64_t end, size_t worker) {
            for (int64_t row = begin; row < end; ++row)
              finish_row(*machine.simd->integers, spreading,
                         args.scratch<int32_t>(spreading.scratch), bias, row,
                         args.scratch<int32_t>(sums) + worker * sums_size,
                         {.rows = 1,
                          .columns = static_cast<size_t>(spreading.channels),
                          .wide_bias = operands.wide_bias,
                          .multipliers = operands.multipliers,
                          .encoding = ends.output,
                          .out = advanced(out, ends.output.storage, row * row_size)});
          });
      operands.input = advanced(operands.input, ends.input, spreading.input_size());
      out = advanced(out, ends.output.storage, spreading.y.output * row_size);
    }
    return Status();
  };
}

// All that one output channel of a transposed convolution might sum.
MatrixStack all_taps(Node conv) {
  MatrixStack stack = Filter(conv).by_tap();
  std::vector<size_t> offsets;
  for (const size_t tap : stack.starts)
    for (const size_t input : stack.depth_offsets) offsets.push_back(tap + input);
  return {{0}, std::move(offsets), stack.column_stride, stack.columns};
}

const char* transposed_objection(Node node) {
  if (const char* reason = Spreading::objection(node)) return reason;
  return weights_objection(node, node.integers("weight_perm")[1], all_taps(node));
}

Fusions transposed_fusions(Node node) { return {.activation = !is_plain_float(node.output())}; }

Result<Specializer> pack_transposed(const Request& request) {
  const Node conv = request.head();
  return pack_for(spread, request, Filter(conv).by_tap(),
                  *QuantizedChannels::of(conv, all_taps(conv)));
}

constexpr Operators table() {
  return {{.name = "ConvChannelsLast",
           .objection = convolution_objection,
           .fusions = convolution_fusions,
           .pack = pack_convolution,
           .takes = {types::quantized, is_quantized_product}},
          {.name = "ConvTransposeChannelsLast",
           .objection = transposed_objection,
           .fusions = transposed_fusions,
           .pack = pack_transposed,
           .takes = {types::quantized, is_quantized_product}}};
}

}  // namespace

Operators integer_convolutions() { return kept<table>(); }

}  // namespace tenon::cpu
