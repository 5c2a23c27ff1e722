// ONNX dynamic quantisation: int8 and uint8 tensors whose scales and zero points are inputs.
#include <cmath>

#include "base/box_copy.hpp"
#include "conv/filter.hpp"
#include "conv/window.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/integer_loops.hpp"
#include "gemm/integer_weights.hpp"
#include "gemm/matmul_shapes.hpp"

namespace tenon::cpu {
namespace {

// With a greater depth, a sum of 8-bit products could overflow int32.
constexpr size_t max_byte_gemm_depth = INT32_MAX / (255 * 255);

bool is_unquantised(Node node) {
  const auto is_plain = [](Value value) { return !value || !value.type().quantization(); };
  return std::ranges::all_of(node.inputs(), is_plain) &&
         std::ranges::all_of(node.outputs(), is_plain);
}

bool has_one_element(Value value) { return value.type().is_fixed() && value.type().count() == 1; }

const char* zero_points_unsupported_reason(Node node) {
  if (node.input(2) && !has_one_element(node.input(2)))
    return "its kernel needs a per-tensor zero point for the input";
  if (node.input(3) && !has_one_element(node.input(3)) && node.input(3).rank() != 1)
    return "its kernel needs weight zero points per tensor or per output channel";
  return nullptr;
}

// An optional input that is either a scalar or has one value per channel.
struct PerChannelInput {
  PerChannelInput(const Request& request, Value value)
      : input(request.index_of(value)), step(value && !has_one_element(value) ? 1 : 0) {}

  template <class T>
  T at(const RunArgs& args, size_t channel, T fallback) const {
    const T* items = args.input<T>(input);
    return items ? items[channel * step] : fallback;
  }
  int32_t byte_at(const RunArgs& args, size_t channel, tenon_element element) const {
    return element == TENON_INT8 ? int32_t{at<int8_t>(args, channel, 0)}
                                 : int32_t{at<uint8_t>(args, channel, 0)};
  }

  size_t input;
  size_t step;
};

// Expands the run's zero points, scales and biases to the per-channel arrays that the kernels read.
class RuntimeParameterBinder {
 public:
  static Result<RuntimeParameterBinder> create(const Request& request, IntegerPanels panels,
                                               size_t channels) {
    RuntimeParameterBinder binder(request, std::move(panels), channels);
    TENON_TRY_ASSIGN(binder.scratch_,
                     request.args.add_scratch(3 * (channels + max_panel_width) * sizeof(float)));
    return binder;
  }

  IntegerOperands operator()(const RunArgs& args) const {
    const size_t size = channels_ + max_panel_width;
    auto* multipliers = args.scratch<float>(scratch_);
    float* shifts = multipliers + size;
    auto* zeros = reinterpret_cast<int32_t*>(shifts + size);
    const int32_t middle = weights_element_ == TENON_UINT8 ? 128 : 0;
    bool has_zeros = false;
    for (size_t i = 0; i < size; ++i) {
      const size_t c = std::min(i, channels_ - 1);
      multipliers[i] = factor_.at(args, c, 1.F);
      shifts[i] = shift_.at(args, c, 0.F);
      zeros[i] = weight_zero_.byte_at(args, c, weights_element_) - middle;
      has_zeros = has_zeros || zeros[i] != 0;
    }
    return {.input = args.input<void>(input_),
            .input_zero = input_zero_.byte_at(args, 0, input_element_),
            .panels = panels_.prepare(args),
            .weight_zeros = has_zeros ? zeros : nullptr,
            .multipliers = multipliers,
            .shifts = args.inputs()[shift_.input] ? shifts : nullptr,
            .out = args.output<void>()};
  }

 private:
  RuntimeParameterBinder(const Request& request, IntegerPanels panels, size_t channels)
      : panels_(std::move(panels)),
        channels_(channels),
        input_(request.index_of(request.pattern.input())),
        input_element_(request.head().input(0).element()),
        weights_element_(request.head().input(1).element()),
        input_zero_(request, request.head().input(2)),
        weight_zero_(request, request.head().input(3)),
        factor_(request, request.pattern.rescale.factor),
        shift_(request, request.pattern.rescale.shift) {}

