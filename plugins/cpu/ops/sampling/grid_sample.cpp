// GridSample. The taps of a block of output pixels are found once, and then serve every channel.
#include <cmath>
#include <tenon/cpp/resize.hpp>

#include "fusion/operators.hpp"
#include "ops/sampling/element_table.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t most_sampled_axes = 3;

// One spatial axis of the input. Its arithmetic is in float32, so that a point on the boundary
// between two pixels picks the same pixel as in other runtimes.
class GridAxis {
 public:
  /// An unused tap has a negative index.
  using Taps = std::array<FilterTap, 4>;

  GridAxis(Node node, int64_t extent)
      : extent_(extent),
        aligns_corners_(node.integer("align_corners") != 0),
        has_zeros_(node.text("padding_mode") == "zeros"),
        reflects_(node.text("padding_mode") == "reflection" && extent > 1),
        width_(node.text("mode") == "nearest"  ? 1
               : node.text("mode") == "linear" ? 2
                                               : 4) {}

  size_t width() const { return width_; }
  bool aligns_corners() const { return aligns_corners_; }
  bool has_zeros() const { return has_zeros_; }
  bool has_microkernel() const { return width_ <= 2 && !reflects_; }
  int32_t extent() const { return static_cast<int32_t>(extent_); }

  void find_taps(float position, Taps& taps) const {
    const auto size = static_cast<float>(extent_);
    const float x =
        aligns_corners_ ? (position + 1) / 2 * (size - 1) : ((position + 1) * size - 1) / 2;
    if (std::isnan(x)) {
      taps.fill({-1, 0});
      return;
    }
    const float bounded = std::clamp(x, -0x1p52F, 0x1p52F);
    auto below = static_cast<int64_t>(bounded);
    below -= static_cast<float>(below) > bounded ? 1 : 0;
    const double fraction = double{bounded} - static_cast<double>(below);
    if (width_ == 1) {
      const bool rounds_up = fraction > 0.5 || (fraction == 0.5 && below % 2 != 0);
      taps[0] = {source_of(below + (rounds_up ? 1 : 0)), 1};
      return;
    }
    const int64_t first = width_ == 2 ? below : below - 1;
    for (size_t i = 0; i < width_; ++i) {
      const int64_t index = first + static_cast<int64_t>(i);
      const double distance = std::abs(static_cast<double>(index - below) - fraction);
      taps[i] = {static_cast<int32_t>(index),
                 static_cast<float>(width_ == 2 ? 1 - distance : cubic_weight(distance, -0.75))};
    }
    if (first < 0 || first + static_cast<int64_t>(width_) > extent_) fold_border(first, taps);
  }

 private:
  int32_t source_of(int64_t index) const {
    if (index >= 0 && index < extent_) return static_cast<int32_t>(index);
    if (has_zeros_) return -1;
    if (!reflects_) return index < 0 ? 0 : extent() - 1;
    const int64_t repeated_edges = aligns_corners_ ? 0 : 1;
    const int64_t period = 2 * (extent_ - 1 + repeated_edges);
    const int64_t phase = (index % period + period) % period;
    return static_cast<int32_t>(phase < extent_ ? phase : period - repeated_edges - phase);
  }

  // Taps that land on one pixel are merged, so that an infinity there is not also multiplied by 0.
  void fold_border(int64_t first, Taps& taps) const {
    for (size_t i = 0; i < width_; ++i) {
      taps[i].index = source_of(first + static_cast<int64_t>(i));
      for (size_t earlier = 0; earlier < i; ++earlier) {
        if (taps[earlier].index != taps[i].index) continue;
        taps[earlier].weight += taps[i].weight;
        taps[i].index = -1;
      }
    }
  }

  int64_t extent_;
  bool aligns_corners_;
  bool has_zeros_;
  bool reflects_;
  size_t width_;
};

class GridSampler {
 public:
  static Result<Executable> specialize(const Request& request) {
    GridSampler sampler(request.machine, request.head());
    const DimsView space = request.head().input(0).dims().subspan(2);
    if (sampler.in_pixels_ == 0 || sampler.in_pixels_ > INT32_MAX / 4 ||
        std::ranges::max(space) > 1 << 22)
      return unsupported("its images ", space, " are empty or too large");
    TENON_TRY_ASSIGN(
        sampler.scratch_,
        request.args.add_scratch(request.machine.host.worker_count() * sampler.table_bytes_));
    return [sampler, images = request.head().output().dims()[0]](const RunArgs& args) {
      const size_t blocks = divide_up(sampler.out_pixels_, sampler.block_pixels_);
      const size_t cycles = sampler.block_pixels_ * sampler.taps_ * (8 + sampler.channels_);
      sampler.machine_.for_ranges(
          images * blocks, cycles, [&](size_t begin, size_t end, size_t worker) {
            for (size_t i = begin; i < end; ++i)
              sampler.run_block(args, i / blocks, i % blocks * sampler.block_pixels_, worker);
          });
      return Status();
    };
  }

