#include <tenon/cpp/resize.hpp>

#include "base/element_copy.hpp"
#include "base/real_view.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

Executable copy_nearest(Node node) {
  const Value output = node.output();
  std::vector<Dims> tables(output.rank());
  for (size_t axis = 0; axis < tables.size(); ++axis) {
    const ResizeAxis resized(node, axis);
    tables[axis].resize(output.dims()[axis], LookupCopy::outside);
    for (int64_t i = 0; i < output.dims()[axis]; ++i)
      if (const double x = resized.coordinate(i); !resized.extrapolates(x))
        tables[axis][i] = resized.nearest(x);
  }
  alignas(double) std::array<std::byte, sizeof(double)> filler{};
  const double extrapolation = node.real("extrapolation_value");
  writer_of<double>(output)(filler.data(), {}, &extrapolation);
  return [filler, copy = LookupCopy(node.input(0).dims(), element_size(output), std::move(tables))](
             const RunArgs& run) {
    copy.run(run.output<std::byte>(), run.input<std::byte>(0), filler.data());
    return Status();
  };
}

// Interpolates along one axis.
struct Pass {
  void run(const double* from, double* to, double extrapolation) const {
    for (int64_t outer = 0; outer < input.outer; ++outer, from += input.length * input.inner) {
      for (const std::vector<ResizeAxis::Tap>& taps : taps_of_output) {
        for (int64_t i = 0; i < input.inner; ++i) {
          double sum = taps.empty() ? extrapolation : 0;
          for (const ResizeAxis::Tap& tap : taps)
            sum = rounded(sum + rounded(rounded(tap.weight) * from[tap.index * input.inner + i]));
          *to++ = sum;
        }
      }
    }
  }

  double rounded(double x) const { return is_single ? static_cast<float>(x) : x; }

  Lines input;
  bool is_single;
  std::vector<std::vector<ResizeAxis::Tap>> taps_of_output;
};

// Processes one index of the unchanged leading axes at a time, to keep the scratch memory small.
struct Interpolation {
  Status operator()(const RunArgs& run) const {
    for (int64_t plane = 0; plane < planes; ++plane) {
      double* current = first_memory.in(run);
      double* next = second_memory.in(run);
      RealView(run.inputs()[0]).read({plane * input_size, input_size}, current);
      for (const Pass& pass : passes) {
        pass.run(current, next, extrapolation);
        std::swap(current, next);
      }
      if (rounds)
        for (double& item : Span(current, output_size)) item = std::nearbyint(item);
      RealView(run.outputs()[0]).write({plane * output_size, output_size}, current);
    }
    return {};
  }

  std::vector<Pass> passes;
  int64_t planes;
  int64_t input_size;
  int64_t output_size;
  double extrapolation;
  bool rounds;
  Scratch<double> first_memory;
  Scratch<double> second_memory;
};

// Quantised and 8-bit results are defined by float32 arithmetic, which every backend can repeat.
Result<Executable> interpolate(const KernelArgs& args, const std::vector<size_t>& axes) {
  const Node node = args.node();
  const size_t first_axis = axes.empty() ? 0 : std::ranges::min(axes);
  const bool is_single = is_quantized(node.output()) || element_size(node.output()) == 1;
  Dims dims = node.input(0).dims().subspan(first_axis).to_vector();
  const int64_t input_size = element_count(dims);
  std::array<int64_t, 2> sizes{input_size, 0};
  std::vector<Pass> passes;
  for (const size_t axis : axes) {
    const ResizeAxis resized(node, axis);
    Pass& pass = passes.emplace_back(Pass{Lines(dims, axis - first_axis), is_single, {}});
    const int64_t extent = dims[axis - first_axis] = node.output().dims()[axis];
    pass.taps_of_output.reserve(extent);
    for (int64_t i = 0; i < extent; ++i) pass.taps_of_output.push_back(resized.taps(i));
    int64_t& size = sizes[passes.size() % 2];
    size = std::max(size, element_count(dims));
  }
  TENON_TRY_ASSIGN(const auto first_memory, Scratch<double>::add(args, sizes[0]));
  TENON_TRY_ASSIGN(const auto second_memory, Scratch<double>::add(args, sizes[1]));
  return Interpolation{.passes = std::move(passes),
                       .planes = element_count(node.output().dims().first(first_axis)),
                       .input_size = input_size,
                       .output_size = element_count(dims),
                       .extrapolation = node.real("extrapolation_value"),
                       .rounds = !is_real(node.output().element()) && !is_quantized(node.output()),
                       .first_memory = first_memory,
                       .second_memory = second_memory};
}

Result<Executable> resize(const KernelArgs& args) {
  TENON_TRY(check_table_sizes(args.node().output().dims()));
  const Node node = args.node();
  const std::vector<size_t> axes = resized_axes(node);
  const bool converts = is_quantized(node.input(0)) || is_quantized(node.output());
  if ((axes.empty() && !converts) || node.text("mode") == "nearest") return copy_nearest(node);
  return interpolate(args, axes);
}

}  // namespace

KernelTable resize_kernels() { return {{"Resize", resize}}; }

}  // namespace tenon::reference
