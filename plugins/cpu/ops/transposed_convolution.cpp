// ConvTranspose on float activations.
#include <algorithm>

#include "conv/filter.hpp"
#include "gemm/gemm.hpp"
#include "conv/indirect_conv.hpp"
#include "conv/col2im.hpp"

namespace tenon::cpu {
namespace {

bool runs_by_regions(Node node) { return is_float32(node) && Spreading::objection(node); }

const char* objection(Node node) {
  if (runs_by_regions(node)) return region_objection(node);
  if (const char* reason = Spreading::objection(node)) return reason;
  return NarrowPanels::objection(node.input(1), Filter(node).by_tap());
}

Fusions fusions(Node node) {
  if (runs_by_regions(node)) return region_fusions(node);
  return {.channel_steps = true, .activation = true};
}

void sum_row(const SimdKernels& simd, const Spreading& spreading, const float* contributions,
             const std::vector<float>& bias, int64_t row, float* out) {
  for (int64_t column = 0; column < spreading.x.output; ++column)
    std::ranges::copy(bias, out + column * bias.size());
  spreading.for_each_tap(row, [&](int64_t to, int64_t from, size_t pixels) {
    simd.binary.of(Binary::add)({{out + to, spreading.output_step(), false},
                                 {contributions + from, spreading.contribution_step(), false},
                                 out + to,
                                 spreading.output_step(),
                                 pixels,
                                 bias.size(),
                                 {}});
  });
}

Result<Executable> specialize(const Request& request, const Panels& panels,
                              const std::vector<float>& bias) {
  TENON_TRY_ASSIGN(const Spreading spreading, Spreading::create(request));
  TENON_TRY_ASSIGN(const Gemm gemm, Gemm::create(request, spreading.products(), panels, {}));
  return
      [=, machine = request.machine, activation = request.pattern.activation](const RunArgs& args) {
        const size_t row_size = spreading.row_size();
        auto* contributions = args.scratch<float>(spreading.scratch);
        for (int64_t image = 0; image < spreading.images; ++image) {
          gemm.run(args,
                   {args.input<float>(0) + image * spreading.input_size(), nullptr, contributions});
          machine.for_ranges(spreading.y.output, row_size, [&](int64_t begin, int64_t end) {
            for (int64_t row = begin; row < end; ++row) {
              float* out = args.output<float>() + (image * spreading.y.output + row) * row_size;
              sum_row(*machine.simd, spreading, contributions, bias, row, out);
              activation.apply(*machine.simd, out, out, row_size);
            }
          });
        }
        return Status();
      };
}

Result<Specializer> pack(const Request& request) {
  if (runs_by_regions(request.head())) return pack_region_convolution(request);
  const MatrixStack stack = Filter(request.head()).by_tap();
  ChannelMap map(request.pattern, stack.columns, request.head().input(2));
  // The bias is added once, and not with each tap.
  const auto bias = std::exchange(map.shift, std::vector<float>(stack.columns));
  map.key += " unshifted";
  TENON_TRY_ASSIGN(const Panels panels, Panels::pack(request, request.head().input(1), stack, map));
  return [panels, bias](const Request& shaped) { return specialize(shaped, panels, bias); };
}

constexpr Operators table() {
  return {{.name = "ConvTransposeChannelsLast",
           .objection = objection,
           .fusions = fusions,
           .pack = pack,
           .takes = {types::float_products, is_float_product}}};
}

}  // namespace

Operators transposed_convolutions() { return kept<table>(); }

}  // namespace tenon::cpu
