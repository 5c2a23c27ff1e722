#include <algorithm>
#include <bit>
#include <limits>

#include "base/arithmetic.hpp"
#include "base/interpolation.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

constexpr double no_maximum = -std::numeric_limits<double>::infinity();

// (x1, y1, x2, y2), in input pixels.
using Corners = std::array<double, 4>;

struct Regions {
  static Result<Regions> of(const KernelArgs& args) {
    const Node node = args.node();
    TENON_TRY_ASSIGN(const auto rois, WholeInput<double>::add(args, 1));
    TENON_TRY_ASSIGN(const auto images, WholeInput<double>::add(args, 2));
    TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, node.output().dims()[1]));
    return Regions{Images(node, node.input(0)),
                   Images(node, node.output()),
                   rois,
                   images,
                   node.real("spatial_scale"),
                   Rounding(node.input(1)),
                   writer_of<double>(node.output()),
                   memory};
  }

  /// Calls `pool(image, corners, row, column, results)` for each bin, and stores the results.
  template <class Pool>
  Status for_each_bin(const RunArgs& run, const Pool& pool) const {
    const double* next = rois.in(run);
    const double* listed_images = images.in(run);
    for (int64_t region = 0; region < output.count; ++region) {
      const double image = listed_images ? listed_images[region] : *next++;
      if (is_nan(image) || image < 0 || image >= static_cast<double>(input.count))
        return invalid("region ", region, " names an image outside the batch of ", input.count);
      Corners corners{};
      for (double& corner : corners) {
        corner = rounded(*next++ * scale);
        if (is_nan(corner) || std::abs(corner) > 0x1p40)
          return invalid("region ", region, " has a corner at ", corner);
      }
      for (int64_t pixel = 0; pixel < output.pixels; ++pixel) {
        pool(static_cast<int64_t>(image), corners, pixel / output.space[1], pixel % output.space[1],
             memory.in(run));
        write(run.output<void>(), output.pixel(region, pixel), memory.in(run));
      }
    }
    return {};
  }

  Images input;
  Images output;
  WholeInput<double> rois;
  WholeInput<double> images;  // Each ROI's batch index. If omitted, that is first in its row.
  double scale;
  Rounding rounded;
  Writer<double> write;
  Scratch<double> memory;
};

// The evenly spaced samples of one bin along one axis.
struct BinSamples {
  double at(int64_t index) const { return start + (static_cast<double>(index) + 0.5) * step; }

  /// The samples within one pixel of the image. The rest are zero, and a huge ROI has very many.
  Range near_image(int64_t extent) const {
    const auto count_while = [&](auto is_before) {
      int64_t passed = 0;
      for (auto jump = static_cast<int64_t>(std::bit_floor<uint64_t>(count)); jump > 0; jump /= 2)
        if (passed + jump <= count && is_before(at(passed + jump - 1))) passed += jump;
      return passed;
    };
    const auto is_low = [](double x) { return x < -1; };
    const auto is_high = [=](double x) { return x > static_cast<double>(extent); };
    const int64_t first = step < 0 ? count_while(is_high) : count_while(is_low);
    const int64_t end =
        step < 0 ? count_while(std::not_fn(is_low)) : count_while(std::not_fn(is_high));
    return {first, end - first};
  }

  double start;
  double step;
  int64_t count;
};

struct RoiAlign {
  Status operator()(const RunArgs& run) const {
    return regions.for_each_bin(run, [&](int64_t image, const Corners& corners, int64_t row,
                                         int64_t column, double* results) {
      pool(run, image, samples(corners[1], corners[3], row, regions.output.space[0]),
           samples(corners[0], corners[2], column, regions.output.space[1]), results);
    });
  }

  BinSamples samples(double first, double last, int64_t bin, int64_t bins) const {
    const Rounding& rounded = regions.rounded;
    const double shift = has_half_pixels ? 0.5 : 0;
    double size = rounded(rounded(last - shift) - rounded(first - shift));
    if (!has_half_pixels) size = std::max(size, 1.0);
    const double bin_size = rounded(size / static_cast<double>(bins));
    const double count =
        ratio > 0 ? static_cast<double>(ratio) : std::max(std::ceil(bin_size), 0.0);
    return {first - shift + static_cast<double>(bin) * bin_size, bin_size / std::max(count, 1.0),
            static_cast<int64_t>(count)};
  }

