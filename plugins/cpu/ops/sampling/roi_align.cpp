// RoiAlign's average. A bin's samples lie on a grid, so its weights are separable, and each region
// is resampled like a small Resize: down the rows, and then along them.
#include <cmath>

#include "fusion/operators.hpp"
#include "ops/sampling/element_table.hpp"

namespace tenon::cpu {
namespace {

// The filter of one region along one axis, with an output for each bin.
class BinFilter {
 public:
  struct Options {
    int64_t ratio;
    bool has_half_pixels;
  };

  static size_t bytes_for(size_t bins, size_t extent) {
    return round_up(bins * extent * sizeof(FilterTap) + (bins + 1) * sizeof(uint32_t), 64);
  }

  BinFilter(Options options, float first, float last, size_t bins, size_t extent, std::byte* memory)
      : extent_(static_cast<int32_t>(extent)),
        bins_(bins),
        taps_(reinterpret_cast<FilterTap*>(memory)),
        starts_(reinterpret_cast<uint32_t*>(taps_ + bins * extent)) {
    const float shift = options.has_half_pixels ? 0.5F : 0;
    float size = (last - shift) - (first - shift);
    if (!options.has_half_pixels) size = std::max(size, 1.F);
    const double bin_size = size / static_cast<float>(bins);
    const double count =
        options.ratio > 0 ? static_cast<double>(options.ratio) : std::max(std::ceil(bin_size), 0.0);
    starts_[0] = 0;
    for (size_t bin = 0; bin < bins; ++bin) {
      starts_[bin + 1] = starts_[bin];
      const double start = double{first} - shift + static_cast<double>(bin) * bin_size;
      if (count > 0) add_samples(bin, start, bin_size / count, count);
    }
  }

  SparseFilter all() const { return {taps_, starts_, bins_}; }
  SparseFilter of_bin(size_t bin) const { return {taps_, starts_ + bin, 1}; }
  /// The range of pixels that have a tap.
  int32_t first_pixel() const { return std::min(low_, high_); }
  size_t pixels() const { return high_ - first_pixel() + 1; }

 private:
  // Samples more than a pixel outside the image are zero, and a huge region has very many of them.
  void add_samples(size_t bin, double start, double step, double count) {
    const double skipped =
        step > 0 ? std::clamp(std::floor((-1 - start) / step) - 1, 0.0, count) : 0;
    for (auto i = static_cast<int64_t>(skipped); i < static_cast<int64_t>(count); ++i) {
      const double x = start + (static_cast<double>(i) + 0.5) * step;
      if (x > extent_ && step > 0) break;
      if (x < -1 || x > extent_) continue;
      const int32_t below = static_cast<int32_t>(x + 1) - 1;
      add_tap(bin, below, (below + 1 - x) / count);
      add_tap(bin, below + 1, (x - below) / count);
    }
  }

  // Samples come in order, so a pixel that already has a tap is among the last few.
  void add_tap(size_t bin, int32_t pixel, double weight) {
    const FilterTap tap{std::clamp(pixel, 0, extent_ - 1), static_cast<float>(weight)};
    FilterTap* end = taps_ + starts_[bin + 1];
    const size_t recent = std::min<size_t>(starts_[bin + 1] - starts_[bin], 4);
    if (FilterTap* same = std::ranges::find(end - recent, end, tap.index, &FilterTap::index);
        same != end) {
      same->weight += tap.weight;
      return;
    }
    taps_[starts_[bin + 1]++] = tap;
    low_ = std::min(low_, tap.index);
    high_ = std::max(high_, tap.index);
  }

  int32_t extent_;
  size_t bins_;
  FilterTap* taps_;
  uint32_t* starts_;
  int32_t low_ = INT32_MAX;
  int32_t high_ = 0;
};

class RoiAligner {
 public:
  static Result<Executable> specialize(const Request& request) {
    RoiAligner aligner(request.machine, request.head());
    const size_t longest =
        std::max(aligner.height_ * aligner.bins_down_, aligner.width_ * aligner.bins_across_);
    if (aligner.height_ * aligner.width_ == 0 || longest > size_t{1} << 24U)
      return unsupported("its images are empty or too large");
    TENON_TRY_ASSIGN(
        aligner.scratch_,
        request.args.add_scratch(request.machine.host.worker_count() * aligner.worker_bytes()));
    return [aligner, regions = request.head().output().dims()[0]](const RunArgs& args) -> Status {
      for (int64_t region = 0; region < regions; ++region) TENON_TRY(aligner.check(args, region));
      const size_t cycles =
          8 * (16 + aligner.channels_) * aligner.bins_down_ * aligner.bins_across_;
      aligner.machine_.for_ranges(regions, cycles, [&](size_t begin, size_t end, size_t worker) {
        for (size_t region = begin; region < end; ++region)
          aligner.run_region(args, region, worker);
      });
      return Status();
    };
  }

