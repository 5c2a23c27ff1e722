#include "base/box_copy.hpp"

#include <functional>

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

}  // namespace

BoxCopy::BoxCopy(const StridedView& from, const StridedView& to, size_t element_size,
                 const std::optional<ByteTable>& table)
    : nest_(to.dims, {from.strides, to.strides}),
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
    if (sizeof(T) == sizeof(float) && in_row == 1 && in_column > 1 && out_column == 1 &&
        out_row > 0) {
      machine.simd->transpose({reinterpret_cast<const float*>(in), static_cast<size_t>(in_column),
                               reinterpret_cast<float*>(out), static_cast<size_t>(out_row),
                               static_cast<size_t>(rows), static_cast<size_t>(columns)});
    } else if (!table_ && in_column == 1 && out_column == 1 && columns >= 8) {
      for (int64_t r = 0; r < rows; ++r) std::copy_n(in + r * in_row, columns, out + r * out_row);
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
