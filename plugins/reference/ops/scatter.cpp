#include <cstring>

#include "base/arithmetic.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Merges `count` contiguous updates at offset `from` into the output at offset `to`.
using Merge = std::function<void(const RunArgs& run, int64_t to, int64_t from, int64_t count)>;

Merge overwriting(Value data, size_t updates) {
  return [updates, size = element_size(data)](const RunArgs& run, int64_t to, int64_t from,
                                              int64_t count) {
    std::memcpy(run.output<std::byte>() + to * size, run.input<std::byte>(updates) + from * size,
                count * size);
  };
}

template <class Wide>
Merge reducing(Value data, std::string_view reduction) {
  using Combine = Wide (*)(Wide, Wide);
  const Combine combine = reduction == "add"   ? Combine(add)
                          : reduction == "mul" ? Combine(multiply)
                          : reduction == "max" ? Combine(larger)
                                               : Combine(smaller);
  return [combine, read = reader_of<Wide>(data), write = writer_of<Wide>(data)](
             const RunArgs& run, int64_t to, int64_t from, int64_t count) {
    std::array<Wide, block_size> results;
    std::array<Wide, block_size> updates;
    for (int64_t first = 0; first < count; first += block_size) {
      const Range target = Range{to, count}.part(first, block_size);
      read(run.output<void>(), target, results.data());
      read(run.input<void>(2), {from + first, target.count}, updates.data());
      for (int64_t i = 0; i < target.count; ++i) results[i] = combine(results[i], updates[i]);
      write(run.output<void>(), target, results.data());
    }
  };
}

// Applies the updates, by calling `merge`, after `on_copy` has copied the data to the output.
using Scatter = std::function<Status(const RunArgs&, const Merge&)>;

Executable on_copy(Value data, Merge merge, Scatter scatter) {
  return [merge = std::move(merge), scatter = std::move(scatter),
          size = data.type().byte_size()](const RunArgs& run) {
    std::memcpy(run.output<void>(), run.input<void>(0), size);
    return scatter(run, merge);
  };
}

Result<Executable> with_reduction(Node node, const Scatter& scatter) {
  const Value data = node.input(0);
  const std::string_view reduction = node.text("reduction");
  if (reduction == "none") return on_copy(data, overwriting(data, 2), scatter);
  return with_wide_type(data.element(), [&]<class Wide>(Wide) {
    return on_copy(data, reducing<Wide>(data, reduction), scatter);
  });
}

Result<Executable> scatter_elements(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const auto indices, ElementIndices::add(args));
  return with_reduction(args.node(), [=](const RunArgs& run, const Merge& merge) {
    return indices.for_each(
        run, [&](int64_t update, int64_t position) { merge(run, position, update, 1); });
  });
}

Result<Executable> scatter_nd(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const auto indices, SliceIndices::add(args));
  return with_reduction(args.node(), [=](const RunArgs& run, const Merge& merge) {
    const int64_t size = indices.slice_size;
    return indices.for_each(
        run, [&](int64_t tuple, int64_t slice) { merge(run, slice * size, tuple * size, size); });
  });
}

Result<Executable> tensor_scatter(const KernelArgs& args) {
  const Node node = args.node();
  const Value data = node.input(0);
  const Lines cache(data.dims(), node.integer("axis"));
  const int64_t steps = node.input(1).dims()[node.integer("axis")];
  const int64_t blocks_per_sample = cache.outer / data.dims()[0];
  const bool wraps = node.text("mode") == "circular";
  TENON_TRY_ASSIGN(const auto write_indices, WholeInput<int64_t>::add(args, 2));
  return on_copy(data, overwriting(data, 1), [=](const RunArgs& run, const Merge& merge) -> Status {
    const int64_t* starts = write_indices.in(run);
    for (int64_t block = 0; block < cache.outer; ++block) {
      const int64_t start = starts ? starts[block / blocks_per_sample] : 0;
      if (!wraps && (start < 0 || start > cache.length - steps))
        return invalid("an update of ", steps, " at index ", start, " is outside an axis of ",
                       cache.length, " elements");
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t position = (start % cache.length + cache.length + step) % cache.length;
        merge(run, (block * cache.length + position) * cache.inner,
              (block * steps + step) * cache.inner, cache.inner);
      }
    }
    return {};
  });
}

// The indices are flat offsets into the whole output, matching MaxPool's Indices.
Result<Executable> max_unpool(const KernelArgs& args) {
  const Value output = args.node().output();
  TENON_TRY_ASSIGN(const Indices indices, Indices::add(args, Dims{output.type().count()}));
  return [indices, merge = overwriting(output, 0),
          size = output.type().byte_size()](const RunArgs& run) -> Status {
    TENON_TRY_ASSIGN(const int64_t* positions, indices.resolve(run));
    std::memset(run.output<void>(), 0, size);
    for (int64_t i = 0; i < indices.count(); ++i) merge(run, positions[i], i, 1);
    return {};
  };
}

}  // namespace

KernelTable scatter_kernels() {
  return {
      {"MaxUnpool", max_unpool},
      {"ScatterElements", scatter_elements},
      {"ScatterND", scatter_nd},
      {"TensorScatter", tensor_scatter},
  };
}

}  // namespace tenon::reference
