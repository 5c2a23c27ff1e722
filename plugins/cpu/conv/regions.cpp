#include "conv/regions.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace tenon::cpu {
namespace {

// With fewer channels than this, one offset per channel is faster than a loop over each tap.
constexpr size_t least_run_length = 16;

// Evenly spaced outputs along one axis that have the same taps.
struct Stretch {
  int64_t first = 0;
  int64_t count = 0;
  Dims taps;
  Dims inputs;  // The input coordinate that each tap reads for the first output.
};

std::vector<Stretch> stretches_of(const WindowAxis& axis, bool is_transposed) {
  const int64_t step = is_transposed ? axis.stride : 1;
  std::vector<Stretch> stretches;
  Stretch next{.count = 1};
  for (int64_t phase = 0; phase < std::min(step, axis.output); ++phase) {
    for (next.first = phase; next.first < axis.output; next.first += step) {
      next.taps.clear();
      next.inputs.clear();
      for (int64_t tap = 0; tap < axis.kernel; ++tap) {
        const int64_t shift = tap * axis.dilation - axis.pad_before;
        const int64_t reach = is_transposed ? next.first - shift : next.first * axis.stride + shift;
        if (reach < 0 || reach % step != 0 || reach / step >= axis.input) continue;
        next.taps.push_back(tap);
        next.inputs.push_back(reach / step);
      }
      if (next.first != phase && next.taps == stretches.back().taps) {
        ++stretches.back().count;
      } else {
        stretches.push_back(next);
      }
    }
  }
  return stretches;
}

// Returns outer[i] + inner[j] * stride for every i and j.
std::vector<size_t> nested_offsets(const std::vector<size_t>& outer, const Dims& inner,
                                   size_t stride) {
  std::vector<size_t> offsets;
  offsets.reserve(outer.size() * inner.size());
  for (const size_t start : outer)
    for (const int64_t index : inner) offsets.push_back(start + index * stride);
  return offsets;
}

}  // namespace

WorkRange Region::band(size_t band, size_t bands, size_t unit) const {
  WorkRange share(divide_up(pixels, unit), bands, band);
  share.begin = std::min(share.begin * unit, pixels);
  share.end = std::min(share.end * unit, pixels);
  return share;
}

void Region::find_pixels(size_t first, size_t count, size_t* in_input, size_t* in_output) const {
  windows.find_rows(first, {in_input, count});
  results.find_rows(first, {in_output, count}, first_result);
}

Status ConvolutionShape::check_size() const {
  const size_t channels = inputs / groups;
  double runs = channels < least_run_length ? static_cast<double>(channels) : 1;
  for (const WindowAxis& axis : axes) {
    // Estimate the regions: in each phase of the stride, a tap enters and leaves the input once.
    const auto kernel = static_cast<double>(axis.kernel);
    const double phases = is_transposed ? static_cast<double>(axis.stride) : 1;
    const double borders = is_transposed
                               ? 2 * kernel
                               : std::min(2 * kernel, static_cast<double>(axis.pad_before) +
                                                          static_cast<double>(axis.pad_after));
    runs *=
        std::min(static_cast<double>(axis.output), borders + phases) * std::ceil(kernel / phases);
  }
  return runs <= 0x1p24 ? Status() : unsupported("its window is too large: over 2^24 offsets");
}

std::vector<Region> ConvolutionShape::regions(size_t panel_width) const {
  const size_t channels = inputs / groups;
  auto input_stride = static_cast<int64_t>(inputs);
  auto output_stride = static_cast<int64_t>(outputs);
  size_t weight_stride = channels * panel_width;
  for (const WindowAxis& axis : axes) {
    input_stride *= axis.input;
    output_stride *= axis.output;
    weight_stride *= axis.kernel;
  }
  const Dims batch{static_cast<int64_t>(images)};
  std::vector<Region> all{{.pixels = images,
                           .windows = RowLayout{batch, {input_stride}, {0}, channels},
                           .run_weights = {panel_width},
                           .results = RowLayout{batch, {output_stride}}}};
  for (const WindowAxis& axis : axes) {
    input_stride /= std::max<int64_t>(axis.input, 1);
    output_stride /= std::max<int64_t>(axis.output, 1);
    weight_stride /= std::max<int64_t>(axis.kernel, 1);
    const std::vector<Stretch> stretches = stretches_of(axis, is_transposed);
    for (const Region& outer : std::exchange(all, {})) {
      for (const Stretch& stretch : stretches) {
        Region& region = all.emplace_back(outer);
        region.pixels *= stretch.count;
        region.windows.add_axis(stretch.count, input_stride * (is_transposed ? 1 : axis.stride));
        region.results.add_axis(stretch.count, output_stride * (is_transposed ? axis.stride : 1));
        region.first_result += stretch.first * output_stride;
        region.windows.run_offsets =
            nested_offsets(outer.windows.run_offsets, stretch.inputs, input_stride);
        region.run_weights = nested_offsets(outer.run_weights, stretch.taps, weight_stride);
      }
    }
  }
  if (channels >= least_run_length) return all;
  Dims each_channel(channels);
  std::iota(each_channel.begin(), each_channel.end(), 0);
  for (Region& region : all) {
    region.windows.run_offsets = nested_offsets(region.windows.run_offsets, each_channel, 1);
    region.run_weights = nested_offsets(region.run_weights, each_channel, panel_width);
    region.windows.run_length = 1;
  }
  return all;
}

}  // namespace tenon::cpu
