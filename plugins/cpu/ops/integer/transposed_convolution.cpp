// Quantised ConvTranspose. Outputs that are a stride apart use the same taps, so each such phase
// is an ordinary convolution of stride 1. The phases are then interleaved.
#include <numeric>

#include "conv/filter.hpp"
#include "ops/integer/quantized_gemm.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

// The phases [begin, end) of one axis, which have equally many taps. Phase p starts with tap p.
struct PhaseRange {
  int64_t begin;
  int64_t end;
  int64_t taps;
};

struct AxisPhases {
  AxisPhases(int64_t kernel, int64_t stride, int64_t dilation)
      : tap_step(stride / std::gcd(stride, dilation)),
        input_step(dilation / std::gcd(stride, dilation)),
        count(std::min(kernel, tap_step)) {
    const int64_t longer = kernel % count;
    if (longer > 0) ranges.push_back({0, longer, kernel / count + 1});
    ranges.push_back({longer, count, kernel / count});
  }

  int64_t tap_step;    // Between the taps of a phase.
  int64_t input_step;  // Between the inputs that those read.
  int64_t count;
  std::vector<PhaseRange> ranges;
};

// For y and x. A 1-D layer has a trivial y.
std::array<AxisPhases, 2> phases_of(Node conv) {
  const Filter filter(conv);
  const DimsView strides = conv.integers("strides");
  const DimsView dilations = conv.integers("dilations");
  return {strides.size() == 2 ? AxisPhases(filter.dims[2], strides[0], dilations[0])
                              : AxisPhases(1, 1, 1),
          AxisPhases(filter.dims.back(), strides.back(), dilations.back())};
}

// Phases whose windows have one shape, and so make one batch of GEMMs.
struct PhaseGroup {
  PhaseRange y;
  PhaseRange x;
  IntegerPanels panels;
};

// One matrix per phase. Its taps are reversed, which puts their inputs in ascending order.
MatrixStack weights_of_phases(Node conv, PhaseRange y, PhaseRange x) {
  const Filter filter(conv);
  const auto [down, across] = phases_of(conv);
  const int64_t row = filter.dims.size() == 4 ? filter.strides[2] : 0;
  const int64_t column = filter.strides.back();
  MatrixStack stack = filter.by_tap();
  const std::vector<size_t> inputs = std::exchange(stack.depth_offsets, {});
  stack.starts = offsets_of(Dims{y.end - y.begin, x.end - x.begin}, Dims{row, column});
  for (size_t& start : stack.starts) start += y.begin * row + x.begin * column;
  for (int64_t i = y.taps; i-- > 0;)
    for (int64_t j = x.taps; j-- > 0;)
      for (const size_t input : inputs)
        stack.depth_offsets.push_back(i * down.tap_step * row + j * across.tap_step * column +
                                      input);
  return stack;
}

// Where the phases of an axis lie in an input and an output of concrete sizes.
struct PhaseLayout {
  PhaseLayout(const AxisPhases& phases, const WindowAxis& axis)
      : stride(axis.stride),
        size(static_cast<int64_t>(divide_up(axis.output, axis.stride))),
        padded{.input = axis.input},
        phase_at(std::min(axis.stride, axis.output), -1) {
    for (const PhaseRange& range : phases.ranges) {
      for (int64_t phase = range.begin; phase < range.end; ++phase) {
        const int64_t landing = phase * axis.dilation - axis.pad_before;  // That of input 0.
        const int64_t first_output = (landing % stride + stride) % stride;
        const int64_t last_input = (first_output - landing) / stride;
        if (first_output < axis.output) phase_at[first_output] = phase;
        first_inputs.push_back(last_input - (range.taps - 1) * phases.input_step);
        padded.pad_before = std::max(padded.pad_before, -first_inputs.back());
        padded.output = std::max(padded.output, last_input + size);
      }
    }
    padded.output += padded.pad_before;
    for (int64_t& input : first_inputs) input += padded.pad_before;
  }

  int64_t stride;
  int64_t size;  // The outputs of each phase, of which the last may be past the end.
  WindowAxis padded;
  Dims phase_at;      // For each of the first outputs. It is -1 if no tap lands there.
  Dims first_inputs;  // For each phase, in the padded input.
};

class PhasedConv {
 public:
  static Result<Executable> create(const Request& request, const std::vector<PhaseGroup>& groups,
                                   const SharedChannels& channels) {
    std::vector<WindowAxis> axes = window_axes(request.pattern);
    axes.insert(axes.begin(), 2 - axes.size(), WindowAxis());
    const DimsView in = request.head().input(0).dims();
    if (element_count(in) == 0) return unsupported("its input is empty");
    PhasedConv conv(request, phases_of(request.head()), axes);
    TENON_TRY_ASSIGN(
        conv.images_,
        PaddedImages::create(request, {in[0], axes[0].input, axes[1].input, in.back()},
                             size_of(conv.formats_.input), {conv.y_.padded, conv.x_.padded}));
    for (const PhaseGroup& group : groups) {
      TENON_TRY_ASSIGN(IntegerGemm gemm,
                       IntegerGemm::create(request, group.panels.kernels(),
                                           conv.batch_of(request.head(), group), conv.formats_));
      conv.gemms_.emplace_back(std::move(gemm), QuantizedBinder(request, group.panels, channels));
    }
    TENON_TRY_ASSIGN(conv.scratch_,
                     request.args.add_scratch((conv.bias_pixel() + 1) * conv.pixel_size_));
    return conv;
  }

