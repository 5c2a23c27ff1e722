#include "ops/boxes.hpp"

#include <array>

namespace tenon::opencl {
namespace {

// The tiled transpose only pays off if both sides have at least this many elements.
constexpr int min_transposed_side = 8;

// If the output is contiguous along axis 0, moves the input's contiguous axis to position 1.
bool arrange_for_transposing(LoopNest& loops) {
  if (loops.steps[0].s[3] != 1 || loops.steps[0].s[0] == 1 ||
      loops.extents[0] < min_transposed_side)
    return false;
  for (size_t axis = 1; axis < max_loops; ++axis) {
    if (loops.steps[axis].s[0] != 1 || loops.extents[axis] < min_transposed_side) continue;
    std::swap(loops.steps[1], loops.steps[axis]);
    std::swap(loops.extents[1], loops.extents[axis]);
    return true;
  }
  return false;
}

}  // namespace

Result<LoopNest> Box::loop_nest(const Tuning& tuning) const {
  const std::array operands{&a, &b, &addend, &output};
  LoopNest loops{};
  std::ranges::fill(loops.extents, 1);
  if (element_count(dims) == 0) return loops;
  for (size_t i = 0; i < operands.size(); ++i) loops.start.s[i] = narrow(operands[i]->start);

  size_t used = 0;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] == 1) continue;
    Offsets steps{};
    bool merges = used > 0;
    for (size_t i = 0; i < operands.size(); ++i) {
      steps.s[i] = operands[i]->strides.empty() ? 0 : narrow(operands[i]->strides[axis]);
      merges =
          merges && steps.s[i] == int64_t{loops.steps[used - 1].s[i]} * loops.extents[used - 1];
    }
    if (!merges) {
      if (used == max_loops)
        return unsupported("its kernel takes at most ", int{max_loops},
                           " axes, after merging contiguous ones");
      loops.steps[used++] = steps;
    }
    loops.extents[used - 1] *= narrow(dims[axis]);
  }
  loops.units =
      narrow(element_count(dims) / loops.extents[0] * divide_up(loops.extents[0], tuning.lanes));
  return loops;
}

Status launch_binary(Launches& launches, const Box& box, int function, Activation activation) {
  TENON_TRY_ASSIGN(const LoopNest loops, box.loop_nest(launches.tuning()));
  return launches.add("binary", BinaryParams{loops, function, activation},
                      items_of(loops, launches.tuning()),
                      {box.a.ref, box.b.ref, box.addend.ref, box.output.ref});
}

Status copy(Launches& launches, DimsView dims, const BoxOperand& from, const BoxOperand& to) {
  const Tuning& tuning = launches.tuning();
  const Box box{.dims = dims.to_vector(), .a = from, .output = to};
  TENON_TRY_ASSIGN(LoopNest loops, box.loop_nest(tuning));
  if (!tuning.uses_local_memory() || !arrange_for_transposing(loops))
    return launch_binary(launches, box, binary_copy);
  const int64_t tiles = element_count(dims) / loops.extents[0] / loops.extents[1] *
                        divide_up(loops.extents[0], tuning.transpose_tile) *
                        divide_up(loops.extents[1], tuning.transpose_tile);
  return launches.add("transpose", loops, tiles * tuning.group_size, {from.ref, to.ref});
}

}  // namespace tenon::opencl
