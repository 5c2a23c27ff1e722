#include "conv/weight_gradient.hpp"

#include <bit>

#include "ukernels/training/kernels.hpp"

namespace tenon::cpu {
namespace {

// A panel of dY with this many pixels fits in the L1 cache.
constexpr size_t max_chunk_pixels = 128;
constexpr size_t depthwise_chunk_pixels = 32;

// The size of one task's accumulators, chosen to fit the L2 cache.
constexpr size_t gradient_block_floats = 64 * size_t{1024};

constexpr size_t max_slices = 16;
constexpr size_t all_slices_floats = 256 * size_t{1024};
constexpr size_t least_slice_pixels = 256;

}  // namespace

struct WeightGradient::Chunk {
  const Region* region;
  size_t pixels;
  size_t x_offsets[max_chunk_pixels];
  size_t dy_offsets[max_chunk_pixels];
};

WeightGradient::WeightGradient(const Machine& machine, const ConvolutionShape& shape,
                               MatrixStack stack)
    : machine_(machine),
      layout_(machine, std::move(stack)),
      regions_(shape.regions(machine.simd->panel_width)),
      group_inputs_(shape.inputs / shape.groups),
      is_depthwise_(layout_.stack().starts.size() != shape.groups),
      chunk_pixels_(is_depthwise_ ? depthwise_chunk_pixels : max_chunk_pixels) {
  for (size_t i = 0; i < std::max(group_inputs_, max_chunk_pixels + 1); ++i) {
    counting_.push_back(i);
    panel_rows_.push_back(i * machine.simd->panel_width);
  }
  const size_t panels = std::max<size_t>(layout_.panel_count(), 1);
  size_t pixels = 0;
  for (const Region& region : regions_) {
    pixels += region.pixels;
    cycles_ += region.pixels * (region.windows.depth() + 8) * panels;
    bands_ = std::max(bands_, divide_up(region.pixels, chunk_pixels_));
  }
  const size_t floats = panels * layout_.panel_size();
  slices_ = std::bit_floor(std::clamp<size_t>(
      std::min({all_slices_floats / floats, pixels / least_slice_pixels, bands_}), 1, max_slices));
  // Each block reads all of X, so use only as many as the cache size and the threads require.
  const size_t wanted = std::min(machine.task_count(cycles_), 2 * machine.host.worker_count());
  blocks_ = std::min(
      panels, std::max(divide_up(floats, gradient_block_floats), divide_up(wanted, slices_)));
}

Result<WeightGradient> WeightGradient::create(const Request& request, const ConvolutionShape& shape,
                                              MatrixStack stack) {
  TENON_TRY(shape.check_size());
  WeightGradient sums(request.machine, shape, std::move(stack));
  TENON_TRY_ASSIGN(sums.scratch_,
                   add_backward_scratch(request, sums.scratch_floats() * sizeof(float)));
  return sums;
}

// With slices, all partial sums are kept until the end. Otherwise each worker needs one block.
size_t WeightGradient::scratch_floats() const {
  const size_t panels = layout_.panel_count();
  return layout_.panel_size() * (slices_ > 1
                                     ? slices_ * panels
                                     : machine_.host.worker_count() * divide_up(panels, blocks_));
}

// In this GEMM, the rows are the taps and channels of X, and the depth is the pixels.
void WeightGradient::add_gemms(const Operands& operands, const Chunk& chunk, size_t panel,
                               float* sums) const {
  const IndirectKernels& kernels = *machine_.simd->indirect;
  const size_t width = machine_.simd->panel_width;
  const size_t columns = layout_.columns_of(panel);
  alignas(64) float dy[(max_chunk_pixels + 1) * max_panel_width];
  std::fill_n(dy, width, 0.F);
  kernels.pack({chunk.dy_offsets, &panel_rows_[1], chunk.pixels, 1, columns},
               operands.dy + layout_.first_channel(panel), dy);
  if (operands.bias) kernels.add_rows(dy + width, chunk.pixels, width, sums);

  const auto add = [&](size_t x, const size_t* rows, size_t at, const size_t* row_starts,
                       size_t count) {
    kernels.gemm({.a = operands.x + layout_.matrix_of(panel) * group_inputs_ + x,
                  .row_offsets = rows,
                  .out_offsets = row_starts,
                  .rows = count,
                  .run_offsets = chunk.x_offsets,
                  .run_weights = &panel_rows_[1],
                  .run_count = chunk.pixels,
                  .run_length = 1,
                  .panels = dy,
                  .columns = round_up(columns, width / 2),
                  .results = {.out = sums + at, .residual = sums + at}});
  };
  const RowLayout& windows = chunk.region->windows;
  const std::vector<size_t>& row_starts = chunk.region->run_weights;
  if (windows.run_length > 1) {
    for (size_t run = 0; run < row_starts.size(); ++run)
      add(windows.run_offsets[run], counting_.data(), row_starts[run], panel_rows_.data(),
          windows.run_length);
  } else if (!row_starts.empty()) {
    add(0, windows.run_offsets.data(), 0, row_starts.data(), row_starts.size());
  }
}

void WeightGradient::add_depthwise(const Operands& operands, const Chunk& chunk, WorkRange panels,
                                   float* sums) const {
  const size_t first = layout_.first_channel(panels.begin);
  const size_t end = std::min(panels.end * machine_.simd->panel_width, layout_.stack().columns);
  machine_.simd->indirect->depthwise_sums({.x = operands.x + first,
                                           .x_offsets = chunk.x_offsets,
                                           .dy = operands.dy + first,
                                           .dy_offsets = chunk.dy_offsets,
                                           .pixels = chunk.pixels,
                                           .tap_offsets = chunk.region->windows.run_offsets.data(),
                                           .tap_sums = chunk.region->run_weights.data(),
                                           .taps = chunk.region->run_weights.size(),
                                           .panels = sums,
                                           .panel_size = layout_.panel_size(),
                                           .channels = end - first});
}

void WeightGradient::sum_slice(const Operands& operands, size_t slice, WorkRange panels,
                               float* sums) const {
  const size_t size = layout_.panel_size();
  std::fill_n(sums, (panels.end - panels.begin) * size, 0.F);
  const WorkRange bands(bands_, slices_, slice);
  Chunk chunk;
  for (size_t band = bands.begin; band < bands.end; ++band) {
    for (const Region& region : regions_) {
      const WorkRange share = region.band(band, bands_, chunk_pixels_);
      if (share.begin == share.end) continue;
      chunk.region = &region;
      chunk.pixels = share.end - share.begin;
      region.find_pixels(share.begin, chunk.pixels, chunk.x_offsets, chunk.dy_offsets);
      if (is_depthwise_) {
        add_depthwise(operands, chunk, panels, sums);
        continue;
      }
      for (size_t panel = panels.begin; panel < panels.end; ++panel)
        add_gemms(operands, chunk, panel, sums + (panel - panels.begin) * size);
    }
  }
}

void WeightGradient::store(const Operands& operands, size_t panel, const float* sums) const {
  layout_.unpack(panel, sums, operands.weights);
  if (operands.bias)
    std::copy_n(sums, layout_.columns_of(panel), operands.bias + layout_.first_channel(panel));
}

void WeightGradient::run(const RunArgs& args, const Operands& operands) const {
  auto* scratch = args.scratch<float>(scratch_);
  const size_t size = layout_.panel_size();
  const size_t count = layout_.panel_count();
  const size_t tasks = slices_ * blocks_;
  machine_.for_ranges(tasks, cycles_ / tasks, [&](size_t begin, size_t end, size_t worker) {
    for (size_t task = begin; task < end; ++task) {
      const size_t slice = task / blocks_;
      const WorkRange panels(count, blocks_, task % blocks_);
      float* sums = scratch + size * (slices_ > 1 ? slice * count + panels.begin
                                                  : worker * divide_up(count, blocks_));
      sum_slice(operands, slice, panels, sums);
      for (size_t panel = panels.begin; panel < panels.end && slices_ == 1; ++panel)
        store(operands, panel, sums + (panel - panels.begin) * size);
    }
  });
  if (slices_ == 1) return;
  machine_.for_each(count, slices_ * size / 8, [&](size_t panel) {
    float* sums = scratch + panel * size;
    for (size_t at = 0; at < size; at += machine_.simd->panel_width)
      machine_.simd->indirect->add_rows(sums + count * size + at, slices_ - 1, count * size,
                                        sums + at);
    store(operands, panel, sums);
  });
}

}  // namespace tenon::cpu
