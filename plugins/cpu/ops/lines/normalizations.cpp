// Softmax, LogSoftmax and the normalisations.
#include <algorithm>
#include <cmath>

#include "ops/elementwise/lowering.hpp"
#include "ops/lines/line_tiles.hpp"

namespace tenon::cpu {
namespace {

bool takes_softmax(Node node) { return encoding_of(node.input(0)) && encoding_of(node.output()); }

// A quantised result must not depend on the instruction set, so it comes from double precision.
Result<Executable> softmax(const Request& request) {
  const Node node = request.head();
  const LineKernels& lines = *request.machine.simd->lines;
  const bool is_log = node.is("LogSoftmax");
  LineTiles::Options options{.cycles_each = 6,
                             .load = conversion_from(request.machine, node.input(0), TENON_FLOAT32),
                             .store = conversion_to(request.machine, node.output(), TENON_FLOAT32)};
  if (has_quantized_operand(node)) {
    options.kernel = [=, kernel = lines.precise_softmax](const LineBlock& block, void* spare) {
      kernel(block, is_log, static_cast<double*>(spare));
    };
    options.needs_rows = true;
    options.spare_bytes = sizeof(double);
  } else {
    options.kernel = [kernel = is_log ? lines.log_softmax : lines.softmax](
                         const LineBlock& block, void* /*spare*/) { kernel(block); };
  }
  return run_on_lines(request, LineShape::along(node.output().dims(), node.integer("axis")),
                      std::move(options));
}

DimsView normalized_dims(Node node) {
  const int64_t axis = node.integer("axis");
  return node.output().dims().subspan(axis < 0 ? axis + node.output().rank() : axis);
}

const char* layer_norm_unsupported_reason(Node node) {
  if (node.output(1) || node.output(2)) return "its kernel does not output Mean or InvStdDev";
  const DimsView row = normalized_dims(node);
  const auto is_row = [&](Value parameter) {
    return parameter.type().is_fixed() && parameter.rank() >= row.size() &&
           parameter.type().count() == element_count(row) &&
           std::ranges::equal(parameter.dims().subspan(parameter.rank() - row.size()), row);
  };
  for (const Value parameter : {node.input(1), node.input(2)})
    if (parameter && !is_row(parameter))
      return "its kernel needs a scale and a bias of the normalised shape";
  return nullptr;
}

bool takes_rms_norm(Node node) {
  return is_float32(node) && node.integer("stash_type") != TENON_FLOAT64;
}

Result<Executable> normalize_rows(const Request& request) {
  const Node node = request.head();
  const size_t size = node.input(1).type().count();
  const size_t rows = size == 0 ? 0 : node.output().type().count() / size;
  const size_t batch =
      std::clamp<size_t>(2048 / std::max<size_t>(size, 1), 1, LineBlock::max_count);
  return [=, centres = node.is("LayerNormalization"), epsilon = node.real("epsilon"),
          machine = request.machine](const RunArgs& args) {
    machine.for_ranges(rows, 30 + size, [&](size_t begin, size_t end) {
      Moments moments[LineBlock::max_count];
      for (size_t row = begin; row < end; row += batch) {
        const float* in = args.input<float>(0) + row * size;
        const size_t count = std::min(batch, end - row);
        machine.simd->lines->moments({in, moments, size, count}, centres);
        machine.simd->lines->standardize(
            {in, args.output<float>() + row * size, size, count},
            {moments, epsilon, args.input<float>(1), args.input<float>(2)});
      }
    });
    return Status();
  };
}

// One pass finds the moments of parts of each group. A second gives (x - centre) * factor + shift,
// with those three for each image and channel.
class GroupNormalizer {
 public:
  static Result<Executable> create(const Request& request) {
    GroupNormalizer made(request);
    if (request.head().output().type().count() == 0) return [](const RunArgs&) { return Status(); };
    TENON_TRY_ASSIGN(made.tiles_,
                     LineTiles::create(request, made.shape_,
                                       {.kernel = [kernel = request.machine.simd->lines->moments](
                                                      const LineBlock& block,
                                                      void* /*spare*/) { kernel(block, true); },
                                        .result_size = sizeof(Moments),
                                        .parts = made.parts_,
                                        .shortest_row = 16,
                                        .cycles_each = 2}));
    TENON_TRY_ASSIGN(made.moments_, request.args.add_scratch(made.shape_.outer * made.parts_ *
                                                             made.shape_.inner * sizeof(Moments)));
    TENON_TRY_ASSIGN(made.coefficients_,
                     request.args.add_scratch(3 * made.images_ * made.channels_ * sizeof(float)));
    return made;
  }

