#include "base/operands.hpp"

namespace tenon::reference {

Result<Indices> Indices::add(const KernelArgs& args, DimsView extents) {
  TENON_TRY_ASSIGN(const auto given, WholeInput<int64_t>::add(args, 1));
  return Indices{given, extents.to_vector()};
}

Result<const int64_t*> Indices::resolve(const RunArgs& run) const {
  int64_t* indices = given.in(run);
  for (int64_t i = 0; i < count(); ++i) {
    const int64_t extent = extents[i % std::ssize(extents)];
    if (indices[i] < -extent || indices[i] >= extent)
      return invalid("index ", indices[i], " is outside an axis of ", extent, " elements");
    if (indices[i] < 0) indices[i] += extent;
  }
  return indices;
}

Result<ElementIndices> ElementIndices::add(const KernelArgs& args) {
  const DimsView data = args.node().input(0).dims();
  const DimsView dims = args.node().input(1).dims();
  const int64_t axis = args.node().integer("axis");
  TENON_TRY_ASSIGN(Indices indices, Indices::add(args, data.subspan(axis, 1)));
  Dims strides = dense_strides(data);
  const int64_t axis_stride = std::exchange(strides[axis], 0);
  return ElementIndices{std::move(indices), LoopNest(dims, {dense_strides(dims), strides}),
                        axis_stride};
}

Result<SliceIndices> SliceIndices::add(const KernelArgs& args) {
  const DimsView data = args.node().input(0).dims();
  const DimsView dims = args.node().input(1).dims();
  const size_t batch_rank = args.node().integer("batch_dims");
  const size_t depth = dims.back();
  const DimsView tuples = dims.first(dims.size() - 1);
  TENON_TRY_ASSIGN(Indices indices, Indices::add(args, data.subspan(batch_rank, depth)));
  return SliceIndices{std::move(indices), element_count(tuples),
                      element_count(tuples.subspan(batch_rank)),
                      element_count(data.subspan(batch_rank + depth))};
}

}  // namespace tenon::reference
