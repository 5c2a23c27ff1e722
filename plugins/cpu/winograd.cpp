#include "winograd.hpp"

#include "epilogue.hpp"
#include "window.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t places = winograd_in * winograd_in;

// A block of tiles goes through all three steps while it is in one core's cache.
constexpr size_t max_block_tiles = 3 * gemm_tile_rows;

// The panels of each place, then the bias, then a pixel of zeros to stand for the padding.
struct PackedLayout {
  size_t panel_size() const { return (inputs + 1) * width; }
  size_t place_size() const { return divide_up(outputs, width) * panel_size(); }
  size_t bias() const { return places * place_size(); }
  size_t zeros() const { return bias() + outputs; }
  size_t size() const { return zeros() + inputs; }

  size_t inputs;
  size_t outputs;
  size_t width;
};

// Evaluates a filter's polynomial at each point, over that point's Lagrange denominator.
std::array<double, winograd_in> transform_taps(double g0, double g1, double g2) {
  const auto at = [&](double point, double other) {
    return (g0 + point * g1 + point * point * g2) /
           (2 * point * point * (point * point - other * other));
  };
  constexpr double a = winograd_near;
  constexpr double b = winograd_far;
  return {g0, at(a, b), at(-a, b), at(b, a), at(-b, a), g2};
}

void pack_output(const Filter& filter, const PackedLayout& layout, size_t output, float scale,
                 float* packed) {
  float* column =
      packed + output / layout.width * layout.panel_size() + layout.width + output % layout.width;
  for (size_t input = 0; input < layout.inputs; ++input, column += layout.width) {
    const auto row = [&](size_t y) {
      const size_t first =
          output * filter.strides[0] + input * filter.strides[1] + y * filter.strides[2];
      const auto tap = [&](size_t x) {
        return double{filter.values.at<float>(first + x * filter.strides[3])} * scale;
      };
      return transform_taps(tap(0), tap(1), tap(2));
    };
    const std::array rows{row(0), row(1), row(2)};
    for (size_t x = 0; x < winograd_in; ++x) {
      const auto weights = transform_taps(rows[0][x], rows[1][x], rows[2][x]);
      for (size_t y = 0; y < winograd_in; ++y)
        column[(y * winograd_in + x) * layout.place_size()] = static_cast<float>(weights[y]);
    }
  }
}

class Winograd {
 public:
  Winograd(const Request& request, const PackedLayout& layout, const float* packed,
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
    blocks_ = std::min(divide_up(divide_up(tiles_, max_block_tiles), workers) * workers,
                       divide_up(tiles_, gemm_tile_rows));
    for (size_t tile = 0; tile < max_block_tiles; ++tile) row_offsets_[tile] = tile * layout.inputs;
  }

  size_t scratch_size() const {
    return machine_.host.worker_count() * worker_floats() * sizeof(float);
  }

  void run(const float* image, const float* residual, float* out, float* scratch) const {
    machine_.host.parallel_for(blocks_, [&](size_t block, size_t worker) {
      const Share share(tiles_, blocks_, block);
      float* transformed = scratch + worker * worker_floats();
      float* products = transformed + places * place_stride(layout_.inputs);
      for (size_t tile = share.begin; tile < share.end; ++tile)
        read_tile(tile, image, transformed + (tile - share.begin) * layout_.inputs);
      const size_t one_run = 0;
      for (size_t place = 0; place < places; ++place)
        machine_.simd->gemm({transformed + place * place_stride(layout_.inputs),
                             row_offsets_.data(),
                             share.end - share.begin,
                             &one_run,
                             1,
                             layout_.inputs,
                             packed_ + place * layout_.place_size(),
                             layout_.outputs,
                             nullptr,
                             products + place * place_stride(layout_.outputs),
                             layout_.outputs,
                             {}});
      for (size_t tile = share.begin; tile < share.end; ++tile)
        write_tile(tile, products + (tile - share.begin) * layout_.outputs, residual, out);
    });
  }

 private:
  struct Corner {
    int64_t image, y, x;
  };

  // The extra cache line keeps the places from sharing a few sets of the cache.
  size_t place_stride(size_t channels) const { return divide_up(tiles_, blocks_) * channels + 16; }
  size_t worker_floats() const {
    return places * (place_stride(layout_.inputs) + place_stride(layout_.outputs));
  }

  Corner corner_of(size_t tile) const {
    return {static_cast<int64_t>(tile / across_ / down_),
            static_cast<int64_t>(tile / across_ % down_ * winograd_out),
            static_cast<int64_t>(tile % across_ * winograd_out)};
  }

  void read_tile(size_t tile, const float* image, float* transformed) const {
    const Corner corner = corner_of(tile);
    std::array<const float*, places> pixels;
    for (size_t place = 0; place < places; ++place) {
      const int64_t y = corner.y + static_cast<int64_t>(place / winograd_in) - y_.pad_before;
      const int64_t x = corner.x + static_cast<int64_t>(place % winograd_in) - x_.pad_before;
      const bool is_inside = y >= 0 && y < y_.input && x >= 0 && x < x_.input;
      pixels[place] = is_inside
                          ? image + ((corner.image * y_.input + y) * x_.input + x) * layout_.inputs
                          : packed_ + layout_.zeros();
    }
    machine_.simd->winograd_input(pixels.data(), layout_.inputs, transformed,
                                  place_stride(layout_.inputs));
  }

  void write_tile(size_t tile, const float* products, const float* residual, float* out) const {
    const Corner corner = corner_of(tile);
    const size_t at =
        ((corner.image * y_.output + corner.y) * x_.output + corner.x) * layout_.outputs;
    const WinogradResults results{.products = products,
                                  .place_stride = place_stride(layout_.outputs),
                                  .channels = layout_.outputs,
                                  .bias = packed_ + layout_.bias(),
                                  .residual = residual ? residual + at : nullptr,
                                  .out = out + at,
                                  .row_stride = x_.output * layout_.outputs,
                                  .rows = std::min<size_t>(winograd_out, y_.output - corner.y),
                                  .columns = std::min<size_t>(winograd_out, x_.output - corner.x),
                                  .clamp = activation_.clamp()};
    machine_.simd->winograd_output(results);
    for (size_t row = 0; row < results.rows; ++row)
      activation_.finish(*machine_.simd, results.out + row * results.row_stride,
                         results.columns * results.channels);
  }

  Machine machine_;
  PackedLayout layout_;
  const float* packed_;
  Activation activation_;
  WindowAxis y_;
  WindowAxis x_;
  size_t across_;
  size_t down_;
  size_t tiles_;
  size_t blocks_ = 1;
  std::array<size_t, max_block_tiles> row_offsets_{};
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
         out[1] * out[2] >= 400;
}

Result<Specializer> pack_winograd(const Request& request, const Filter& filter,
                                  const ChannelMap& map, const std::string& key) {
  const PackedLayout layout{static_cast<size_t>(filter.dims[1]),
                            static_cast<size_t>(filter.dims[0]), request.machine.simd->panel_width};
  const auto fill = [&](float* packed) {
    request.machine.for_ranges(layout.outputs, 200 * layout.inputs, [&](size_t begin, size_t end) {
      for (size_t output = begin; output < end; ++output)
        pack_output(filter, layout, output, map.scale[output], packed);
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
