// MatMulNBits and DequantizeRows: the operators on weights that are quantised in blocks.
#include "fusion/epilogue.hpp"
#include "gemm/block_panels.hpp"

namespace tenon::cpu {
namespace {

// Rounds the activations to int8, and then multiplies each panel by a band of rows at a time.
class BlockGemm {
 public:
  BlockGemm(const Request& request, const BlockPanels& panels)
      : machine_(request.machine),
        kernels_(&machine_.simd->transformer->choose_block_kernels(machine_.may_use_dot_products)),
        panels_(panels),
        rows_(request.head().output().type().count() / panels.columns) {
    constexpr size_t most_band_rows = 128;
    const size_t fitting =
        machine_.caches.second / 2 / (panels.row_blocks * sizeof(ActivationBlock));
    band_rows_ = round_up(std::clamp<size_t>(fitting, 1, most_band_rows), kernels_->tile_rows);
  }

  size_t scratch_bytes() const {
    return round_up(rows_, kernels_->tile_rows) * panels_.row_blocks * sizeof(ActivationBlock);
  }

  void run(const float* a, const float* residual, float* out, ActivationBlock* rounded) const {
    const size_t blocks = panels_.row_blocks;
    machine_.for_ranges(rows_ * blocks, 12, [&](size_t begin, size_t end) {
      kernels_->round({a, begin, end, blocks, kernels_->tile_rows, panels_.layout, rounded});
    });
    const size_t width = machine_.simd->panel_width;
    const size_t across = divide_up(panels_.columns, width);
    const size_t cycles = panels_.panel_bytes / 4 + std::min(rows_, band_rows_) * blocks * 10;
    machine_.for_each(divide_up(rows_, band_rows_) * across, cycles, [&](size_t index) {
      const size_t row = index / across * band_rows_;
      const size_t panel = index % across;
      const size_t offset = row * panels_.columns + panel * width;
      kernels_->multiply({.a = rounded + row * blocks,
                          .rows = std::min(band_rows_, rows_ - row),
                          .row_blocks = blocks,
                          .layout = panels_.layout,
                          .panel = panels_.memory + panel * panels_.panel_bytes,
                          .panel_bytes = panels_.panel_bytes,
                          .columns = std::min(width, panels_.columns - panel * width),
                          .out = out + offset,
                          .residual = residual ? residual + offset : nullptr,
                          .out_stride = panels_.columns});
    });
  }

 private:
  Machine machine_;
  const BlockKernels* kernels_;
  BlockPanels panels_;
  size_t rows_;
  size_t band_rows_;
};

const char* block_matmul_unsupported_reason(Node node) {
  if (const Value bias = node.input(2); bias && !(bias.is_constant() && is_plain_float(bias)))
    return "its bias is not a float32 constant";
  return BlockWeights::unsupported_reason(node);
}

Result<Specializer> pack_block_matmul(const Request& request) {
  TENON_TRY_ASSIGN(const BlockPanels panels, BlockPanels::pack(request));
  return [panels](const Request& shaped) -> Result<Executable> {
    TENON_TRY_ASSIGN(const Epilogue epilogue, Epilogue::create(shaped));
    const BlockGemm gemm(shaped, panels);
    TENON_TRY_ASSIGN(const size_t scratch, shaped.args.add_scratch(gemm.scratch_bytes()));
    return [=, a = shaped.index_of(shaped.pattern.input())](const RunArgs& args) {
      return epilogue.run(args, [&](const float* residual, float* out) {
        gemm.run(args.input<float>(a), residual, out, args.scratch<ActivationBlock>(scratch));
      });
    };
  };
}

const GgufFormat* row_format(Node node) {
  return GgufFormat::find(node.text("format"), node.integer("K"), node.input(0).dims().back());
}

Result<Executable> dequantize_rows(const Request& request) {
  const GgufFormat* format = row_format(request.head());
  const size_t length = format->record_blocks() * block_length;
  return [=, machine = request.machine,
          records = request.head().output().type().count() / length](const RunArgs& args) {
    machine.for_each(records, 3 * length, [&](size_t record) {
      format->dequantize(args.input<std::byte>(0), record, args.output<float>() + record * length);
    });
    return Status();
  };
}

constexpr Operators block_matmuls_table() {
  return {{.name = "MatMulNBits",
           .unsupported_reason = block_matmul_unsupported_reason,
           .fusions = [](Node) { return Fusions{.residual = true}; },
           .pack = pack_block_matmul,
           .flushes_subnormals = true,
           .takes = {"float32, with quantised weights",
                     [](Node node) {
                       return is_plain_float(node.input(0)) && is_plain_float(node.output());
                     }}},
          {.name = "DequantizeRows",
           .unsupported_reason =
               [](Node node) { return row_format(node) ? nullptr : "no kernel for this format"; },
           .specialize = dequantize_rows,
           .takes = {"uint8", [](Node node) { return is_plain_float(node.output()); }}}};
}

}  // namespace

Operators block_matmuls() { return kept<block_matmuls_table>(); }

}  // namespace tenon::cpu
