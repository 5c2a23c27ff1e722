#include "conv/winograd.hpp"

#include <span>

#include "conv/filter.hpp"
#include "conv/window.hpp"
#include "fusion/epilogue.hpp"

namespace tenon::cpu {
namespace {

// Few enough tiles to stay in one core's cache through both transforms and the GEMMs.
constexpr size_t max_winograd_tiles = 24;

// The transforms spread the rounding error of a tile's largest value over all of its outputs, and
// a NaN or an infinity likewise. So a tile is convolved directly unless each output's window has a
// pixel whose sum of squares is within this factor of the whole tile's. Ordinary tiles are near 36.
constexpr float max_tile_to_pixel_ratio = 0x1p14F;

// The same goes for the weights, but there the whole layer is convolved directly. Weights above the
// second limit could overflow in the transformed products where the direct ones do not.
constexpr double max_weight_to_mean_ratio = 0x1p11;
constexpr float max_winograd_weight = 0x1p40F;

// The tiles along one axis. With a dilation of n, a tile takes every nth output.
size_t tiles_along(int64_t outputs, int64_t dilation) {
  const int64_t span = dilation * int64_t{winograd_out};
  return outputs / span * dilation + std::min(outputs % span, dilation);
}

class Winograd {
 public:
  Winograd(const Request& request, std::shared_ptr<const WinogradWeights> weights,
           Activation activation)
      : machine_(request.machine),
        weights_(std::move(weights)),
        activation_(activation),
        y_(window_axes(request.pattern)[0]),
        x_(window_axes(request.pattern)[1]),
        inputs_(weights_->inputs()),
        outputs_(weights_->bias().size()),
        width_(machine_.simd->panel_width),
        across_(tiles_along(x_.output, x_.dilation)),
        down_(tiles_along(y_.output, y_.dilation)),
        tiles_(request.head().output().dims()[0] * down_ * across_),
        zeros_(inputs_) {
    const size_t workers = machine_.host.worker_count();
    const size_t tile_rows = machine_.simd->products->tile_rows;
    blocks_ = divide_up(tiles_, 3 * tile_rows);
    // Every block reads all the weights, so with few tiles, split the output channels instead.
    if (blocks_ < workers)
      parts_ = std::min(divide_up(workers, blocks_), divide_up(outputs_, 2 * width_));
    if (parts_ == 1) blocks_ = std::min(round_up(blocks_, workers), divide_up(tiles_, tile_rows));
    for (size_t tile = 0; tile < max_winograd_tiles; ++tile) row_offsets_[tile] = tile * inputs_;
  }

  size_t scratch_size() const {
    return (weights_->scratch_floats() + machine_.host.worker_count() * worker_floats()) *
           sizeof(float);
  }

  void run(const float* image, const float* constant, const float* residual, float* out,
           float* scratch) const {
    const float* weights = weights_->prepare(machine_, scratch);
    machine_.for_tasks(blocks_ * parts_, [&](size_t task, size_t worker) {
      float* tiles = scratch + weights_->scratch_floats() + worker * worker_floats();
      run_block({image, weights, constant, residual, out, tiles,
                 tiles + winograd_positions * position_stride(inputs_)},
                WorkRange(tiles_, blocks_, task / parts_),
                WorkRange(divide_up(outputs_, width_), parts_, task % parts_));
    });
  }

 private:
  // The position of a tile's first output, and how many of its rows and columns are in the image.
  struct Tile {
    int64_t image, y, x;
    size_t rows, columns;
  };

  // The operands, and one worker's buffers.
  struct Task {
    const float* image;
    const float* weights;
    const float* constant;
    const float* residual;
    float* out;
    float* tiles;
    float* products;
  };

  // The extra cache line keeps the positions from mapping to the same few cache sets.
  size_t position_stride(size_t channels) const {
    return round_up(divide_up(tiles_, blocks_) * channels, max_panel_width) + 16;
  }
  size_t worker_floats() const {
    return round_up(
        winograd_positions * position_stride(inputs_) +
            std::max(winograd_positions * position_stride(outputs_), weights_->plain_panel_size()),
        max_panel_width);
  }

