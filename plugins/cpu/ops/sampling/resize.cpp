// Resize in every mode. Filters are separable, so it runs as one pass per axis, two at a time.
#include <tenon/cpp/resize.hpp>

#include "base/padder.hpp"
#include "ops/sampling/resampler.hpp"

namespace tenon::cpu {
namespace {

constexpr int64_t longest_resized_axis = int64_t{1} << 24;

std::optional<Encoding> resampled_encoding(Value value) {
  if (value.type().quantization() || is_plain_float(value)) return encoding_of(value);
  return element_size(value) == 1 ? plain_encoding_of(value.element()) : std::nullopt;
}

bool can_resample(Node node) {
  return resampled_encoding(node.input(0)) && resampled_encoding(node.output());
}

bool only_copies(Node node) {
  return node.text("mode") == "nearest" && same_representation(node.input(0), node.output()) &&
         node.text("coordinate_transformation_mode") != "tf_crop_and_resize";
}

bool resize_takes(Node node) { return can_resample(node) || only_copies(node); }

Executable copy_nearest_slices(const Request& request, const std::vector<size_t>& axes) {
  const Node node = request.head();
  std::vector<AxisMap> maps;
  for (const size_t extent : node.input(0).dims()) maps.push_back({.kept = extent});
  for (const size_t axis : axes) {
    const ResizeAxis resized(node, axis);
    maps[axis] = {};
    for (int64_t i = 0; i < node.output().dims()[axis]; ++i)
      maps[axis].head.push_back(resized.nearest(resized.coordinate(i)));
  }
  return [padder = Padder(node.input(0).dims(), std::move(maps), element_size(node.output())),
          machine = request.machine](const RunArgs& args) {
    padder.run(machine, args.input<std::byte>(0), 0, args.output<std::byte>());
    return Status();
  };
}

// Takes the next one or two of `axes`, and updates `dims` to the shape after them.
Resampler::Job take_passes(Node node, Span<const size_t>& axes, Dims& dims) {
  const auto count = [&](size_t first, size_t end) {
    return static_cast<size_t>(element_count(DimsView(dims).subspan(first, end - first)));
  };
  const bool is_pair = axes.size() > 1 && (axes[0] == axes[1] + 1 || axes[0] + 1 == axes[1]);
  const size_t last = is_pair ? std::max(axes[0], axes[1]) : axes[0];
  Resampler::Job job{.rows = AxisFilter::unchanged(count(0, last)),
                     .columns = AxisFilter::of(node, last),
                     .inner = count(last + 1, dims.size()),
                     .fill = node.real("extrapolation_value")};
  if (is_pair) {
    job.planes = count(0, last - 1);
    job.rows = AxisFilter::of(node, last - 1);
    job.are_rows_first = axes[0] < axes[1];
  } else if (job.inner >= 64) {
    job.planes = job.rows.inputs;
    job.rows = std::exchange(job.columns, AxisFilter::unchanged(1));
  }
  for (const size_t axis : axes.first(is_pair ? 2 : 1)) dims[axis] = node.output().dims()[axis];
  axes = axes.subspan(is_pair ? 2 : 1);
  return job;
}

Result<Executable> resample_axes(const Request& request, Span<const size_t> axes) {
  struct Stage {
    std::shared_ptr<const Resampler> resampler;
    std::optional<size_t> scratch{};  ///< Holds the results of any stage but the last.
  };
  const Node node = request.head();
  Dims dims = node.input(0).dims().to_vector();
  std::vector<Stage> stages;
  while (!axes.empty()) {
    Resampler::Job job = take_passes(node, axes, dims);
    if (stages.empty()) job.from = *resampled_encoding(node.input(0));
    if (axes.empty()) job.to = *resampled_encoding(node.output());
    Stage& stage = stages.emplace_back();
    TENON_TRY_ASSIGN(stage.resampler, Resampler::create(request, std::move(job)));
    if (axes.empty()) break;
    TENON_TRY_ASSIGN(stage.scratch, request.args.add_scratch(element_count(dims) * sizeof(float)));
  }
  return [stages = std::move(stages)](const RunArgs& args) {
    const void* from = args.input<void>(0);
    for (const auto& [resampler, scratch] : stages) {
      void* to = scratch ? args.scratch<void>(*scratch) : args.output<void>();
      resampler->run(args, from, to);
      from = to;
    }
    return Status();
  };
}

Result<Executable> resize(const Request& request) {
  const Node node = request.head();
  const DimsView from = node.input(0).dims();
  const DimsView to = node.output().dims();
  if (to.empty() || std::max(std::ranges::max(from), std::ranges::max(to)) > longest_resized_axis)
    return unsupported("resizing ", from, " to ", to, " takes a scalar or an axis over ",
                       longest_resized_axis);
  std::vector<size_t> axes = resized_axes(node);
  // For short slices of floats, permuting vectors is faster than copying, unless most of each
  // vector would be skipped.
  const bool permutes = is_float32(node) && !axes.empty() &&
                        from[std::ranges::max(axes)] <= 4 * to[std::ranges::max(axes)] &&
                        element_count(to.subspan(std::ranges::max(axes) + 1)) < 4;
  if ((only_copies(node) && !permutes) ||
      (axes.empty() && same_representation(node.input(0), node.output())))
    return copy_nearest_slices(request, axes);
  if (axes.empty()) axes.push_back(0);
  return resample_axes(request, axes);
}

constexpr Operators resizes_table() {
  return {{.name = "Resize", .specialize = resize, .takes = {types::resized, resize_takes}}};
}

}  // namespace

Operators resizes() { return kept<resizes_table>(); }

}  // namespace tenon::cpu
