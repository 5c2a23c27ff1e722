// Operators that pick elements by index.
#include "elements.hpp"
#include "kernels.hpp"
#include "moving.hpp"

namespace tenon::reference {
namespace {

// A node's second input, checked and with negative entries counted from the end.
struct Indices {
  /// The entries take turns at indexing axes of these extents.
  static Result<Indices> add(const KernelArgs& args, DimsView extents) {
    const Value given = args.node().input(1);
    TENON_TRY_ASSIGN(const auto scratch, Scratch<int64_t>::add(args, given.type().count()));
    return Indices{reader_of<int64_t>(given), given.type().count(), extents.to_vector(), scratch};
  }

  Result<const int64_t*> resolve(const RunArgs& run) const {
    int64_t* indices = scratch.in(run);
    read(run.input<void>(1), {0, count}, indices);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t extent = extents[i % std::ssize(extents)];
      if (indices[i] < -extent || indices[i] >= extent)
        return invalid("index ", indices[i], " is outside an axis of ", extent, " elements");
      if (indices[i] < 0) indices[i] += extent;
    }
    return indices;
  }

  Reader<int64_t> read;
  int64_t count;
  Dims extents;
  Scratch<int64_t> scratch;
};

Result<Executable> gather(const KernelArgs& args) {
  const Value data = args.node().input(0);
  const Lines lines(data.dims(), args.node().integer("axis"));
  TENON_TRY_ASSIGN(const Indices indices, Indices::add(args, Dims{lines.length}));
  return [=, slice_size = lines.inner * element_size(data)](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    const auto* from = run.input<std::byte>(0);
    auto* to = run.output<std::byte>();
    with_size(slice_size, [&](auto size) {
      for (int64_t outer = 0; outer < lines.outer; ++outer)
        for (int64_t i = 0; i < indices.count; ++i, to += size)
          std::memcpy(to, from + (outer * lines.length + picks[i]) * size, size);
    });
    return {};
  };
}

Result<Executable> gather_elements(const KernelArgs& args) {
  const Value data = args.node().input(0);
  const DimsView dims = args.node().output().dims();
  const int64_t axis = args.node().integer("axis");
  TENON_TRY_ASSIGN(const Indices indices, Indices::add(args, data.dims().subspan(axis, 1)));
  Dims strides = dense_strides(data.dims());
  const int64_t axis_stride = std::exchange(strides[axis], 0);
  const Walk walk(dims, {dense_strides(dims), strides});
  return [=, size = element_size(data)](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* picks, indices.resolve(run));
    const auto* from = run.input<std::byte>(0);
    auto* to = run.output<std::byte>();
    walk.points([&](const Walk::Offsets& at) {
      std::memcpy(to + at[0] * size, from + (at[1] + picks[at[0]] * axis_stride) * size, size);
    });
    return {};
  };
}

Result<Executable> gather_nd(const KernelArgs& args) {
  const Value data = args.node().input(0);
  const DimsView index_dims = args.node().input(1).dims();
  const size_t batch_rank = args.node().integer("batch_dims");
  const size_t depth = index_dims.back();
  TENON_TRY_ASSIGN(const Indices indices,
                   Indices::add(args, data.dims().subspan(batch_rank, depth)));
  const int64_t tuples = element_count(index_dims.first(index_dims.size() - 1));
  const int64_t tuples_per_batch = tuples / element_count(index_dims.first(batch_rank));
  const int64_t size = element_count(data.dims().subspan(batch_rank + depth)) * element_size(data);
  return [=](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* next, indices.resolve(run));
    for (int64_t tuple = 0; tuple < tuples; ++tuple) {
      int64_t slice = tuple / tuples_per_batch;
      for (const int64_t extent : indices.extents) slice = slice * extent + *next++;
      std::memcpy(run.output<std::byte>() + tuple * size, run.input<std::byte>(0) + slice * size,
                  size);
    }
    return {};
  };
}

}  // namespace

KernelTable gathering_kernels() {
  return {{"Gather", gather}, {"GatherElements", gather_elements}, {"GatherND", gather_nd}};
}

}  // namespace tenon::reference
