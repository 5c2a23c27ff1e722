#include "base/box_copy.hpp"

#include <functional>

#include "base/filler.hpp"
#include "ukernels/elementwise/kernels.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

// A tile's size, and its row and column strides in the input and the output.
struct CopyTile {
  int64_t rows, columns, in_row, out_row, in_column, out_column;
};

template <class T, class Map>
void copy_singly(const CopyTile& tile, const T* in, T* out, const Map& map) {
  const auto [rows, columns, in_row, out_row, in_column, out_column] = tile;
  if (in_column == 0 && out_column == 1 && columns >= 8) {
    for (int64_t r = 0; r < rows; ++r) std::fill_n(out + r * out_row, columns, map(in[r * in_row]));
  } else if (columns < 8) {
    for (int64_t c = 0; c < columns; ++c)
      for (int64_t r = 0; r < rows; ++r)
        out[r * out_row + c * out_column] = map(in[r * in_row + c * in_column]);
  } else {
    for (int64_t r = 0; r < rows; ++r)
      for (int64_t c = 0; c < columns; ++c)
        out[r * out_row + c * out_column] = map(in[r * in_row + c * in_column]);
  }
}

// If the input is contiguous along another axis than the output, makes that axis the rows of a
// tile.
LoopNest<2> loops_for(const StridedView& from, const StridedView& to, size_t element_size) {
  std::vector<LoopAxis<2>> axes = merge_axes<2>(to.dims, std::array{from.strides, to.strides});
  const auto dense =
      std::ranges::find_if(axes, [](const LoopAxis<2>& axis) { return axis.strides[0] == 1; });
  if (axes.end() - dense > 2 && dense->extent >= 4 && axes.back().extent >= 4 &&
      axes.back().strides[0] > 1)
    std::rotate(dense, dense + 1, axes.end() - 1);
  // A tile of only a few short rows would be mostly overhead.
  if (const size_t count = axes.size();
      count > 2 && axes.back().strides == std::array<int64_t, 2>{1, 1} &&
      axes.back().extent * element_size <= 256 &&
      axes[count - 2].extent < std::min<int64_t>(axes[count - 3].extent, 8))
    std::swap(axes[count - 2], axes[count - 3]);
  Dims dims;
  std::array<Dims, 2> strides;
  for (const LoopAxis<2>& axis : axes) {
    dims.push_back(axis.extent);
    for (const size_t i : {0, 1}) strides[i].push_back(axis.strides[i]);
  }
  return {dims, strides, 16'384 / element_size};
}

}  // namespace

BoxCopy::BoxCopy(const StridedView& from, const StridedView& to, size_t element_size,
                 const std::optional<ByteTable>& table)
    : nest_(loops_for(from, to, element_size)),
      from_start_(from.start),
      to_start_(to.start),
      element_size_(element_size),
      table_(table) {}

template <class T, class Map>
void BoxCopy::run_as(const Machine& machine, const void* from, void* to, const Map& map) const {
  nest_.run(machine, [&](const auto& at, int64_t rows, int64_t columns) {
    const T* in = static_cast<const T*>(from) + from_start_ + at[0];
    T* out = static_cast<T*>(to) + to_start_ + at[1];
    const auto [in_row, out_row] = nest_.rows().strides;
    const auto [in_column, out_column] = nest_.columns().strides;
    const CopyTile tile{rows, columns, in_row, out_row, in_column, out_column};
    if (!table_ && in_row == 1 && in_column > 1 && out_column == 1 && out_row > 0) {
      machine.simd->transpose({in, static_cast<size_t>(in_column), out,
                               static_cast<size_t>(out_row), static_cast<size_t>(rows),
                               static_cast<size_t>(columns), sizeof(T)});
    } else if (table_ && in_column == 1 && out_column == 1 && columns >= 64) {
      for (int64_t r = 0; r < rows; ++r)
        machine.simd->elementwise->look_up(reinterpret_cast<const uint8_t*>(in + r * in_row),
                                           table_->data(),
                                           reinterpret_cast<uint8_t*>(out + r * out_row), columns);
    } else if (!table_ && in_column == 1 && out_column == 1 && std::min(in_row, out_row) >= 0) {
      machine.simd->indexing->copy_slices({reinterpret_cast<const std::byte*>(in),
                                           reinterpret_cast<std::byte*>(out), columns * sizeof(T),
                                           static_cast<size_t>(rows), in_row * sizeof(T),
                                           out_row * sizeof(T)});
    } else if (in_column == 0 && out_column == 1 && columns * sizeof(T) >= 1024) {
      for (int64_t r = 0; r < rows; ++r) {
        const T item = map(in[r * in_row]);
        Filler(machine, &item, sizeof item)
            .fill(reinterpret_cast<std::byte*>(out + r * out_row), columns * sizeof item);
      }
    } else {
      copy_singly(tile, in, out, map);
    }
  });
}

void BoxCopy::run(const Machine& machine, const void* from, void* to) const {
  if (table_) {
    run_as<uint8_t>(machine, from, to, *table_);
    return;
  }
  with_word_of(element_size_,
               [&]<class T>(T /*word*/) { run_as<T>(machine, from, to, std::identity()); });
}

}  // namespace tenon::cpu
