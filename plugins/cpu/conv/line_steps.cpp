#include "conv/line_steps.hpp"

#include "conv/window.hpp"
#include "gemm/gemm.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

template <class Function>
LineStep with_function(LineStep step, const Function& function) {
  step.make = [function](int64_t /*most_lines*/) { return LineStep::Function(function); };
  return step;
}

// A step that makes each line from one line.
LineStep copying_step(int64_t lines, size_t in_line, size_t out_line) {
  return {{.input = lines, .output = lines}, in_line, out_line, std::max(in_line, out_line) / 4};
}

// The same axis, for a kernel that sees only the job's lines.
WindowAxis narrowed(WindowAxis axis, const LineJob& job) {
  axis.pad_before += job.inputs.begin - job.outputs.begin * axis.stride;
  axis.pad_after += axis.input - job.inputs.end;
  axis.input = job.inputs.count();
  axis.output = job.outputs.count();
  return axis;
}

}  // namespace

LineLayer::LineLayer(const Request& whole, const Pattern& pattern, bool is_1d)
    : request{whole.machine, whole.args, pattern},
      inputs(pattern.head.input(0).dims().back()),
      outputs(pattern.head.output().dims().back()) {
  const std::vector<WindowAxis> axes = window_axes(pattern);
  y = is_1d ? axes.back() : axes.front();
  if (!is_1d) x = axes.back();
}

LineLayer LineLayer::padded() const {
  LineLayer layer = *this;
  for (WindowAxis* axis : {&layer.y, &layer.x}) {
    axis->input = axis->padded_size();
    axis->pad_before = axis->pad_after = 0;
  }
  return layer;
}

LineStep LineLayer::step(size_t pixel_cycles) const {
  return {y, x.input * inputs, x.output * outputs, x.output * pixel_cycles};
}

LineStep from_planes_step(const LineLayer& layer) {
  const size_t width = layer.x.input;
  return with_function(
      copying_step(layer.y.input, width, width * layer.inputs),
      [=, simd = layer.request.machine.simd, channels = layer.inputs,
       plane = layer.y.input * width](const LineJob& job) {
        simd->transpose({job.in, plane, job.out, channels, job.outputs.count() * width, channels});
      });
}

LineStep to_planes_step(const LineLayer& layer) {
  const size_t width = layer.x.output;
  LineStep step = copying_step(layer.y.output, width * layer.outputs, width);
  step.least_lines = static_cast<int64_t>(divide_up(64, width));
  return with_function(step, [=, simd = layer.request.machine.simd, channels = layer.outputs,
                              plane = layer.y.output * width](const LineJob& job) {
    simd->transpose({job.in, channels, job.out, plane, channels, job.outputs.count() * width});
  });
}

LineStep gate_step(const LineLayer& layer) {
  const size_t line = layer.x.input * layer.inputs;
  const Value gate = layer.request.pattern.gate;
  return with_function(copying_step(layer.y.input, line, line),
                       [simd = layer.request.machine.simd, index = layer.request.index_of(gate),
                        channels = layer.inputs, width = layer.x.input](const LineJob& job) {
                         const auto stride = static_cast<ptrdiff_t>(channels);
                         simd->binary.of(Binary::multiply)(
                             {.a = {job.in, stride, false},
                              .b = {job.args.input<float>(index) + job.image * channels, 0, false},
                              .out = job.out,
                              .out_stride = stride,
                              .rows = static_cast<size_t>(job.outputs.count() * width),
                              .columns = channels});
                       });
}

LineStep concat_step(const LineLayer& layer) {
  std::vector<std::pair<size_t, size_t>> parts;  // Each input's index, and the bytes of its pixels.
  for (const Value part : layer.request.pattern.joined)
    if (part.dims().back() > 0)
      parts.emplace_back(layer.request.index_of(part), part.dims().back() * sizeof(float));
  return with_function(
      copying_step(layer.y.input, 0, layer.x.input * layer.inputs),
      [=, simd = layer.request.machine.simd, height = layer.y.input, width = layer.x.input,
       pixel = layer.inputs * sizeof(float)](const LineJob& job) {
        auto* out = reinterpret_cast<std::byte*>(job.out);
        const size_t first = (job.image * height + job.inputs.begin) * width;
        for (const auto& [input, size] : parts) {
          simd->indexing->copy_slices({job.args.input<std::byte>(input) + first * size, out, size,
                                       static_cast<size_t>(job.inputs.count() * width), size,
                                       pixel});
          out += size;
        }
      });
}

