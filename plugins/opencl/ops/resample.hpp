// Changing one axis after another, by tables that say where each result comes from.
#pragma once

#include "ops/operators.hpp"

namespace tenon::opencl {

/// Tables are made on the host, so an axis that has one cannot be as long as a tensor.
inline constexpr int64_t max_table_size = int64_t{1} << 24;

/// For each index along an axis of the output, `taps` entries whose offsets count along that axis.
struct AxisTable {
  size_t axis = 0;
  int64_t taps = 1;
  std::vector<Tap> entries{};

  int64_t extent() const { return std::ssize(entries) / taps; }
};

/// Makes the output from the first input. With no tables that is a copy.
Status sample_axes(const Request& request, std::vector<AxisTable> tables);

/// Gives one axis of a dense tensor of `dims` a new extent. Offsets in `table` count elements.
Status sample_axis(Launches& launches, DimsView dims, size_t axis, int64_t extent, int64_t taps,
                   const TensorRef& table, const TensorRef& from, const TensorRef& to);

}  // namespace tenon::opencl