 private:
  static constexpr size_t channels_at_once = 16;

  RoiAligner(const Machine& machine, Node node)
      : machine_(machine),
        images_(node.input(0).dims()[0]),
        channels_(node.input(0).dims()[1]),
        height_(node.input(0).dims()[2]),
        width_(node.input(0).dims()[3]),
        bins_down_(node.output().dims()[2]),
        bins_across_(node.output().dims()[3]),
        scale_(node.real("spatial_scale")),
        has_wide_indices_(node.input(2).element() == TENON_INT64),
        options_{node.integer("sampling_ratio"),
                 node.text("coordinate_transformation_mode") == "half_pixel"} {}

  size_t worker_bytes() const {
    return BinFilter::bytes_for(bins_down_, height_) + BinFilter::bytes_for(bins_across_, width_) +
           ElementTable::bytes_for(machine_, bins_across_, width_) +
           channels_at_once * width_ * sizeof(float);
  }

  int64_t image_of(const RunArgs& args, size_t region) const {
    return has_wide_indices_ ? args.input<int64_t>(2)[region] : args.input<int32_t>(2)[region];
  }

  /// `index` is into (x1, y1, x2, y2).
  float corner(const RunArgs& args, size_t region, size_t index) const {
    return args.input<float>(1)[4 * region + index] * scale_;
  }

  Status check(const RunArgs& args, size_t region) const {
    if (const int64_t image = image_of(args, region); image < 0 || image >= images_)
      return invalid("region ", region, " names an image outside the batch of ", images_);
    for (size_t i = 0; i < 4; ++i)
      if (const double at = corner(args, region, i); std::isnan(at) || std::abs(at) > 0x1p40)
        return invalid("region ", region, " has a corner at ", at);
    return {};
  }

  void run_region(const RunArgs& args, size_t region, size_t worker) const {
    std::byte* memory = args.scratch<std::byte>(scratch_) + worker * worker_bytes();
    const auto take = [&](size_t size) { return std::exchange(memory, memory + size); };
    const BinFilter rows(options_, corner(args, region, 1), corner(args, region, 3), bins_down_,
                         height_, take(BinFilter::bytes_for(bins_down_, height_)));
    const BinFilter columns(options_, corner(args, region, 0), corner(args, region, 2),
                            bins_across_, width_, take(BinFilter::bytes_for(bins_across_, width_)));
    const size_t span = columns.pixels();
    ElementTable table(machine_, span, bins_across_, most_taps(columns.all()),
                       take(ElementTable::bytes_for(machine_, bins_across_, width_)));
    table.set_all(columns.all(), 1, columns.first_pixel());
    table.find_windows();

    const IndexingKernels& kernels = *machine_.simd->indexing;
    const size_t pixels = height_ * width_;
    const size_t bins = bins_down_ * bins_across_;
    auto* middle = reinterpret_cast<float*>(memory);
    for (size_t channel = 0; channel < channels_; channel += channels_at_once) {
      const size_t count = std::min(channels_at_once, channels_ - channel);
      const float* in = args.input<float>(0) + columns.first_pixel() +
                        (image_of(args, region) * channels_ + channel) * pixels;
      float* out = args.output<float>() + (region * channels_ + channel) * bins;
      for (size_t bin = 0; bin < bins_down_; ++bin) {
        kernels.filter_slices({rows.of_bin(bin), span, width_}, {in, middle, count, pixels, span});
        kernels.filter_elements(table.filter(),
                                {middle, out + bin * bins_across_, count, span, bins});
      }
    }
  }

  Machine machine_;
  int64_t images_;
  size_t channels_, height_, width_, bins_down_, bins_across_;
  float scale_;
  bool has_wide_indices_;
  BinFilter::Options options_;
  size_t scratch_ = 0;
};

const char* roi_align_unsupported_reason(Node node) {
  return node.text("mode") == "avg" ? nullptr : "its kernel supports only mode 'avg'";
}

constexpr Operators roi_align_table() {
  return {{.name = "RoiAlign",
           .unsupported_reason = roi_align_unsupported_reason,
           .specialize = RoiAligner::specialize}};
}

}  // namespace

Operators roi_align() { return kept<roi_align_table>(); }

}  // namespace tenon::cpu