LineStep pad_step(const LineLayer& layer) {
  const size_t in_line = layer.x.input * layer.inputs;
  const size_t out_line = layer.x.padded_size() * layer.inputs;
  LineStep step = copying_step(layer.y.input, in_line, out_line);
  step.axis.output = layer.y.padded_size();
  step.axis.pad_before = layer.y.pad_before;
  return with_function(step, [=, top = layer.y.pad_before,
                              left = layer.x.pad_before * layer.inputs](const LineJob& job) {
    float* out = job.out;
    // Without padding at their sides, the lines are copied as one.
    const int64_t together = in_line == out_line ? job.inputs.count() : 1;
    for (int64_t line = 0; line < job.inputs.count(); line += together) {
      float* start =
          job.out + (job.inputs.begin + top - job.outputs.begin + line) * out_line + left;
      std::fill(out, start, 0.F);
      out = std::copy_n(job.in + line * in_line, together * in_line, start);
    }
    std::fill(out, job.out + job.outputs.count() * out_line, 0.F);
  });
}

LineStep gemm_step(const LineLayer& layer, const Panels& panels, Activation activation) {
  const Machine& machine = layer.request.machine;
  const size_t groups = layer.request.head().integer("group");
  const size_t weights = layer.request.head().input(1).type().count();
  LineStep step = layer.step(divide_up(weights, 2 * machine.lanes()));
  // The weights are read once for each call, and perhaps dequantised.
  const bool are_cheap = !panels.quantized && weights * sizeof(float) <= machine.caches.second / 3;
  step.least_lines =
      static_cast<int64_t>(divide_up(are_cheap ? 48 : max_gemm_rows, layer.x.output));
  step.make = [=](int64_t most_lines) -> Result<LineStep::Function> {
    WindowAxis y = layer.y;
    y.output = most_lines;
    const Dims dims{1, y.input, layer.x.input, static_cast<int64_t>(layer.inputs)};
    const Windows windows{dims, {y, layer.x}};
    TENON_TRY_ASSIGN(const Gemm gemm,
                     Gemm::create(layer.request, windows.convolution(groups, layer.outputs), panels,
                                  activation, layer.y.output * layer.x.output));
    return [=, width = layer.x.output](const LineJob& job) {
      for (size_t group = 0; group < groups; ++group)
        gemm.run_in_task(job.args, job.worker, {job.in, job.residual, job.out}, group,
                         job.outputs.count() * width);
    };
  };
  return step;
}

LineStep channelwise_step(const LineLayer& layer, void (*kernel)(const WindowRow&),
                          Activation activation, const float* weights) {
  const WindowRow whole{.y = layer.y,
                        .x = layer.x,
                        .channels = layer.outputs,
                        .weights = weights,
                        .counts_padding = layer.request.head().integer("count_include_pad") != 0,
                        .clamp = activation.clamp()};
  LineStep step = layer.step(divide_up(layer.outputs * layer.y.kernel * layer.x.kernel, 8));
  if (layer.is_1d()) step.least_lines = 8;
  return with_function(step, [=, simd = layer.request.machine.simd](const LineJob& job) {
    WindowRow row = whole;
    row.y = narrowed(whole.y, job);
    if (row.x.is_trivial()) std::swap(row.y, row.x);
    row.image = job.in;
    row.out = job.out;
    for (const size_t size = row.x.output * row.channels; row.row < row.y.output; ++row.row) {
      kernel(row);
      activation.finish(*simd, row.out, size);
      row.out += size;
    }
  });
}

}  // namespace tenon::cpu
