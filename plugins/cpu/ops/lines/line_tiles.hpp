#pragma once

#include "base/tile_builder.hpp"
#include "fusion/operators.hpp"
#include "ukernels/lines/kernels.hpp"

namespace tenon::cpu {

/// A dense tensor as [outer, depth, inner], whose lines run along `depth`.
struct LineShape {
  static LineShape along(DimsView dims, size_t axis) {
    return {static_cast<size_t>(element_count(dims.first(axis))), static_cast<size_t>(dims[axis]),
            static_cast<size_t>(element_count(dims.subspan(axis + 1)))};
  }

  size_t outer = 1;
  size_t depth = 1;
  size_t inner = 1;
};

/// A program that converts a value to the plain type `to`. It is empty if the value has that type.
std::optional<TileProgram> conversion_from(const Machine& machine, Value value, tenon_element to);
/// The inverse.
std::optional<TileProgram> conversion_to(const Machine& machine, Value value, tenon_element from);

/// Runs a microkernel on the lines of a tensor, in parallel, a tile at a time. A tile is converted
/// to the kernel's type and back while it is in the cache, and is transposed if its rows or its
/// sets of adjacent columns are too short for vectors. The tiles depend only on the shape.
class LineTiles {
 public:
  struct Options {
    /// Its second argument has `spare_bytes` for each element of the block.
    std::function<void(const LineBlock&, void* spare)> kernel;
    size_t element_size = sizeof(float);  ///< Of the kernel's input.
    /// The size of the kernel's result for a line, or 0 if it writes whole lines.
    size_t result_size = 0;
    /// Splits each line into this many parts, to give results of shape [outer, parts, inner].
    size_t parts = 1;
    size_t shortest_row = 32;
    bool needs_rows = false;
    size_t spare_bytes = 0;
    size_t cycles_each = 1;  ///< For four elements.
    std::optional<TileProgram> load{};
    std::optional<TileProgram> store{};
  };

  static Result<LineTiles> create(const Request& request, LineShape shape, Options options);

  void run(const RunArgs& args, const void* in, void* out) const;

 private:
  static constexpr size_t stack_bytes = 49'152;

  LineTiles(const Machine& machine, LineShape shape, Options options);

  struct Buffers;
  void run_tile(size_t tile, const std::byte* in, std::byte* out, Buffers buffers) const;
  LineBlock load(LineBlock block, Buffers& buffers) const;
  void store(LineBlock results, std::byte* out, Buffers& buffers) const;
  static void convert(const TileProgram& program, const LineBlock& block);
  void transpose(const LineBlock& block) const;
  size_t memory_bytes() const { return 2 * buffer_bytes_ + spare_bytes_; }

  Machine machine_;
  LineShape shape_;
  Options options_;
  bool transposes_;
  size_t tile_lines_ = 1;
  size_t tile_count_ = 0;
  size_t buffer_bytes_ = 0;
  size_t spare_bytes_ = 0;
  std::optional<size_t> scratch_;  ///< Used if the stack is too small.
};

/// The executable for a node that runs `tiles` from its first input to its output.
Result<Executable> run_on_lines(const Request& request, LineShape shape,
                                LineTiles::Options options);

}  // namespace tenon::cpu
