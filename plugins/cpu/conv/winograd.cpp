#include "conv/winograd.hpp"

#include "conv/window.hpp"
#include "fusion/epilogue.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t positions = winograd_in * winograd_in;

// Few enough tiles to stay in one core's cache through both transforms and the GEMMs.
constexpr size_t max_winograd_tiles = 3 * gemm_tile_rows;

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

class Winograd {
 public:
  Winograd(const Request& request, const WinogradLayout& layout, const float* packed,
           Activation activation)
      : machine_(request.machine),
        layout_(layout),
        packed_(packed),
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

  void run(const float* image, const float* residual, float* out, float* scratch) const {
    machine_.host.parallel_for(blocks_ * parts_, [&](size_t task, size_t worker) {
      const WorkRange share(tiles_, blocks_, task / parts_);
      const WorkRange panels(divide_up(layout_.outputs, layout_.width), parts_, task % parts_);
      const size_t first = panels.begin * layout_.width;
      const size_t channels = std::min(panels.end * layout_.width, layout_.outputs) - first;
      float* transformed = scratch + worker * worker_floats();
      float* products = transformed + positions * position_stride(layout_.inputs);
      for (size_t tile = share.begin; tile < share.end; ++tile)
        read_tile(tile, image, transformed + (tile - share.begin) * layout_.inputs);
      const size_t one_run = 0;
      for (size_t position = 0; position < positions; ++position)
        machine_.simd->gemm({.a = transformed + position * position_stride(layout_.inputs),
                             .row_offsets = row_offsets_.data(),
                             .rows = share.end - share.begin,
                             .run_offsets = &one_run,
                             .run_count = 1,
                             .run_length = layout_.inputs,
                             .panels = packed_ + position * layout_.position_size() +
                                       panels.begin * layout_.panel_size(),
                             .columns = channels,
                             .out = products + position * position_stride(layout_.outputs),
                             .out_stride = channels});
      for (size_t tile = share.begin; tile < share.end; ++tile)
        write_tile(tile, first, channels, products + (tile - share.begin) * channels, residual,
                   out);
    });
  }

 private:
  struct Corner {
    int64_t image, y, x;
  };

  // The extra cache line keeps the 36 positions from mapping to the same few cache sets.
  size_t position_stride(size_t channels) const {
    return divide_up(tiles_, blocks_) * channels + 16;
  }
  size_t worker_floats() const {
    return positions * (position_stride(layout_.inputs) + position_stride(layout_.outputs));
  }

  Corner corner_of(size_t tile) const {
    return {static_cast<int64_t>(tile / across_ / down_),
            static_cast<int64_t>(tile / across_ % down_ * winograd_out),
            static_cast<int64_t>(tile % across_ * winograd_out)};
  }

  void read_tile(size_t tile, const float* image, float* transformed) const {
    const Corner corner = corner_of(tile);
    std::array<const float*, positions> pixels;
    for (size_t position = 0; position < positions; ++position) {
      const int64_t y = corner.y + static_cast<int64_t>(position / winograd_in) - y_.pad_before;
      const int64_t x = corner.x + static_cast<int64_t>(position % winograd_in) - x_.pad_before;
      const bool is_inside = y >= 0 && y < y_.input && x >= 0 && x < x_.input;
      pixels[position] =
          is_inside ? image + ((corner.image * y_.input + y) * x_.input + x) * layout_.inputs
                    : packed_ + layout_.zeros();
    }
    machine_.simd->winograd_input(pixels.data(), layout_.inputs, transformed,
                                  position_stride(layout_.inputs));
  }

  void write_tile(size_t tile, size_t first_channel, size_t channels, const float* products,
                  const float* residual, float* out) const {
    const Corner corner = corner_of(tile);
    const size_t at =
        ((corner.image * y_.output + corner.y) * x_.output + corner.x) * layout_.outputs +
        first_channel;
    const WinogradResults results{.products = products,
                                  .position_stride = position_stride(layout_.outputs),
                                  .channels = channels,
                                  .bias = packed_ + layout_.bias() + first_channel,
                                  .residual = residual ? residual + at : nullptr,
                                  .out = out + at,
                                  .pixel_stride = layout_.outputs,
                                  .row_stride = x_.output * layout_.outputs,
                                  .rows = std::min<size_t>(winograd_out, y_.output - corner.y),
                                  .columns = std::min<size_t>(winograd_out, x_.output - corner.x),
                                  .clamp = activation_.clamp()};
    machine_.simd->winograd_output(results);
    for (size_t row = 0; row < results.rows; ++row)
      for (size_t column = 0; column < results.columns; ++column)
        activation_.finish(*machine_.simd,
                           results.out + row * results.row_stride + column * results.pixel_stride,
                           channels);
  }

  Machine machine_;
  WinogradLayout layout_;
  const float* packed_;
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
  return std::min(filter.dims[0], filter.dims[1]) >= 16 && std::min(out[1], out[2]) >= 8 &&
         out[1] * out[2] >= 144;
}

Result<Specializer> pack_winograd(const Request& request, const Filter& filter,
                                  const ChannelMap& map, const std::string& key) {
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
  return [layout, packed](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    const Winograd winograd(shaped, layout, packed, epilogue.activation());
    TENON_TRY_ASSIGN(const size_t scratch, shaped.args.add_scratch(winograd.scratch_size()));
    return [=, x = shaped.index_of(shaped.pattern.input())](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        winograd.run(args.input<float>(x), residual, out, args.scratch<float>(scratch));
      });
    };
  };
}

}  // namespace tenon::cpu
