#include "conv/winograd.hpp"

#include <span>

#include "conv/window.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/panel_copier.hpp"
#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t positions = winograd_in * winograd_in;

// Few enough tiles to stay in one core's cache through both transforms and the GEMMs.
constexpr size_t max_winograd_tiles = 3 * gemm_tile_rows;

// The transforms spread the rounding error of a tile's largest value over all of its outputs, and
// a NaN or an infinity likewise. So a tile is convolved directly unless each output's window has a
// pixel whose sum of squares is within this factor of the whole tile's. Ordinary tiles are near 36.
constexpr float max_tile_to_pixel_ratio = 0x1p14F;

// The same goes for the weights, but there the whole layer is convolved directly. Weights above the
// second limit could overflow in the transformed products where the direct ones do not.
constexpr double max_weight_to_mean_ratio = 0x1p11;
constexpr float max_winograd_weight = 0x1p40F;

// The packed buffer: panels for each of the 36 positions, the bias, and a zero pixel for padding.
struct WinogradLayout {
  size_t panel_size() const { return (inputs + 1) * width; }
  // The extra row keeps the 36 positions from mapping to the same few cache sets.
  size_t position_size() const { return divide_up(outputs, width) * panel_size() + width; }
  size_t bias() const { return positions * position_size(); }
  size_t zeros() const { return bias() + outputs; }
  size_t size() const { return zeros() + inputs; }

  size_t inputs;
  size_t outputs;
  size_t width;
};

// One value per output channel of a panel. The compiler vectorises the loops over it.
using PanelValues = std::array<double, max_panel_width>;

// The 1-D filter transform: the polynomial at each point, divided by its Lagrange denominator.
void transform_taps(const PanelValues& g0, const PanelValues& g1, const PanelValues& g2,
                    size_t used, std::array<PanelValues, winograd_in>& out) {
  constexpr double a = winograd_near;
  constexpr double b = winograd_far;
  constexpr double near = 1 / (2 * a * a * (a * a - b * b));
  constexpr double far = 1 / (2 * b * b * (b * b - a * a));
  for (size_t n = 0; n < used; ++n) {
    out[0][n] = g0[n];
    out[1][n] = (g0[n] + a * a * g2[n] + a * g1[n]) * near;
    out[2][n] = (g0[n] + a * a * g2[n] - a * g1[n]) * near;
    out[3][n] = (g0[n] + b * b * g2[n] + b * g1[n]) * far;
    out[4][n] = (g0[n] + b * b * g2[n] - b * g1[n]) * far;
    out[5][n] = g2[n];
  }
}

void pack_winograd_panel(const Filter& filter, const WinogradLayout& layout, size_t panel,
                         const float* scales, float* packed) {
  const size_t first = panel * layout.width;
  const size_t used = std::min(layout.width, layout.outputs - first);
  const std::byte* stored = filter.values.bytes().data();
  std::array<PanelValues, 3> taps;
  std::array<std::array<PanelValues, winograd_in>, 3> rows;
  std::array<PanelValues, winograd_in> weights;
  packed += panel * layout.panel_size();
  for (size_t input = 0; input < layout.inputs; ++input) {
    for (size_t tap = 0; tap < 9; ++tap) {
      const size_t at =
          input * filter.strides[1] + tap / 3 * filter.strides[2] + tap % 3 * filter.strides[3];
      for (size_t n = 0; n < used; ++n) {
        float weight = 0;
        std::memcpy(&weight, stored + (at + (first + n) * filter.strides[0]) * sizeof weight,
                    sizeof weight);
        taps[tap % 3][n] = double{weight} * scales[first + n];
      }
      if (tap % 3 == 2) transform_taps(taps[0], taps[1], taps[2], used, rows[tap / 3]);
    }
    packed += layout.width;
    for (size_t x = 0; x < winograd_in; ++x) {
      transform_taps(rows[0][x], rows[1][x], rows[2][x], used, weights);
      for (size_t y = 0; y < winograd_in; ++y)
        std::copy_n(weights[y].begin(), used,
                    packed + (y * winograd_in + x) * layout.position_size());
    }
  }
}