  Status operator()(const RunArgs& args) const {
    tiles_->run(args, args.input<void>(0), args.scratch<void>(moments_));
    machine_.for_each(images_ * groups_, 30 + 10 * parts_ * channels_ / groups_,
                      [&](size_t group) { combine(args, group); });
    const float* first = args.scratch<float>(coefficients_);
    const void* inputs[] = {args.input<void>(0), first, first + images_ * channels_,
                            first + 2 * images_ * channels_};
    program_.run(machine_, inputs, args.output<void>());
    return {};
  }

 private:
  explicit GroupNormalizer(const Request& request)
      : machine_(request.machine), epsilon_(request.head().real("epsilon")) {
    const Node node = request.head();
    const DimsView dims = node.output().dims();
    is_channels_last_ = node.op().ends_with("ChannelsLast");
    const size_t channel_axis = is_channels_last_ ? dims.size() - 1 : 1;
    images_ = dims[0];
    channels_ = dims[channel_axis];
    groups_ = node.attribute("num_groups") ? node.integer("num_groups") : channels_;
    const size_t per_image = element_count(dims.subspan(1));
    if (per_image == 0) return;
    shape_ = is_channels_last_ ? LineShape{images_, per_image / channels_, channels_}
                               : LineShape{images_ * groups_, per_image / groups_, 1};
    parts_ = std::max<size_t>(shape_.depth / std::max<size_t>(96, 4096 / shape_.inner), 1);

    Dims per_channel(dims.size(), 1);
    per_channel[0] = dims[0];
    per_channel[channel_axis] = dims[channel_axis];
    TileBuilder builder(*machine_.simd, dims);
    Slot x = builder.input(TENON_FLOAT32, dims);
    for (const Function function : {Function::subtract, Function::multiply, Function::add})
      x = builder.apply(function, {x, builder.input(TENON_FLOAT32, per_channel)});
    program_ = std::move(builder).finish(x);
  }

  // `group` counts through all images.
  void combine(const RunArgs& args, size_t group) const {
    const size_t width = channels_ / groups_;
    const size_t first_channel = group % groups_ * width;
    const size_t lines = is_channels_last_ ? width : 1;
    const Moments* all =
        args.scratch<Moments>(moments_) +
        (is_channels_last_ ? group / groups_ * parts_ * channels_ + first_channel : group * parts_);
    const auto average = [&](const auto& term) {
      double sum = 0;
      for (size_t part = 0; part < parts_; ++part) {
        const WorkRange range(shape_.depth, parts_, part);
        for (const Moments& each : Span(all + part * shape_.inner, lines))
          sum += term(each) * static_cast<double>(range.end - range.begin);
      }
      return sum / static_cast<double>(shape_.depth * lines);
    };
    // Means are taken relative to the first, so that equal ones have exactly that average.
    const double origin = all->estimate;
    const auto relative = [&](const Moments& each) {
      return each.estimate - origin + each.correction;
    };
    const double offset = average(relative);
    const double variance = average([&](const Moments& each) {
      return each.variance + (relative(each) - offset) * (relative(each) - offset);
    });
    const double inverse = 1 / std::sqrt(variance + epsilon_);
    const auto centre = static_cast<float>(origin + offset);
    for (size_t i = 0; i < width; ++i) {
      const double factor = args.input<float>(1)[first_channel + i] * inverse;
      float* out = args.scratch<float>(coefficients_) + group * width + i;
      out[0] = centre;
      out[images_ * channels_] = static_cast<float>(factor);
      out[2 * images_ * channels_] = static_cast<float>(args.input<float>(2)[first_channel + i] -
                                                        (origin - centre + offset) * factor);
    }
  }