  IntegerPanels panels_;
  size_t channels_;
  size_t input_;
  tenon_element input_element_;
  tenon_element weights_element_;
  PerChannelInput input_zero_;
  PerChannelInput weight_zero_;
  PerChannelInput factor_;
  PerChannelInput shift_;
  size_t scratch_ = 0;
};

Result<IntegerGemm> gemm_for(const Request& request, const IntegerPanels& panels, GemmBatch batch,
                             Activation activation) {
  if (batch.layout.depth() > max_byte_gemm_depth)
    return unsupported("its sums of ", batch.layout.depth(), " products might overflow 32 bits");
  return IntegerGemm::create(request, panels.kernels(), std::move(batch),
                             {plain_encoding_of(request.pattern.input().element())->storage,
                              output_encoding(request.pattern), activation});
}

const char* matmul_integer_unsupported_reason(Node node) {
  if (const char* reason = matmul_shape_unsupported_reason(node)) return reason;
  return zero_points_unsupported_reason(node);
}

Fusions matmul_integer_fusions(Node /*node*/) {
  return {.transposes = true, .rescale = true, .residual = true, .activation = true};
}

Result<Executable> matmul_integer(const Request& request, const IntegerPanels& panels) {
  TENON_TRY_ASSIGN(const RuntimeParameterBinder bind,
                   RuntimeParameterBinder::create(request, panels, columns_of(request.head())));
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  TENON_TRY_ASSIGN(const IntegerGemm gemm, gemm_for(request, panels, gemm_batch_of(request.pattern),
                                                    epilogue.activation()));
  return [=](const RunArgs& args) {
    return epilogue.run(args, [&](const float* residual, float* out) {
      IntegerOperands operands = bind(args);
      operands.residual = residual;
      operands.out = out;
      gemm.run(args, operands);
    });
  };
}

Result<Executable> matmul_integer_dynamic(const Request& request) {
  TENON_TRY_ASSIGN(const IntegerPanels panels,
                   IntegerPanels::pack_at_run(request, right_matrices(request.pattern)));
  return matmul_integer(request, panels);
}

Result<Specializer> pack_matmul_integer(const Request& request) {
  if (!request.head().input(1).is_constant()) return matmul_integer_dynamic;
  TENON_TRY_ASSIGN(const IntegerPanels panels,
                   IntegerPanels::pack(request, right_matrices(request.pattern)));
  return [panels](const Request& shaped) { return matmul_integer(shaped, panels); };
}

const char* conv_integer_unsupported_reason(Node node) {
  const Value weights = node.input(1);
  if (!weights.is_constant() || weights.type().count() == 0)
    return "its kernel needs constant weights";
  return zero_points_unsupported_reason(node);
}

// ConvInteger is channels-first, so transpose the input before the GEMM and the sums after it.
Result<Executable> conv_integer(const Request& request, const IntegerPanels& panels) {
  const Node conv = request.head();
  const DimsView in = conv.input(0).dims();
  const DimsView out = conv.output().dims();
  Dims to_last{0};
  Dims to_first{0, std::ssize(in) - 1};
  for (int64_t axis = 2; axis < std::ssize(in); ++axis) {
    to_last.push_back(axis);
    to_first.push_back(axis - 1);
  }
  to_last.push_back(1);
  const BoxCopy before(dense_view(in, to_last), 1);
  const BoxCopy after(dense_view(permuted(out, to_last), to_first), sizeof(int32_t));
  TENON_TRY_ASSIGN(const size_t pixels, request.args.add_scratch(element_count(in)));
  TENON_TRY_ASSIGN(const size_t sums, request.args.add_scratch(conv.output().type().byte_size()));
  TENON_TRY_ASSIGN(
      const PaddedImages images,
      PaddedImages::create(request, permuted(in, to_last), 1, window_axes(request.pattern)));
  TENON_TRY_ASSIGN(const RuntimeParameterBinder bind,
                   RuntimeParameterBinder::create(request, panels, out[1]));
  TENON_TRY_ASSIGN(
      const IntegerGemm gemm,
      gemm_for(request, panels, images.windows().convolution(conv.integer("group"), out[1]), {}));
  return [=, machine = request.machine](const RunArgs& args) {
    IntegerOperands operands = bind(args);
    before.run(machine, operands.input, args.scratch<void>(pixels));
    operands.input = images.prepare(args, args.scratch<void>(pixels), operands.input_zero);
    operands.out = args.scratch<void>(sums);
    gemm.run(args, operands);
    after.run(machine, operands.out, args.output<void>());
    return Status();
  };
}

Result<Specializer> pack_conv_integer(const Request& request) {
  TENON_TRY_ASSIGN(const IntegerPanels panels,
                   IntegerPanels::pack(request, Filter(request.head()).by_group()));
  return [panels](const Request& shaped) { return conv_integer(shaped, panels); };
}

// Computes in float32 at every step, to match `reference` exactly.
Encoding encoding_for_range(Clamp range) {
  const float scale = range.high == range.low ? 1 : (range.high - range.low) / 255;
  const float zero = std::nearbyint(std::fmax(0.F, std::fmin(255.F, -range.low / scale)));
  return {Storage::uint8, scale, static_cast<int32_t>(zero), 0, 255};
}

Result<Executable> quantize_dynamically(const Request& request) {
  const size_t size = request.head().input(0).type().count();
  return [size, machine = request.machine](const RunArgs& args) {
    const IntegerKernels& kernels = *machine.simd->integers;
    const auto* in = args.input<float>(0);
    const Encoding encoding = encoding_for_range(kernels.range(in, size));
    machine.for_ranges(size, 1, [&](size_t begin, size_t end) {
      kernels.quantize.of(Storage::uint8)(in + begin, encoding, args.output<uint8_t>() + begin,
                                          end - begin);
    });
    if (auto* scale = args.output<float>(1)) *scale = encoding.scale;
    if (auto* zero = args.output<uint8_t>(2)) *zero = static_cast<uint8_t>(encoding.zero);
    return Status();
  };
}

constexpr Operators dynamic_quantization_table() {
  return {
      {.name = "MatMulInteger",
       .unsupported_reason = matmul_integer_unsupported_reason,
       .fusions = matmul_integer_fusions,
       .pack = pack_matmul_integer,
       .takes = {types::as_in_onnx, is_unquantised}},
      {.name = "ConvInteger",
       .unsupported_reason = conv_integer_unsupported_reason,
       .pack = pack_conv_integer,
       .takes = {types::as_in_onnx, is_unquantised}},
      {.name = "DynamicQuantizeLinear",
       .specialize = quantize_dynamically,
       .takes = {types::as_in_onnx, is_unquantised}},
  };
}

}  // namespace

Operators dynamic_quantization() { return kept<dynamic_quantization_table>(); }

}  // namespace tenon::cpu