  void run_block(const Task& task, WorkRange share, WorkRange panels) const {
    // The transformed tiles fill this from the front, and the others from the back.
    std::array<Tile, max_winograd_tiles> tiles;
    size_t count = 0;
    size_t first_direct = tiles.size();
    for (size_t index = share.begin; index < share.end; ++index) {
      const Tile tile = tile_at(index);
      const WinogradTile input = read_tile(tile, task.image, task.tiles + count * inputs_);
      const bool is_even = machine_.simd->conv->winograd_input(input, samples_of(tile, input),
                                                               max_tile_to_pixel_ratio);
      tiles[is_even ? count++ : --first_direct] = tile;
    }
    const size_t channel = panels.begin * width_;
    const size_t channels = std::min(panels.end * width_, outputs_) - channel;
    const size_t one_run = 0;
    for (size_t position = 0; position < winograd_positions && count > 0; ++position)
      machine_.simd->products->gemm({.a = task.tiles + position * position_stride(inputs_),
                                     .row_offsets = row_offsets_.data(),
                                     .rows = count,
                                     .run_offsets = &one_run,
                                     .run_count = 1,
                                     .run_length = inputs_,
                                     .panels = task.weights + position * weights_->position_size() +
                                               panels.begin * weights_->panel_size(),
                                     .columns = channels,
                                     .out = task.products + position * position_stride(outputs_),
                                     .out_stride = channels});
    for (size_t i = 0; i < count; ++i)
      write_tile(task, tiles[i], task.products + i * channels, channel, channels);
    if (first_direct < tiles.size())
      convolve_directly(task, std::span(tiles).subspan(first_direct), panels);
  }

  Tile tile_at(size_t index) const {
    const auto start = [](size_t tile, const WindowAxis& axis) {
      const auto i = static_cast<int64_t>(tile);
      return i / axis.dilation * axis.dilation * int64_t{winograd_out} + i % axis.dilation;
    };
    const int64_t y = start(index / across_ % down_, y_);
    const int64_t x = start(index % across_, x_);
    return {static_cast<int64_t>(index / across_ / down_), y, x,
            std::min(winograd_out, divide_up(y_.output - y, y_.dilation)),
            std::min(winograd_out, divide_up(x_.output - x, x_.dilation))};
  }

  size_t offset_of(const Tile& tile, size_t row) const {
    return ((tile.image * y_.output + tile.y + row * y_.dilation) * x_.output + tile.x) * outputs_;
  }
  size_t pixel_stride() const { return x_.dilation * outputs_; }

  WinogradTile read_tile(const Tile& tile, const float* image, float* transformed) const {
    WinogradTile input;
    const int64_t top = tile.y - y_.pad_before;
    const int64_t left = tile.x - x_.pad_before;
    const bool has_all_columns =
        left >= 0 && left + (int64_t{winograd_in} - 1) * x_.dilation < x_.input;
    const float** pixel = input.pixels.data();
    for (int64_t y = top, row = 0; row < int64_t{winograd_in}; ++row, y += y_.dilation) {
      const bool has_row = y >= 0 && y < y_.input;
      const int64_t start = (tile.image * y_.input + y) * x_.input;
      for (int64_t x = left, column = 0; column < int64_t{winograd_in};
           ++column, x += x_.dilation) {
        const bool is_inside = has_row && (has_all_columns || (x >= 0 && x < x_.input));
        *pixel++ = is_inside ? image + (start + x) * inputs_ : zeros_.data();
      }
    }
    input.channels = inputs_;
    input.out = transformed;
    input.position_stride = position_stride(inputs_);
    return input;
  }

  // The 2x2 pixels in the middle of the tile, one of which is in the window of each output.
  static std::array<const float*, 4> samples_of(const Tile& tile, const WinogradTile& input) {
    const float* const* first = &input.pixels[tile.rows / 2 * winograd_in + tile.columns / 2];
    return {first[0], first[1], first[winograd_in], first[winograd_in + 1]};
  }

