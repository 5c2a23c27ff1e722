#include "ops/gemm.hpp"

namespace tenon::opencl {
namespace {

int64_t packed_size_of(const Matrices& stack, int64_t width) {
  return packed_size(std::ssize(stack.row_offsets), stack.columns, width);
}

void pack_matrix(Value constant, const Matrices& stack, int64_t start, int64_t width,
                 float* panels) {
  for (int64_t first = 0; first < stack.columns; first += width) {
    const int64_t count = std::min(width, stack.columns - first);
    for (const int64_t row : stack.row_offsets) {
      for (int64_t i = 0; i < count; ++i)
        panels[i] = constant.at<float>(start + row + (first + i) * stack.column_step);
      panels += width;
    }
  }
}

bool reads_padding(const WindowAxis& axis) {
  const int reach = (axis.taps - 1) * axis.dilation;
  return axis.origin + std::min(reach, 0) < 0 ||
         axis.origin + (axis.outputs - 1) * axis.stride + std::max(reach, 0) >= axis.inputs;
}

}  // namespace

Result<SharedBuffer> pack_panels(Device& device, const KernelArgs& args, Value constant,
                                 const std::vector<Matrices>& stacks, int64_t width,
                                 const std::string& key) {
  int64_t floats = 0;
  for (const Matrices& stack : stacks)
    floats += std::ssize(stack.starts) * packed_size_of(stack, width);
  const size_t size = floats * sizeof(float) + extra_bytes;
  if (std::cmp_greater(size / sizeof(float), device.max_tensor_elements()))
    return unsupported("its packed weights are too large for the device");
  const auto fill = [&](float* panels) {
    for (const Matrices& stack : stacks) {
      for (const int64_t start : stack.starts) {
        pack_matrix(constant, stack, start, width, panels);
        panels += packed_size_of(stack, width);
      }
    }
  };
  TENON_TRY_ASSIGN(
      const float* packed,
      args.share_packed<float>({constant}, concat(width, " ", key), size / sizeof(float), fill));
  return device.share({reinterpret_cast<const std::byte*>(packed), size});
}

Result<Epilogue> Epilogue::create(const Request& request, int64_t channels, Value bias,
                                  float gemm_scale, float bias_scale) {
  const Pattern& pattern = request.pattern;
  if (pattern.addend && !std::ranges::equal(pattern.addend.dims(), pattern.head.output().dims()))
    return unsupported("its fused Add needs broadcasting at these shapes");
  std::vector<float> map(2 * channels);
  for (int64_t c = 0; c < channels; ++c) {
    float& factor = map[c] = gemm_scale;
    float& shift = map[channels + c];
    if (bias) shift = bias_scale * bias.at<float>(bias.type().count() == 1 ? 0 : c);
    for (const ChannelStep& step : pattern.channel_steps) step.fold(c, factor, shift);
  }
  TENON_TRY_ASSIGN(const TensorRef table, request.launches.table(map));
  return Epilogue{channels, table, request.launches.input(pattern.addend), pattern.activation};
}

Status launch_gemm(const Request& request, const GemmOperands& operands, const Epilogue& epilogue) {
  Launches& launches = request.launches;
  const Tuning& tuning = launches.tuning();
  const Window& window = operands.window;
  const int64_t rows = int64_t{window.images} * window.y.outputs * window.x.outputs;
  const int64_t tiles = std::ssize(operands.starts) * divide_up(rows, tuning.tile_rows()) *
                        divide_up(operands.columns, tuning.tile_columns);
  if (tiles == 0) return {};
  TENON_TRY_ASSIGN(const TensorRef starts, launches.table(operands.starts));
  TensorRef zeros;
  if (!tuning.uses_local_memory() && (reads_padding(window.y) || reads_padding(window.x))) {
    TENON_TRY_ASSIGN(zeros, launches.table(std::vector<float>(window.x.taps * operands.channels)));
  }
  const GemmParams params{.window = window,
                          .count = narrow(std::ssize(operands.starts)),
                          .channels = narrow(operands.channels),
                          .columns = narrow(operands.columns),
                          .mapped_channels = narrow(epilogue.channels),
                          .activation = epilogue.activation};
  return launches.add("gemm", params, tiles * tuning.group_size,
                      {starts, operands.input, zeros, operands.panels, epilogue.map,
                       epilogue.residual, request.output()});
}

}  // namespace tenon::opencl
