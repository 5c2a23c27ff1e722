#pragma once

#include "base/byte_table.hpp"
#include "base/loop_nest.hpp"

namespace tenon::cpu {

/// A strided N-dimensional copy of elements of 1, 2, 4 or 8 bytes.
class BoxCopy {
 public:
  /// The views have the same shape. With a `table`, the elements are bytes and are mapped through
  /// it.
  BoxCopy(const StridedView& from, const StridedView& to, size_t element_size,
          const std::optional<ByteTable>& table = {});
  /// Copies to a dense tensor.
  BoxCopy(const StridedView& from, size_t element_size)
      : BoxCopy(from, dense_view(from.dims), element_size) {}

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