  Status operator()(const RunArgs& args) const {
    auto* phases = args.scratch<std::byte>(scratch_);
    IntegerOperands operands = gemms_[0].second(args, *images_);
    operands.out = phases;
    for (const auto& [gemm, bind] : gemms_) {
      operands.panels = bind(args).panels;
      gemm.run(args, operands);
    }
    formats_.store(*machine_.simd, operands,
                   {.sums = operands.bias, .rows = 1, .columns = channels_}, 0,
                   bias_pixel() * channels_);
    machine_.for_each(image_count_ * height_, width_ * (2 + pixel_size_ / 32), [&](size_t row) {
      interleave(phases, row, args.output<std::byte>() + row * width_ * pixel_size_);
    });
    return {};
  }

 private:
  PhasedConv(const Request& request, const std::array<AxisPhases, 2>& phases,
             const std::vector<WindowAxis>& axes)
      : machine_(request.machine),
        formats_(formats_of(request.pattern)),
        y_(phases[0], axes[0]),
        x_(phases[1], axes[1]),
        image_count_(request.head().output().dims()[0]),
        height_(axes[0].output),
        width_(axes[1].output),
        channels_(request.head().output().dims().back()),
        pixel_size_(channels_ * size_of(formats_.output.storage)) {}

  // The scratch memory holds the images of each phase, and then a pixel that no tap lands on.
  size_t first_pixel(size_t y, size_t x) const {
    return (y * x_.first_inputs.size() + x) * image_count_ * y_.size * x_.size;
  }
  size_t bias_pixel() const { return first_pixel(y_.first_inputs.size(), 0); }

  GemmBatch batch_of(Node conv, const PhaseGroup& group) const {
    const auto [down, across] = phases_of(conv);
    const Windows windows{
        images_->windows().dims,
        {{.output = y_.size, .kernel = group.y.taps, .dilation = down.input_step},
         {.output = x_.size, .kernel = group.x.taps, .dilation = across.input_step}}};
    const int64_t inputs = windows.dims.back();
    GemmBatch batch{windows.layout(inputs, true), channels_, channels_};
    for (int64_t y = group.y.begin; y < group.y.end; ++y)
      for (int64_t x = group.x.begin; x < group.x.end; ++x)
        batch.offsets.push_back(
            {static_cast<size_t>((y_.first_inputs[y] * windows.dims[2] + x_.first_inputs[x]) *
                                 inputs),
             batch.offsets.size(), first_pixel(y, x) * channels_});
    return batch;
  }

  void interleave(const std::byte* phases, size_t row, std::byte* out) const {
    const int64_t y = y_.phase_at[row % height_ % y_.stride];
    const size_t line = row / height_ * y_.size + row % height_ / y_.stride;
    for (size_t column = 0; column < x_.phase_at.size(); ++column) {
      const int64_t x = x_.phase_at[column];
      const bool has_taps = y >= 0 && x >= 0;
      const size_t from = has_taps ? first_pixel(y, x) + line * x_.size : bias_pixel();
      machine_.simd->indexing->copy_slices({phases + from * pixel_size_, out + column * pixel_size_,
                                            pixel_size_, divide_up(width_ - column, x_.stride),
                                            has_taps ? pixel_size_ : 0, x_.stride * pixel_size_});
    }
  }

  Machine machine_;
  IntegerFormats formats_;
  PhaseLayout y_;
  PhaseLayout x_;
  size_t image_count_;
  size_t height_;
  size_t width_;
  size_t channels_;
  size_t pixel_size_;
  std::optional<PaddedImages> images_;
  std::vector<std::pair<IntegerGemm, QuantizedBinder>> gemms_;
  size_t scratch_ = 0;
};

// The weights of all taps as one matrix, which bounds the sum of each output channel.
MatrixStack all_taps(Node conv) {
  MatrixStack stack = Filter(conv).by_tap();
  std::vector<size_t> offsets;
  for (const size_t tap : stack.starts)
    for (const size_t input : stack.depth_offsets) offsets.push_back(tap + input);
  return {{0}, std::move(offsets), stack.column_stride, stack.columns};
}

const char* integer_conv_transpose_unsupported_reason(Node node) {
  if (const char* reason = Filter::by_tap_unsupported_reason(node)) return reason;
  return quantized_weights_unsupported_reason(node, node.integers("weight_perm")[1],
                                              all_taps(node));
}

Fusions integer_conv_transpose_fusions(Node node) {
  return {.activation = !is_plain_float(node.output())};
}

Result<Specializer> pack_integer_conv_transpose(const Request& request) {
  const Node conv = request.head();
  auto channels = QuantizedChannels::of(conv, all_taps(conv));
  if (!channels) return unsupported(overflow_reason);
  request.args.report_memory(channels->byte_size());
  const auto [down, across] = phases_of(conv);
  std::vector<PhaseGroup> groups;
  for (const PhaseRange& y : down.ranges) {
    for (const PhaseRange& x : across.ranges) {
      TENON_TRY_ASSIGN(IntegerPanels panels,
                       IntegerPanels::pack(request, weights_of_phases(conv, y, x)));
      groups.push_back({y, x, std::move(panels)});
    }
  }
  return [groups, shared = std::make_shared<const QuantizedChannels>(std::move(*channels))](
             const Request& shaped) { return PhasedConv::create(shaped, groups, shared); };
}

constexpr Operators integer_transposed_convolutions_table() {
  return {{.name = "ConvTransposeChannelsLast",
           .unsupported_reason = integer_conv_transpose_unsupported_reason,
           .fusions = integer_conv_transpose_fusions,
           .pack = pack_integer_conv_transpose,
           .takes = {types::quantized, is_quantized_gemm}}};
}

}  // namespace

Operators integer_transposed_convolutions() {
  return kept<integer_transposed_convolutions_table>();
}

}  // namespace tenon::cpu
