#pragma once

#include "base/byte_table.hpp"
#include "base/loop_nest.hpp"

namespace tenon::cpu {

/// A strided N-dimensional copy of elements of 1, 2, 4 or 8 bytes.
class BoxCopy {
 public:
  /// The offset and strides of the source or the destination, in elements.
  struct Side {
    int64_t start = 0;
    Dims strides;
  };

  /// If `table` is given, the elements are bytes and each is mapped through it.
  BoxCopy(DimsView dims, const Side& from, const Side& to, size_t element_size,
          const std::optional<ByteTable>& table = {});
  /// The copy that transposes a dense tensor of shape `dims`.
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