// The tiles that are convolved directly are rare, so their weights are packed only when needed,
// from the model's own constant. If that is in a mapped file, it takes no memory until then.
struct DirectWeights {
  PanelCopier copier;
  std::vector<float> scales;
};

class Winograd {
 public:
  Winograd(const Request& request, const WinogradLayout& layout, const float* packed,
           std::shared_ptr<const DirectWeights> direct, Activation activation)
      : machine_(request.machine),
        layout_(layout),
        packed_(packed),
        direct_(std::move(direct)),
        activation_(activation),
        y_(window_axes(request.pattern)[0]),
        x_(window_axes(request.pattern)[1]),
        across_(divide_up(x_.output, winograd_out)),
        down_(divide_up(y_.output, winograd_out)),
        tiles_(request.head().output().dims()[0] * down_ * across_) {
    const size_t workers = machine_.host.worker_count();
    blocks_ = divide_up(tiles_, max_winograd_tiles);
    // Every block reads all the weights, so with few tiles, split the output channels instead.
    const size_t panels = divide_up(layout.outputs, layout.width);
    if (blocks_ < workers) parts_ = std::min(divide_up(workers, blocks_), divide_up(panels, 2));
    if (parts_ == 1)
      blocks_ = std::min(round_up(blocks_, workers), divide_up(tiles_, gemm_tile_rows));
    for (size_t tile = 0; tile < max_winograd_tiles; ++tile)
      row_offsets_[tile] = tile * layout.inputs;
  }

  size_t scratch_size() const {
    return machine_.host.worker_count() * worker_floats() * sizeof(float);
  }

  void run(const float* image, const float* weights, const float* residual, float* out,
           float* scratch) const {
    machine_.for_tasks(blocks_ * parts_, [&](size_t task, size_t worker) {
      const WorkRange panels(divide_up(layout_.outputs, layout_.width), parts_, task % parts_);
      const size_t first = panels.begin * layout_.width;
      run_block(WorkRange(tiles_, blocks_, task / parts_), image, weights,
                {.first_panel = panels.begin,
                 .channels = std::min(panels.end * layout_.width, layout_.outputs) - first,
                 .residual = residual ? residual + first : nullptr,
                 .out = out + first},
                scratch + worker * worker_floats());
    });
  }

 private:
  // The position of a tile's first output, and how many of its rows and columns are in the image.
  struct Tile {
    int64_t image, y, x;
    size_t rows, columns;
  };

  // The output channels that one task computes. The pointers are to the first of them.
  struct Part {
    size_t first_panel;
    size_t channels;
    const float* residual;
    float* out;
  };

  // The extra cache line keeps the 36 positions from mapping to the same few cache sets.
  size_t position_stride(size_t channels) const {
    return divide_up(tiles_, blocks_) * channels + 16;
  }
  size_t worker_floats() const {
    const size_t products = positions * position_stride(layout_.outputs);
    return round_up(positions * position_stride(layout_.inputs) +
                        std::max(products, direct_->copier.panel_size()),
                    layout_.width);
  }

  void run_block(WorkRange share, const float* image, const float* weights, const Part& part,
                 float* scratch) const {
    float* transformed = scratch;
    float* products = transformed + positions * position_stride(layout_.inputs);
    // The transformed tiles fill this from the front, and the others from the back.
    std::array<Tile, max_winograd_tiles> tiles;
    size_t count = 0;
    size_t first_direct = tiles.size();
    for (size_t index = share.begin; index < share.end; ++index) {
      const Tile tile = tile_at(index);
      const WinogradTile input = read_tile(tile, image, transformed + count * layout_.inputs);
      const bool is_even = machine_.simd->conv->winograd_input(input, samples_of(tile, input),
                                                               max_tile_to_pixel_ratio);
      tiles[is_even ? count++ : --first_direct] = tile;
    }
    const size_t one_run = 0;
    for (size_t position = 0; position < positions && count > 0; ++position)
      machine_.simd->products->gemm({.a = transformed + position * position_stride(layout_.inputs),
                                     .row_offsets = row_offsets_.data(),
                                     .rows = count,
                                     .run_offsets = &one_run,
                                     .run_count = 1,
                                     .run_length = layout_.inputs,
                                     .panels = packed_ + position * layout_.position_size() +
                                               part.first_panel * layout_.panel_size(),
                                     .columns = part.channels,
                                     .out = products + position * position_stride(layout_.outputs),
                                     .out_stride = part.channels});
    for (size_t i = 0; i < count; ++i) write_tile(tiles[i], products + i * part.channels, part);
    if (first_direct < tiles.size())
      convolve_directly(std::span(tiles).subspan(first_direct), image, weights, part, scratch);
  }