 private:
  GridSampler(const Machine& machine, Node node)
      : machine_(machine),
        channels_(node.output().dims()[1]),
        in_pixels_(element_count(node.input(0).dims().subspan(2))),
        out_pixels_(element_count(node.output().dims().subspan(2))) {
    for (const int64_t extent : node.input(0).dims().subspan(2))
      taps_ *= axes_.emplace_back(node, extent).width();
    block_pixels_ = 2048 / taps_;
    table_bytes_ = ElementTable::bytes_for(machine, block_pixels_, taps_);
  }

  // The taps of a point are the products of those along each axis. The grid lists the last first.
  void set_taps(const float* point, size_t pixel, ElementTable& table) const {
    std::array<FilterTap, 64> all;
    all[0] = {0, 1};
    size_t count = 1;
    int32_t stride = 1;
    for (size_t back = 0; back < axes_.size(); ++back) {
      const GridAxis& axis = axes_[axes_.size() - 1 - back];
      GridAxis::Taps along;
      axis.find_taps(point[back], along);
      for (size_t i = axis.width(); i-- > 0;)
        for (size_t j = 0; j < count; ++j)
          all[i * count + j] = {
              (along[i].index | all[j].index) < 0 ? -1 : along[i].index * stride + all[j].index,
              along[i].weight * all[j].weight};
      count *= axis.width();
      stride *= axis.extent();
    }
    for (size_t tap = 0; tap < count; ++tap) table.set(pixel, tap, all[tap]);
  }

  void run_block(const RunArgs& args, size_t image, size_t first, size_t worker) const {
    const size_t count = std::min(block_pixels_, out_pixels_ - first);
    ElementTable table(machine_, in_pixels_, count, taps_,
                       args.scratch<std::byte>(scratch_) + worker * table_bytes_);
    const float* grid = args.input<float>(1) + (image * out_pixels_ + first) * axes_.size();
    if (std::ranges::all_of(axes_, &GridAxis::has_microkernel)) {
      GridBlock block{grid,
                      count,
                      axes_.size(),
                      {},
                      axes_[0].width(),
                      axes_[0].aligns_corners(),
                      axes_[0].has_zeros(),
                      table.indices(),
                      table.weights()};
      for (size_t back = 0; back < axes_.size(); ++back)
        block.extents[back] = axes_[axes_.size() - 1 - back].extent();
      machine_.simd->indexing->find_grid_taps(block);
    } else {
      for (size_t pixel = 0; pixel < count; ++pixel)
        set_taps(grid + pixel * axes_.size(), pixel, table);
    }
    if (channels_ >= 8) table.find_windows();
    machine_.simd->indexing->filter_elements(
        table.filter(), {args.input<float>(0) + image * channels_ * in_pixels_,
                         args.output<float>() + image * channels_ * out_pixels_ + first, channels_,
                         in_pixels_, out_pixels_});
  }

  Machine machine_;
  size_t channels_, in_pixels_, out_pixels_;
  std::vector<GridAxis> axes_;
  size_t taps_ = 1;
  size_t block_pixels_;
  size_t table_bytes_;
  size_t scratch_ = 0;
};

bool grid_sample_takes(Node node) { return is_float32(node) && is_plain_float(node.input(1)); }

const char* grid_sample_unsupported_reason(Node node) {
  const size_t rank = node.input(0).rank();
  return rank > 2 && rank <= 2 + most_sampled_axes ? nullptr
                                                   : "its kernel takes one to three spatial axes";
}

constexpr Operators grid_sample_table() {
  return {{.name = "GridSample",
           .unsupported_reason = grid_sample_unsupported_reason,
           .specialize = GridSampler::specialize,
           .takes = {types::float32, grid_sample_takes}}};
}

}  // namespace

Operators grid_sample() { return kept<grid_sample_table>(); }

}  // namespace tenon::cpu
