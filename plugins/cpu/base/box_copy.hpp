#pragma once

#include "base/byte_table.hpp"
#include "base/loop_nest.hpp"

namespace tenon::cpu {

/// Copies a box of elements of 1, 2, 4 or 8 bytes between strided tensors.
class BoxCopy {
 public:
  /// Where one side finds its elements.
  struct Side {
    int64_t start = 0;
    Dims strides;
  };

  /// Bytes go through the table, if there is one.
  BoxCopy(DimsView dims, const Side& from, const Side& to, size_t element_size,
          const std::optional<ByteTable>& table = {});
  /// Of a dense tensor.
  static BoxCopy transposing(DimsView dims, DimsView perm, size_t element_size);

  void run(const Machine& machine, const void* from, void* to) const;

 private:
  template <class T, class Map>
  void run_as(const Machine& machine, const void* from, void* to, const Map& map) const;

  LoopNest<2> nest_;
  int64_t from_start_;
  int64_t to_start_;
  size_t element_size_;
  std::optional<ByteTable> table_;
};

}  // namespace tenon::cpu
