#include "ops/sampling/resampler.hpp"

#include <tenon/cpp/resize.hpp>

#include "ops/sampling/element_table.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t band_floats = 8 * size_t{1024};
// Neighbouring bands both resample the input rows at their border, so these must not be too thin.
constexpr size_t least_growing_band = 16;

bool has_empty_output(const AxisFilter& filter) {
  return std::ranges::adjacent_find(filter.starts) != filter.starts.end();
}

}  // namespace

AxisFilter AxisFilter::of(Node resize, size_t axis) {
  const ResizeAxis resized(resize, axis);
  AxisFilter filter{static_cast<size_t>(resize.input(0).dims()[axis]),
                    static_cast<size_t>(resize.output().dims()[axis])};
  filter.starts.push_back(0);
  for (int64_t i = 0; i < resize.output().dims()[axis]; ++i) {
    for (const auto [index, weight] : resized.taps(i))
      filter.taps.push_back({static_cast<int32_t>(index), static_cast<float>(weight)});
    filter.starts.push_back(static_cast<uint32_t>(filter.taps.size()));
  }
  return filter;
}

Resampler::Resampler(const Machine& machine, Job job)
    : machine_(machine),
      job_(std::move(job)),
      in_width_(job_.columns.inputs * job_.inner),
      out_width_(job_.columns.outputs * job_.inner) {
  choose_bands();
  const AxisFilter& columns = job_.columns;
  if (columns.is_unchanged() || job_.inner >= std::min<size_t>(machine.simd->indexing->lanes, 12) ||
      has_empty_output(columns))
    return;
  const SparseFilter filter = columns.part(0, columns.outputs);
  table_memory_.resize(ElementTable::bytes_for(machine, out_width_, most_taps(filter)));
  ElementTable table(machine, in_width_, out_width_, most_taps(filter), table_memory_.data());
  table.set_all(filter, job_.inner);
  table.find_windows();
  element_filter_ = table.filter();
}

Result<std::shared_ptr<const Resampler>> Resampler::create(const Request& request, Job job) {
  auto made = std::make_shared<Resampler>(request.machine, std::move(job));
  const size_t floats = made->input_floats_ + made->middle_floats_ + made->result_floats_;
  TENON_TRY_ASSIGN(made->scratch_, request.args.add_scratch(request.machine.host.worker_count() *
                                                            (floats + 16) * sizeof(float)));
  return std::shared_ptr<const Resampler>(std::move(made));
}

void Resampler::choose_bands() {
  const AxisFilter& rows = job_.rows;
  const bool has_two_passes = !rows.is_unchanged() && !job_.columns.is_unchanged();
  size_t height = divide_up(band_floats, std::max(in_width_, out_width_));
  if (job_.from.storage != Storage::float32)
    height = divide_up(height, divide_up(rows.inputs, rows.outputs));
  if (has_two_passes && !job_.are_rows_first) height = std::max(height, least_growing_band);
  height = divide_up(rows.outputs, divide_up(rows.outputs, height));

  size_t most_inputs = 0;
  for (size_t first = 0; first < rows.outputs; first += height) {
    const size_t count = std::min(height, rows.outputs - first);
    Band band{first, count, first, count};
    if (!rows.is_unchanged()) {
      const Span taps(rows.taps.data() + rows.starts[first],
                      rows.starts[first + count] - rows.starts[first]);
      band.first_input = band.inputs = 0;
      if (!taps.empty()) {
        const auto [low, high] = std::ranges::minmax(taps, {}, &FilterTap::index);
        band.first_input = low.index;
        band.inputs = high.index - low.index + 1;
      }
    }
    most_inputs = std::max(most_inputs, band.inputs);
    bands_.push_back(band);
  }
  if (job_.from.storage != Storage::float32) input_floats_ = round_up(most_inputs * in_width_, 16);
  if (has_two_passes)
    middle_floats_ =
        round_up(job_.are_rows_first ? height * in_width_ : most_inputs * out_width_, 16);
  if (job_.to.storage != Storage::float32)
    result_floats_ =
        round_up(std::min(height, divide_up(band_floats / 2, out_width_)) * out_width_, 16);
}

void Resampler::filter_columns(const float* in, float* out, size_t rows) const {
  const IndexingKernels& kernels = *machine_.simd->indexing;
  const SampledRows sampled{in, out, rows, in_width_, out_width_};
  if (element_filter_) {
    kernels.filter_elements(*element_filter_, sampled);
  } else {
    kernels.filter_slices(
        {job_.columns.part(0, job_.columns.outputs), job_.inner, job_.inner, 0, job_.fill},
        sampled);
  }
}

// `in` and `out` point to the band's first rows.
void Resampler::run_band(const Band& band, const std::byte* in, std::byte* out,
                         float* memory) const {
  const IntegerKernels& integers = *machine_.simd->integers;
  const auto filter_rows = [&](const float* from, float* to, size_t first, size_t count,
                               size_t width) {
    machine_.simd->indexing->filter_slices({job_.rows.part(band.first + first, count), width, width,
                                            static_cast<int32_t>(band.first_input), job_.fill},
                                           {from, to});
  };
  const auto* from = reinterpret_cast<const float*>(in);
  if (job_.from.storage != Storage::float32) {
    integers.dequantize.of(job_.from.storage)(in, job_.from, memory, band.inputs * in_width_);
    from = memory;
  }
  const bool ends_with_rows =
      job_.columns.is_unchanged() || (!job_.rows.is_unchanged() && !job_.are_rows_first);
  if (float* middle = memory + input_floats_;
      !job_.rows.is_unchanged() && !job_.columns.is_unchanged()) {
    if (ends_with_rows) {
      filter_columns(from, middle, band.inputs);
    } else {
      filter_rows(from, middle, 0, band.count, in_width_);
    }
    from = middle;
  }

  const bool quantizes = job_.to.storage != Storage::float32;
  float* to = quantizes ? memory + input_floats_ + middle_floats_ : reinterpret_cast<float*>(out);
  const size_t step = quantizes ? result_floats_ / out_width_ : band.count;
  for (size_t row = 0; row < band.count; row += step) {
    const size_t count = std::min(step, band.count - row);
    if (ends_with_rows) {
      filter_rows(from, to, row, count, out_width_);
    } else {
      filter_columns(from + row * in_width_, to, count);
    }
    if (quantizes)
      integers.quantize.of(job_.to.storage)(
          to, job_.to, out + row * out_width_ * size_of(job_.to.storage), count * out_width_);
  }
}

void Resampler::run(const RunArgs& args, const void* in, void* out) const {
  const size_t floats = input_floats_ + middle_floats_ + result_floats_;
  const size_t in_row = in_width_ * size_of(job_.from.storage);
  const size_t out_row = out_width_ * size_of(job_.to.storage);
  const size_t cycles = 64 + (bands_[0].inputs * in_width_ + bands_[0].count * out_width_) / 4;
  machine_.for_ranges(
      job_.planes * bands_.size(), cycles, [&](size_t begin, size_t end, size_t worker) {
        for (size_t i = begin; i < end; ++i) {
          const size_t plane = i / bands_.size();
          const Band& band = bands_[i % bands_.size()];
          run_band(
              band,
              static_cast<const std::byte*>(in) +
                  (plane * job_.rows.inputs + band.first_input) * in_row,
              static_cast<std::byte*>(out) + (plane * job_.rows.outputs + band.first) * out_row,
              args.scratch<float>(scratch_) + worker * floats);
        }
      });
}

}  // namespace tenon::cpu
