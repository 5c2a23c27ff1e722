#include "conv/indirect_conv.hpp"

#include "conv/filter.hpp"
#include "conv/regions.hpp"
#include "conv/window.hpp"
#include "fusion/epilogue.hpp"
#include "gemm/dynamic_panels.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t band_pixels = 32 * gemm_tile_rows;

// The size of the panels in one task, chosen to fit a small L2 cache.
constexpr size_t indirect_block_floats = 64 * size_t{1024};

ConvolutionShape convolution_shape_of(const Pattern& pattern) {
  const DimsView out = pattern.head.output().dims();
  return {.images = static_cast<size_t>(out[0]),
          .axes = window_axes(pattern),
          .inputs = static_cast<size_t>(pattern.input().dims().back()),
          .outputs = static_cast<size_t>(out.back()),
          .groups = static_cast<size_t>(pattern.head.integer("group")),
          .is_transposed = pattern.head.is("ConvTransposeChannelsLast")};
}

// Each task multiplies a band (a range of pixels) by a block of panels, over the whole depth.
class IndirectConv {
 public:
  IndirectConv(const Request& request, const ConvolutionShape& shape, const Filter& filter,
               Activation activation)
      : machine_(request.machine),
        activation_(activation),
        kernel_(filter.is_depthwise() ? machine_.simd->indirect->depthwise
                                      : machine_.simd->indirect->gemm),
        width_(machine_.simd->panel_width) {
    const MatrixStack stack = filter.matrices();
    regions_ = shape.regions(width_);
    matrices_ = stack.starts.size();
    inputs_ = shape.inputs / matrices_;
    columns_ = stack.columns;
    panel_size_ = (stack.depth() + 1) * width_;
    across_ = divide_up(columns_, width_);
    size_t pixels = 0;
    for (const Region& region : regions_) {
      pixels += region.pixels;
      cycles_ += region.pixels * (region.windows.depth() + 8) * across_ * matrices_;
    }
    const size_t wanted = divide_up(machine_.task_count(cycles_), matrices_);
    blocks_ = std::clamp<size_t>(divide_up(across_ * panel_size_, indirect_block_floats), 1,
                                 std::max<size_t>(across_, 1));
    bands_ = std::max({divide_up(pixels, band_pixels), size_t{1},
                       std::min(divide_up(wanted, blocks_), pixels / (4 * gemm_tile_rows))});
    if (!filter.is_depthwise())
      blocks_ = std::max(blocks_, std::min(divide_up(wanted, bands_), across_));
  }

  void run(const float* image, const float* panels, const Results& results) const {
    const size_t tasks = bands_ * matrices_ * blocks_;
    machine_.for_each(tasks, divide_up(cycles_, tasks), [&](size_t task) {
      const size_t matrix = task / blocks_ % matrices_;
      const WorkRange share(across_, blocks_, task % blocks_);
      const size_t column = share.begin * width_;
      run_band(task / blocks_ / matrices_,
               {.a = image + matrix * inputs_ + (is_depthwise() ? column : 0),
                .panels = panels + (matrix * across_ + share.begin) * panel_size_,
                .panel_size = panel_size_,
                .columns = std::min(share.end * width_, columns_) - column,
                .results = results.from(matrix * columns_ + column)});
    });
  }

 private:
  bool is_depthwise() const { return kernel_ == machine_.simd->indirect->depthwise; }

  void run_band(size_t band, IndirectBlock block) const {
    size_t row_offsets[band_pixels];
    size_t out_offsets[band_pixels];
    block.row_offsets = row_offsets;
    block.out_offsets = out_offsets;
    for (const Region& region : regions_) {
      block.run_offsets = region.windows.run_offsets.data();
      block.run_weights = region.run_weights.data();
      block.run_count = region.run_weights.size();
      block.run_length = region.windows.run_length;
      const WorkRange share = region.band(band, bands_, gemm_tile_rows);
      if (share.begin == share.end) continue;
      block.rows = share.end - share.begin;
      region.find_pixels(share.begin, block.rows, row_offsets, out_offsets);
      kernel_(block);
      for (size_t row = 0; row < block.rows && activation_.function != Unary::clamp; ++row)
        activation_.finish(*machine_.simd, block.results.out + out_offsets[row], block.columns);
    }
  }

  Machine machine_;
  Activation activation_;
  void (*kernel_)(const IndirectBlock&);
  size_t width_;
  std::vector<Region> regions_;
  size_t matrices_;
  size_t inputs_;  // Per matrix, like `columns_` and `across_` (the panel count).
  size_t columns_;
  size_t across_;
  size_t panel_size_;
  size_t cycles_ = 0;
  size_t bands_;
  size_t blocks_;
};

// `panels(args)` returns the packed weights for a run.
template <class Source>
Result<Executable> specialize_indirect_conv(const Request& request, Source panels) {
  TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(request));
  const ConvolutionShape shape = convolution_shape_of(request.pattern);
  TENON_TRY(shape.check_size());
  const IndirectConv convolution(request, shape, Filter(request.head()), epilogue.activation());
  return [=, x = request.index_of(request.pattern.input())](const RunArgs& args) {
    return epilogue.run(args, [&](const float* residual, float* out) {
      convolution.run(args.input<float>(x), panels(args), epilogue.results(args, residual, out));
    });
  };
}

Result<Executable> specialize_dynamic_conv(const Request& request) {
  const MatrixStack stack = Filter(request.head()).matrices();
  TENON_TRY_ASSIGN(const size_t scratch,
                   add_panel_scratch(request, packed_float_count(request.machine, stack)));
  return specialize_indirect_conv(
      request, [scratch, weights = DynamicPanels(request, stack)](const RunArgs& args) {
        weights.pack_all(args, args.scratch<float>(scratch));
        return args.scratch<float>(scratch);
      });
}

}  // namespace

const char* indirect_conv_unsupported_reason(Node node) {
  const TypeView weights = node.input(1).type();
  if (!weights.is_fixed() || (node.input(2) && !node.input(2).type().is_fixed()))
    return "its kernel needs weights and a bias without dynamic dimensions";
  return weights.count() == 0 ? "its weights are empty" : nullptr;
}

Fusions indirect_conv_fusions(Node node) {
  return {.pad = node.is("ConvChannelsLast"),
          .added_bias = !node.input(1).is_constant(),
          .channel_steps = true,
          .residual = true,
          .clip_gradient = true,
          .activation = true};
}

Result<Specializer> pack_indirect_conv(const Request& request) {
  if (has_dynamic_weights(request.head())) return specialize_dynamic_conv;
  const Filter filter(request.head());
  const MatrixStack stack = filter.matrices();
  const ChannelMap map(request.pattern, stack.channels(), request.head().input(2));
  TENON_TRY_ASSIGN(const Panels packed, Panels::pack(request, filter.values, stack, map));
  return [panels = packed.floats](const Request& shaped) {
    return specialize_indirect_conv(shaped, [panels](const RunArgs& /*args*/) { return panels; });
  };
}

}  // namespace tenon::cpu
