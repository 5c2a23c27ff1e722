#include "base/element_copy.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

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
        for (int64_t i = 0; i < indices.count(); ++i, to += size)
          std::memcpy(to, from + (outer * lines.length + picks[i]) * size, size);
    });
    return {};
  };
}

Result<Executable> gather_elements(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const auto indices, ElementIndices::add(args));
  return [=, size = element_size(args.node().output())](const RunArgs& run) {
    const auto* from = run.input<std::byte>(0);
    auto* to = run.output<std::byte>();
    return indices.for_each(run, [=](int64_t index, int64_t position) {
      std::memcpy(to + index * size, from + position * size, size);
    });
  };
}

Result<Executable> gather_nd(const KernelArgs& args) {
  TENON_TRY_ASSIGN(const auto indices, SliceIndices::add(args));
  return [=, size = indices.slice_size * element_size(args.node().output())](const RunArgs& run) {
    const auto* from = run.input<std::byte>(0);
    auto* to = run.output<std::byte>();
    return indices.for_each(run, [=](int64_t tuple, int64_t slice) {
      std::memcpy(to + tuple * size, from + slice * size, size);
    });
  };
}

Result<Executable> reverse_sequence(const KernelArgs& args) {
  const Value data = args.node().input(0);
  const int64_t time_axis = args.node().integer("time_axis");
  const int64_t steps = data.dims()[time_axis];
  const Dims strides = dense_strides(data.dims());
  const int64_t step_pitch = strides[time_axis] * element_size(data);
  const int64_t sequence_pitch = strides[1 - time_axis] * element_size(data);
  const int64_t size = strides[1] * element_size(data);
  TENON_TRY_ASSIGN(const auto given, WholeInput<int64_t>::add(args, 1));
  return [=](const RunArgs& run) -> Status {
    const int64_t* lengths = given.in(run);
    for (int64_t sequence = 0; sequence < given.count(); ++sequence) {
      const int64_t length = lengths[sequence];
      if (length < 0 || length > steps)
        return invalid("a sequence length of ", length, " is outside [0, ", steps, "]");
      const auto* from = run.input<std::byte>(0) + sequence * sequence_pitch;
      auto* to = run.output<std::byte>() + sequence * sequence_pitch;
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t source = step < length ? length - 1 - step : step;
        std::memcpy(to + step * step_pitch, from + source * step_pitch, size);
      }
    }
    return {};
  };
}

}  // namespace

KernelTable gather_kernels() {
  return {{"Gather", gather},
          {"GatherElements", gather_elements},
          {"GatherND", gather_nd},
          {"ReverseSequence", reverse_sequence}};
}

}  // namespace tenon::reference