  Tile tile_at(size_t index) const {
    const auto y = static_cast<int64_t>(index / across_ % down_ * winograd_out);
    const auto x = static_cast<int64_t>(index % across_ * winograd_out);
    return {static_cast<int64_t>(index / across_ / down_), y, x,
            std::min<size_t>(winograd_out, y_.output - y),
            std::min<size_t>(winograd_out, x_.output - x)};
  }

  size_t offset_of(const Tile& tile, size_t row) const {
    return ((tile.image * y_.output + tile.y + row) * x_.output + tile.x) * layout_.outputs;
  }

  WinogradTile read_tile(const Tile& tile, const float* image, float* transformed) const {
    WinogradTile input;
    for (size_t position = 0; position < positions; ++position) {
      const int64_t y = tile.y + static_cast<int64_t>(position / winograd_in) - y_.pad_before;
      const int64_t x = tile.x + static_cast<int64_t>(position % winograd_in) - x_.pad_before;
      const bool is_inside = y >= 0 && y < y_.input && x >= 0 && x < x_.input;
      input.pixels[position] =
          is_inside ? image + ((tile.image * y_.input + y) * x_.input + x) * layout_.inputs
                    : packed_ + layout_.zeros();
    }
    input.channels = layout_.inputs;
    input.out = transformed;
    input.position_stride = position_stride(layout_.inputs);
    return input;
  }

  // The 2x2 pixels in the middle of the tile, one of which is in the window of each output.
  static std::array<const float*, 4> samples_of(const Tile& tile, const WinogradTile& input) {
    const float* const* first = &input.pixels[tile.rows / 2 * winograd_in + tile.columns / 2];
    return {first[0], first[1], first[winograd_in], first[winograd_in + 1]};
  }

  // Copies the tiles, padding included, and runs an implicit GEMM on each of their rows.
  void convolve_directly(std::span<const Tile> tiles, const float* image, const float* weights,
                         const Part& part, float* scratch) const {
    float* panel = scratch;
    float* copies = panel + direct_->copier.panel_size();
    for (float* next = copies; const Tile& tile : tiles)
      for (const float* pixel : read_tile(tile, image, nullptr).pixels)
        next = std::copy_n(pixel, layout_.inputs, next);
    const size_t line = winograd_in * layout_.inputs;
    const std::array<size_t, 3> runs{0, line, 2 * line};
    for (size_t column = 0; column < part.channels; column += layout_.width) {
      const size_t index = part.first_panel + column / layout_.width;
      const size_t channel = index * layout_.width;
      const size_t columns = direct_->copier.columns_of(index);
      std::fill(std::copy_n(packed_ + layout_.bias() + channel, columns, panel),
                panel + layout_.width, 0.F);
      direct_->copier.pack_scaled(index, weights, &direct_->scales[channel], panel);
      for (size_t i = 0; i < tiles.size(); ++i) {
        for (size_t row = 0; row < tiles[i].rows; ++row) {
          const size_t at = offset_of(tiles[i], row) + column;
          machine_.simd->products->gemm({.a = copies + (i * winograd_in + row) * line,
                                         .row_offsets = row_offsets_.data(),
                                         .rows = tiles[i].columns,
                                         .run_offsets = runs.data(),
                                         .run_count = runs.size(),
                                         .run_length = 3 * layout_.inputs,
                                         .panels = panel,
                                         .columns = columns,
                                         .residual = part.residual ? part.residual + at : nullptr,
                                         .out = part.out + at,
                                         .out_stride = layout_.outputs,
                                         .clamp = activation_.clamp()});
        }
      }
    }
    for (const Tile& tile : tiles) finish_tile(tile, part);
  }

