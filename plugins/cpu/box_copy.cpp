#include "box_copy.hpp"

#include <functional>

namespace tenon::cpu {

BoxCopy::BoxCopy(DimsView dims, const Side& from, const Side& to, size_t element_size,
                 const std::optional<ByteTable>& table)
    : nest_(dims, {from.strides, to.strides}),
      from_start_(from.start),
      to_start_(to.start),
      element_size_(element_size),
      table_(table) {}

BoxCopy BoxCopy::transposing(DimsView dims, DimsView perm, size_t element_size) {
  const Dims result = permuted(dims, perm);
  return {
      result, {0, permuted(dense_strides(dims), perm)}, {0, dense_strides(result)}, element_size};
}

template <class T, class Map>
void BoxCopy::run_as(const Machine& machine, const void* from, void* to, const Map& map) const {
  nest_.run(machine, [&](const auto& at, int64_t rows, int64_t columns) {
    const T* in = static_cast<const T*>(from) + from_start_ + at[0];
    T* out = static_cast<T*>(to) + to_start_ + at[1];
    const auto [in_row, out_row] = nest_.rows().strides;
    const auto [in_column, out_column] = nest_.columns().strides;
    if (!table_ && in_column == 1 && out_column == 1 && columns >= 8) {
      for (int64_t r = 0; r < rows; ++r) std::copy_n(in + r * in_row, columns, out + r * out_row);
    } else if (in_column == 0 && out_column == 1 && columns >= 8) {
      for (int64_t r = 0; r < rows; ++r)
        std::fill_n(out + r * out_row, columns, map(in[r * in_row]));
    } else if (columns < 8) {
      for (int64_t c = 0; c < columns; ++c)
        for (int64_t r = 0; r < rows; ++r)
          out[r * out_row + c * out_column] = map(in[r * in_row + c * in_column]);
    } else {
      for (int64_t r = 0; r < rows; ++r)
        for (int64_t c = 0; c < columns; ++c)
          out[r * out_row + c * out_column] = map(in[r * in_row + c * in_column]);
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
