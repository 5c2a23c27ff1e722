#include "ops/lines/line_tiles.hpp"

#include <algorithm>

namespace tenon::cpu {

std::optional<TileProgram> conversion_from(const Machine& machine, Value value, tenon_element to) {
  const auto encoding = integer_encoding_of(value);
  if (value.element() == to) return std::nullopt;
  TileBuilder builder(*machine.simd);
  Slot x = builder.input(value.element());
  if (encoding && is_floating(to)) x = builder.dequantize(x, *encoding);
  x = builder.cast(x, to);
  return std::move(builder).finish(x);
}

std::optional<TileProgram> conversion_to(const Machine& machine, Value value, tenon_element from) {
  const auto encoding = integer_encoding_of(value);
  if (value.element() == from) return std::nullopt;
  TileBuilder builder(*machine.simd);
  Slot x = builder.input(from);
  x = encoding && is_floating(from) ? builder.quantize(x, *encoding, value.element())
                                    : builder.cast(x, value.element());
  return std::move(builder).finish(x);
}

// Each stage of a tile writes to the buffer that the stage before did not.
struct LineTiles::Buffers {
  std::byte* next() {
    std::swap(first, second);
    return first;
  }

  std::byte* first;
  std::byte* second;
  std::byte* spare;
};

LineTiles::LineTiles(const Machine& machine, LineShape shape, Options options)
    : machine_(machine), shape_(shape), options_(std::move(options)) {
  const size_t depth = std::max<size_t>(divide_up(shape.depth, options_.parts), 1);
  const size_t fitting = std::min(2048 / depth, LineBlock::max_count);
  if (shape.inner == 1) {
    transposes_ = !options_.needs_rows && depth > 1 && depth < options_.shortest_row;
    tile_lines_ = transposes_ ? round_up(fitting, 64) : std::max<size_t>(fitting, 1);
    tile_lines_ = std::clamp<size_t>(options_.parts == 1 ? shape.outer : 1, 1, tile_lines_);
  } else {
    transposes_ = options_.needs_rows || (shape.inner <= 4 && depth >= 32);
    // Converting a strip takes a call for each of its rows, so a wide one is cheaper.
    tile_lines_ = options_.load && depth < 64 ? LineBlock::max_count
                                              : round_up(std::max<size_t>(fitting, 1), 64);
    tile_lines_ = std::clamp<size_t>(shape.inner, 1, tile_lines_);
  }
  tile_count_ = shape.inner == 1
                    ? divide_up(shape.outer * options_.parts, tile_lines_)
                    : shape.outer * options_.parts * divide_up(shape.inner, tile_lines_);
  const size_t elements = depth * tile_lines_;
  if (transposes_ || options_.load || (options_.store && options_.result_size == 0))
    buffer_bytes_ = elements * options_.element_size;
  buffer_bytes_ = round_up(std::max(buffer_bytes_, tile_lines_ * options_.result_size), 64);
  spare_bytes_ = round_up(elements * options_.spare_bytes, 64);
}

Result<LineTiles> LineTiles::create(const Request& request, LineShape shape, Options options) {
  LineTiles tiles(request.machine, shape, std::move(options));
  if (tiles.memory_bytes() > stack_bytes) {
    const size_t copies = std::min<size_t>(tiles.tile_count_, request.machine.host.worker_count());
    TENON_TRY_ASSIGN(tiles.scratch_, request.args.add_scratch(tiles.memory_bytes() * copies));
  }
  return tiles;
}

void LineTiles::run(const RunArgs& args, const void* in, void* out) const {
  if (shape_.depth == 0 && options_.result_size == 0) return;
  const size_t cycles =
      100 + tile_lines_ * (8 + shape_.depth / options_.parts) * options_.cycles_each / 4;
  machine_.for_ranges(tile_count_, cycles, [&](size_t begin, size_t end, size_t worker) {
    alignas(64) std::byte local[stack_bytes];
    const size_t copy = tile_count_ < machine_.host.worker_count() ? begin : worker;
    std::byte* memory =
        scratch_ ? args.scratch<std::byte>(*scratch_) + copy * memory_bytes() : local;
    // An empty input may be null. No kernel reads it, but it is still offset.
    for (size_t tile = begin; tile < end; ++tile)
      run_tile(tile, static_cast<const std::byte*>(in ? in : out), static_cast<std::byte*>(out),
               {memory, memory + buffer_bytes_, memory + 2 * buffer_bytes_});
  });
}

void LineTiles::convert(const TileProgram& program, const LineBlock& block) {
  if (block.are_rows() || (block.stride == block.count && block.out_stride == block.count)) {
    program.run_on(&block.in, block.out, block.depth * block.count);
    return;
  }
  for (size_t row = 0; row < block.depth; ++row) {
    const void* in =
        static_cast<const std::byte*>(block.in) + row * block.stride * program.input_element_size();
    program.run_on(
        &in,
        static_cast<std::byte*>(block.out) + row * block.out_stride * program.output_element_size(),
        block.count);
  }
}

// Turns rows into columns that are `out_stride` apart, or columns into rows.
void LineTiles::transpose(const LineBlock& block) const {
  const auto [in, out, depth, count, stride, out_stride] = block;
  machine_.simd->transpose(
      block.are_rows()
          ? TransposeBlock{in, depth, out, out_stride, depth, count, options_.element_size}
          : TransposeBlock{in, stride, out, depth, count, depth, options_.element_size});
}

// Returns the lines in the type and layout that the kernel takes.
LineBlock LineTiles::load(LineBlock block, Buffers& buffers) const {
  if (options_.load) {
    block.out = buffers.next();
    block.out_stride = block.are_rows() ? 0 : block.count;
    convert(*options_.load, block);
    block.in = block.out;
    block.stride = block.out_stride;
  }
  if (transposes_) {
    block.out = buffers.next();
    block.out_stride = block.are_rows() ? block.count : 0;
    transpose(block);
    block.in = block.out;
    block.stride = block.out_stride;
  }
  return block;
}

// Undoes `load` for a kernel that has written whole lines.
void LineTiles::store(LineBlock results, std::byte* out, Buffers& buffers) const {
  const size_t final_stride = shape_.inner == 1 ? 0 : shape_.inner;
  if (transposes_) {
    results.out = options_.store ? buffers.next() : out;
    results.out_stride = options_.store && final_stride != 0 ? results.count : final_stride;
    transpose(results);
    results.in = results.out;
    results.stride = results.out_stride;
  }
  if (options_.store)
    convert(*options_.store,
            {results.in, out, results.depth, results.count, results.stride, final_stride});
}

void LineTiles::run_tile(size_t tile, const std::byte* in, std::byte* out, Buffers buffers) const {
  const auto [outer, depth, inner] = shape_;
  const size_t strips = divide_up(inner, tile_lines_);
  const size_t part = inner == 1 ? tile * tile_lines_ : tile / strips;
  const size_t column = tile % strips * tile_lines_;
  const WorkRange range(depth, options_.parts, part % options_.parts);
  const size_t first = (part / options_.parts * depth + range.begin) * inner + column;
  const size_t count =
      std::min(tile_lines_, inner == 1 ? outer * options_.parts - part : inner - column);
  const size_t stride = inner == 1 ? 0 : inner;
  in += first * (options_.load ? options_.load->input_element_size() : options_.element_size);
  LineBlock block = load({in, nullptr, range.end - range.begin, count, stride}, buffers);

  const bool writes_lines = options_.result_size == 0;
  const size_t written_size = writes_lines ? options_.element_size : options_.result_size;
  out += (writes_lines ? first : part * inner + column) *
         (options_.store ? options_.store->output_element_size() : written_size);
  const bool is_direct = !options_.store && !(writes_lines && transposes_);
  block.out = is_direct ? out : buffers.next();
  block.out_stride = is_direct ? stride : block.are_rows() ? 0 : count;
  options_.kernel(block, buffers.spare);
  if (is_direct) return;
  if (writes_lines) {
    store({block.out, nullptr, block.depth, count, block.out_stride}, out, buffers);
  } else {
    convert(*options_.store, {block.out, out, 1, count});
  }
}

Result<Executable> run_on_lines(const Request& request, LineShape shape,
                                LineTiles::Options options) {
  TENON_TRY_ASSIGN(LineTiles tiles, LineTiles::create(request, shape, std::move(options)));
  return [tiles = std::move(tiles)](const RunArgs& args) {
    tiles.run(args, args.input<void>(0), args.output<void>());
    return Status();
  };
}

}  // namespace tenon::cpu
