#include "ops/resample.hpp"

#include "ops/boxes.hpp"

namespace tenon::opencl {

Status sample_axis(Launches& launches, DimsView dims, size_t axis, int64_t extent, int64_t taps,
                   const TensorRef& table, const TensorRef& from, const TensorRef& to) {
  const int64_t inner = element_count(dims.subspan(axis + 1));
  const Dims results{element_count(dims.first(axis)), extent, inner};
  Box box;
  box.dims = results;
  box.a = {from, {dims[axis] * inner, 0, 1}};
  box.b = {table, {0, taps, 0}};
  box.output = dense(to, results);
  TENON_TRY_ASSIGN(const LoopNest loops, box.loop_nest(launches.tuning()));
  return launches.add("resample", ResampleParams{loops, narrow(taps)},
                      items_of(loops, launches.tuning()), {from, table, to});
}

Status sample_axes(const Request& request, std::vector<AxisTable> tables) {
  Launches& launches = request.launches;
  Dims dims = request.head().input(0).dims().to_vector();
  TensorRef from = request.input(0);
  if (tables.empty()) return copy(launches, dims, dense(from, dims), dense(request.output(), dims));

  // Shrinking axes go first, so that no intermediate is larger than both the input and the output.
  // Inner axes grow before outer ones, so that the largest step works on long contiguous rows.
  std::ranges::sort(tables, {}, [&](const AxisTable& table) {
    return std::pair(table.extent() >= dims[table.axis], dims.size() - table.axis);
  });
  for (AxisTable& table : tables) {
    const int inner = narrow(dense_strides(dims)[table.axis]);
    for (Tap& tap : table.entries) tap.offset *= inner;
    TENON_TRY_ASSIGN(const TensorRef entries, launches.table(table.entries));
    TensorRef to = request.output();
    if (&table != &tables.back()) {
      TENON_TRY_ASSIGN(to,
                       launches.scratch(element_count(dims) / dims[table.axis] * table.extent()));
    }
    TENON_TRY(
        sample_axis(launches, dims, table.axis, table.extent(), table.taps, entries, from, to));
    dims[table.axis] = table.extent();
    from = to;
  }
  return {};
}

}  // namespace tenon::opencl