  Machine machine_;
  float epsilon_;
  bool is_channels_last_ = false;
  size_t images_ = 0;
  size_t channels_ = 0;
  size_t groups_ = 0;
  LineShape shape_;
  size_t parts_ = 1;
  std::optional<LineTiles> tiles_;
  TileProgram program_;
  size_t moments_ = 0;
  size_t coefficients_ = 0;
};

// x / (bias + alpha / size * squares) ^ beta, from x and the sum of the squares around it.
TileProgram response_program(const Request& request) {
  const Node node = request.head();
  TileBuilder builder(*request.machine.simd);
  const auto constant = [&](double number) { return builder.constant(TENON_FLOAT32, number); };
  const Slot x = builder.input(TENON_FLOAT32);
  Slot y =
      builder.apply(Function::multiply,
                    {builder.input(TENON_FLOAT32),
                     constant(node.real("alpha") / static_cast<double>(node.integer("size")))});
  y = builder.apply(Function::add, {y, constant(node.real("bias"))});
  y = builder.apply(Function::divide,
                    {x, builder.apply(Function::power, {y, constant(node.real("beta"))})});
  return std::move(builder).finish(y);
}

Result<Executable> local_response(const Request& request) {
  const size_t size = request.head().integer("size");
  return [=, shape = LineShape::along(request.head().output().dims(), 1),
          program = response_program(request), machine = request.machine](const RunArgs& args) {
    constexpr size_t piece = 1024;
    const size_t pieces = divide_up(shape.inner, piece);
    machine.for_each(shape.outer * shape.depth * pieces, 8 * std::min(piece, shape.inner),
                     [&](size_t task) {
                       const size_t channel = task / pieces % shape.depth;
                       const size_t start = task % pieces * piece;
                       const size_t count = std::min(piece, shape.inner - start);
                       const size_t at = task / pieces * shape.inner + start;
                       const float* first = args.input<float>(0) + at - channel * shape.inner;
                       float squares[piece];
                       std::fill_n(squares, count, 0.F);
                       for (size_t c = channel - std::min(channel, (size - 1) / 2);
                            c <= std::min(channel + size / 2, shape.depth - 1); ++c)
                         for (size_t i = 0; i < count; ++i)
                           squares[i] += first[c * shape.inner + i] * first[c * shape.inner + i];
                       const void* inputs[] = {args.input<float>(0) + at, squares};
                       program.run_on(inputs, args.output<float>() + at, count);
                     });
    return Status();
  };
}

constexpr Operators normalizations_table() {
  constexpr TypeConstraint reals{types::float_or_quantized, takes_softmax};
  return {
      {.name = "Softmax", .specialize = softmax, .takes = reals},
      {.name = "LogSoftmax", .specialize = softmax, .takes = reals},
      {.name = "LayerNormalization",
       .unsupported_reason = layer_norm_unsupported_reason,
       .specialize = normalize_rows},
      {.name = "RMSNormalization",
       .unsupported_reason = layer_norm_unsupported_reason,
       .specialize = normalize_rows,
       .takes = {types::float32, takes_rms_norm}},
      {.name = "InstanceNormalization", .specialize = GroupNormalizer::create},
      {.name = "GroupNormalization", .specialize = GroupNormalizer::create},
      {.name = "InstanceNormalizationChannelsLast", .specialize = GroupNormalizer::create},
      {.name = "GroupNormalizationChannelsLast", .specialize = GroupNormalizer::create},
      {.name = "LRN", .specialize = local_response},
  };
}

}  // namespace

Operators normalizations() { return kept<normalizations_table>(); }

}  // namespace tenon::cpu