  void write_tile(const Tile& tile, const float* products, const Part& part) const {
    const size_t at = offset_of(tile, 0);
    machine_.simd->conv->winograd_output(
        {.products = products,
         .position_stride = position_stride(layout_.outputs),
         .channels = part.channels,
         .bias = packed_ + layout_.bias() + part.first_panel * layout_.width,
         .residual = part.residual ? part.residual + at : nullptr,
         .out = part.out + at,
         .pixel_stride = layout_.outputs,
         .row_stride = x_.output * layout_.outputs,
         .rows = tile.rows,
         .columns = tile.columns,
         .clamp = activation_.clamp()});
    finish_tile(tile, part);
  }

  void finish_tile(const Tile& tile, const Part& part) const {
    for (size_t row = 0; row < tile.rows; ++row)
      for (size_t column = 0; column < tile.columns; ++column)
        activation_.finish(*machine_.simd,
                           part.out + offset_of(tile, row) + column * layout_.outputs,
                           part.channels);
  }

  Machine machine_;
  WinogradLayout layout_;
  const float* packed_;
  std::shared_ptr<const DirectWeights> direct_;
  Activation activation_;
  WindowAxis y_;
  WindowAxis x_;
  size_t across_;
  size_t down_;
  size_t tiles_;
  size_t blocks_ = 1;
  size_t parts_ = 1;
  std::array<size_t, max_winograd_tiles> row_offsets_{};
};

}  // namespace

bool suits_winograd(Node conv, const Filter& filter) {
  const auto are_ones = [](DimsView steps) {
    return std::ranges::all_of(steps, [](int64_t step) { return step == 1; });
  };
  if (filter.values.type().quantization()) return false;
  if (filter.dims.size() != 4 || filter.dims[2] != 3 || filter.dims[3] != 3 || filter.groups != 1 ||
      !are_ones(conv.integers("strides")) || !are_ones(conv.integers("dilations")))
    return false;
  const DimsView out = conv.output().dims();
  if (std::min(filter.dims[0], filter.dims[1]) < 16) return false;
  // Networks keep their narrower layers for their larger images.
  if (out[1] == TENON_OPEN_DIM && out[2] == TENON_OPEN_DIM)
    return filter.dims[0] * filter.dims[1] <= 128 * int64_t{128};
  return std::min(out[1], out[2]) >= 8 && out[1] * out[2] >= 144;
}

bool suits_winograd(Magnitudes weights) {
  return weights.largest <=
         std::min<double>(max_weight_to_mean_ratio * weights.mean, max_winograd_weight);
}

Result<Specializer> pack_winograd(const Request& request, const Filter& filter,
                                  const ChannelMap& map) {
  const std::string key = concat(request.head().integers("weight_perm"), " ", map.key);
  const WinogradLayout layout{static_cast<size_t>(filter.dims[1]),
                              static_cast<size_t>(filter.dims[0]),
                              request.machine.simd->panel_width};
  const auto fill = [&](float* packed) {
    request.machine.for_each(divide_up(layout.outputs, layout.width), 100 * layout.panel_size(),
                             [&](size_t panel) {
                               pack_winograd_panel(filter, layout, panel, map.scale.data(), packed);
                             });
    std::ranges::copy(map.shift, packed + layout.bias());
  };
  TENON_TRY_ASSIGN(const float* packed, request.args.share_packed<float>(
                                            map.sources, "winograd " + key, layout.size(), fill));
  const auto direct = std::make_shared<const DirectWeights>(
      DirectWeights{{request.machine, filter.by_group()}, map.scale});
  return [=](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    const Winograd winograd(shaped, layout, packed, direct, epilogue.activation());
    TENON_TRY_ASSIGN(const size_t scratch, shaped.args.add_scratch(winograd.scratch_size()));
    return [=, x = shaped.index_of(shaped.pattern.input()),
            weights = shaped.index_of(shaped.head().input(1))](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        winograd.run(args.input<float>(x), args.input<float>(weights), residual, out,
                     args.scratch<float>(scratch));
      });
    };
  };
}

}  // namespace tenon::cpu