  // Copies the tiles, padding included, and runs an implicit GEMM on each of their rows.
  void convolve_directly(const Task& task, std::span<const Tile> tiles, WorkRange panels) const {
    for (float* next = task.tiles; const Tile& tile : tiles)
      for (const float* pixel : read_tile(tile, task.image, nullptr).pixels)
        next = std::copy_n(pixel, inputs_, next);
    const size_t line = winograd_in * inputs_;
    const std::array<size_t, 3> runs{0, line, 2 * line};
    for (size_t index = panels.begin; index < panels.end; ++index) {
      const float* panel = weights_->plain_panel(index, task.constant, task.products);
      const size_t channel = index * width_;
      const size_t columns = std::min(width_, outputs_ - channel);
      for (size_t i = 0; i < tiles.size(); ++i) {
        for (size_t row = 0; row < tiles[i].rows; ++row) {
          const size_t at = offset_of(tiles[i], row) + channel;
          machine_.simd->products->gemm({.a = task.tiles + (i * winograd_in + row) * line,
                                         .row_offsets = row_offsets_.data(),
                                         .rows = tiles[i].columns,
                                         .run_offsets = runs.data(),
                                         .run_count = runs.size(),
                                         .run_length = 3 * inputs_,
                                         .panels = panel,
                                         .columns = columns,
                                         .residual = task.residual ? task.residual + at : nullptr,
                                         .out = task.out + at,
                                         .out_stride = pixel_stride(),
                                         .clamp = activation_.clamp()});
        }
        finish_tile(tiles[i], task.out, channel, columns);
      }
    }
  }

  void write_tile(const Task& task, const Tile& tile, const float* products, size_t channel,
                  size_t channels) const {
    const size_t at = offset_of(tile, 0) + channel;
    machine_.simd->conv->winograd_output({.products = products,
                                          .position_stride = position_stride(outputs_),
                                          .channels = channels,
                                          .bias = weights_->bias().data() + channel,
                                          .residual = task.residual ? task.residual + at : nullptr,
                                          .out = task.out + at,
                                          .pixel_stride = pixel_stride(),
                                          .row_stride = y_.dilation * x_.output * outputs_,
                                          .rows = tile.rows,
                                          .columns = tile.columns,
                                          .clamp = activation_.clamp()});
    finish_tile(tile, task.out, channel, channels);
  }

  void finish_tile(const Tile& tile, float* out, size_t channel, size_t channels) const {
    const size_t together = channels == pixel_stride() ? tile.columns : 1;
    for (size_t row = 0; row < tile.rows && activation_.function != Unary::clamp; ++row)
      for (size_t column = 0; column < tile.columns; column += together)
        activation_.finish(*machine_.simd,
                           out + offset_of(tile, row) + column * pixel_stride() + channel,
                           together * channels, channel);
  }

  Machine machine_;
  std::shared_ptr<const WinogradWeights> weights_;
  Activation activation_;
  WindowAxis y_;
  WindowAxis x_;
  size_t inputs_;
  size_t outputs_;
  size_t width_;
  size_t across_;
  size_t down_;
  size_t tiles_;
  std::vector<float> zeros_;  // A pixel of padding.
  size_t blocks_ = 1;
  size_t parts_ = 1;
  std::array<size_t, max_winograd_tiles> row_offsets_{};
};

}  // namespace

bool suits_winograd(Node conv, bool makes_weights) {
  const Filter filter(conv);
  const DimsView strides = conv.integers("strides");
  if (filter.dims.size() != 4 || filter.dims[2] != 3 || filter.dims[3] != 3 || filter.groups != 1 ||
      strides[0] * strides[1] != 1 || std::min(filter.dims[0], filter.dims[1]) < 16)
    return false;
  const DimsView out = conv.output().dims();
  if (out[1] == TENON_OPEN_DIM || out[2] == TENON_OPEN_DIM) return out[1] != 1 && out[2] != 1;
  // Fetching the transformed weights costs about as much as eight tiles, and making them as twenty.
  const DimsView dilations = conv.integers("dilations");
  const size_t tiles = tiles_along(out[1], dilations[0]) * tiles_along(out[2], dilations[1]);
  return std::cmp_less(6 * (tiles + (makes_weights ? 20 : 8)), out[1] * out[2]);
}

bool suits_winograd(Magnitudes weights) {
  return weights.largest <=
         std::min<double>(max_weight_to_mean_ratio * weights.mean, max_winograd_weight);
}

Result<Executable> specialize_winograd(const Request& request,
                                       std::shared_ptr<const WinogradWeights> weights) {
  const size_t constant = weights->is_kept() ? request.index_of(request.head().input(1)) : SIZE_MAX;
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  const Winograd winograd(request, std::move(weights), epilogue.activation());
  TENON_TRY_ASSIGN(const size_t scratch, request.args.add_scratch(winograd.scratch_size()));
  return [=, x = request.index_of(request.pattern.input())](const RunArgs& args) {
    return epilogue.run(args, [&](const float* residual, float* out) {
      winograd.run(args.input<float>(x), args.input<float>(constant), residual, out,
                   args.scratch<float>(scratch));
    });
  };
}

}  // namespace tenon::cpu