  // ONNX's max mode takes the maximum over each sample's four weighted neighbours, not their sum.
  void pool(const RunArgs& run, int64_t image, const BinSamples& ys, const BinSamples& xs,
            double* results) const {
    const int64_t channels = regions.output.channels;
    const Range rows = ys.near_image(regions.input.space[0]);
    const Range columns = xs.near_image(regions.input.space[1]);
    const double total = static_cast<double>(ys.count) * static_cast<double>(xs.count);
    std::fill_n(results, channels, takes_maximum && total > 0 ? no_maximum : 0.0);
    bool has_zeros = rows.count < ys.count || columns.count < xs.count;
    int neighbours = 0;
    const auto take = [&](double weight, const double* values) {
      for (int64_t c = 0; c < channels; ++c)
        results[c] = takes_maximum ? larger(results[c], weight * values[c])
                                   : results[c] + weight * values[c] / total;
      ++neighbours;
    };
    for (int64_t i = 0; i < rows.count * columns.count; ++i) {
      const std::array position{ys.at(rows.at(i / columns.count)),
                                xs.at(columns.at(i % columns.count))};
      neighbours = 0;
      input.for_each_neighbour(run, image, {0, channels}, position.data(), std::cref(take));
      has_zeros = has_zeros || neighbours < 4;  // At an edge, the missing ones have weight 0.
    }
    for (int64_t c = 0; takes_maximum && has_zeros && c < channels; ++c)
      results[c] = larger(results[c], 0.0);
  }

  Regions regions;
  Interpolator input;
  int64_t ratio;
  bool has_half_pixels;
  bool takes_maximum;
};

Result<Executable> roi_align(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const Regions regions, Regions::of(args));
  TENON_TRY_ASSIGN(const auto input, Interpolator::add(args, Filter::linear, BorderMode::edge));
  return RoiAlign{regions, input, node.integer("sampling_ratio"),
                  node.text("coordinate_transformation_mode") == "half_pixel",
                  node.text("mode") == "max"};
}

// The pixels that one bin covers along one axis. The ROI includes both of its corners.
Range covered_pixels(const Regions& regions, const Corners& corners, size_t axis, int64_t bin) {
  const double first = std::round(corners[1 - axis]);
  const double size = std::max(std::round(corners[3 - axis]) - first + 1, 1.0);
  const double bin_size = regions.rounded(size / static_cast<double>(regions.output.space[axis]));
  const auto border = [&](int64_t index) {
    return regions.rounded(static_cast<double>(index) * bin_size);
  };
  const auto inside = [&](double x) {
    return std::clamp<int64_t>(static_cast<int64_t>(first + x), 0, regions.input.space[axis]);
  };
  const int64_t start = inside(std::floor(border(bin)));
  return {start, inside(std::ceil(border(bin + 1))) - start};
}

// A bin that covers no pixel gives zero.
Result<Executable> max_roi_pool(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const Regions regions, Regions::of(args));
  const int64_t channels = regions.input.channels;
  TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, channels));
  return [=, read = reader_of<double>(args.node().input(0))](const RunArgs& run) {
    double* values = memory.in(run);
    return regions.for_each_bin(run, [&](int64_t image, const Corners& corners, int64_t row,
                                         int64_t column, double* maxima) {
      const Range rows = covered_pixels(regions, corners, 0, row);
      const Range columns = covered_pixels(regions, corners, 1, column);
      std::fill_n(maxima, channels, rows.count * columns.count > 0 ? no_maximum : 0.0);
      for (int64_t i = 0; i < rows.count * columns.count; ++i) {
        const int64_t pixel =
            rows.at(i / columns.count) * regions.input.space[1] + columns.at(i % columns.count);
        read(run.input<void>(0), regions.input.pixel(image, pixel), values);
        std::transform(maxima, maxima + channels, values, maxima, larger);
      }
    });
  };
}

}  // namespace

KernelTable roi_kernels() { return {{"MaxRoiPool", max_roi_pool}, {"RoiAlign", roi_align}}; }

}  // namespace tenon::reference
