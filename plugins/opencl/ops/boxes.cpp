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
  LoopNest loops{};
  std::ranges::fill(loops.extents, 1);
  if (element_count(dims) == 0) return loops;
  loops.start = {{narrow(a.start), narrow(b.start), narrow(addend.start), narrow(output.start)}};

  const auto axes =
      merge_axes<4>(dims, std::array{a.strides, b.strides, addend.strides, output.strides});
  if (axes.size() > max_loops)
    return unsupported("its kernel takes at most ", int{max_loops},
                       " axes, after merging contiguous ones");
  for (size_t depth = 0; depth < axes.size(); ++depth) {
    const auto& [extent, strides] = axes[axes.size() - 1 - depth];
    loops.extents[depth] = narrow(extent);
    std::ranges::transform(strides, loops.steps[depth].s, narrow);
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
