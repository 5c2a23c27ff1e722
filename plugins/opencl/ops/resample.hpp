// Resamples a tensor one axis at a time, using tables of input offsets and weights.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

/// Tables are built on the host, so their size is limited more tightly than a tensor's.
inline constexpr int64_t max_table_size = int64_t{1} << 24;

/// `taps` entries for each output index along one axis. Their offsets are indices along that axis.
struct AxisTable {
  size_t axis = 0;
  int64_t taps = 1;
  std::vector<Tap> entries{};

  int64_t extent() const { return std::ssize(entries) / taps; }
};

/// Computes the output from the first input. With no tables, this is a copy.
Status sample_axes(const Request& request, std::vector<AxisTable> tables);

/// Resamples one axis of a dense tensor to size `extent`. Offsets in `table` count elements.
Status sample_axis(Launches& launches, DimsView dims, size_t axis, int64_t extent, int64_t taps,
                   const TensorRef& table, const TensorRef& from, const TensorRef& to);

}  // namespace tenon::opencl
