#include "ops/boxes.hpp"

#include <array>

namespace tenon::opencl {
namespace {

// Turning squares over pays once they are mostly full.
constexpr int shortest_transposed_side = 8;

// Makes the axis along which the input is contiguous the second, if the first suits the output.
bool arrange_for_transposing(Walk& walk) {
  if (walk.steps[0].s[3] != 1 || walk.steps[0].s[0] == 1 ||
      walk.extents[0] < shortest_transposed_side)
    return false;
  for (size_t axis = 1; axis < walk_axes; ++axis) {
    if (walk.steps[axis].s[0] != 1 || walk.extents[axis] < shortest_transposed_side) continue;
    std::swap(walk.steps[1], walk.steps[axis]);
    std::swap(walk.extents[1], walk.extents[axis]);
    return true;
  }
  return false;
}

}  // namespace

Result<Walk> Box::walk(const Tuning& tuning) const {
  const std::array sides{&a, &b, &addend, &output};
  Walk walk{};
  std::ranges::fill(walk.extents, 1);
  if (element_count(dims) == 0) return walk;
  for (size_t i = 0; i < sides.size(); ++i) walk.start.s[i] = narrow(sides[i]->start);

  size_t used = 0;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] == 1) continue;
    Offsets steps{};
    bool runs_on = used > 0;
    for (size_t i = 0; i < sides.size(); ++i) {
      steps.s[i] = sides[i]->strides.empty() ? 0 : narrow(sides[i]->strides[axis]);
      runs_on =
          runs_on && steps.s[i] == int64_t{walk.steps[used - 1].s[i]} * walk.extents[used - 1];
    }
    if (!runs_on) {
      if (used == walk_axes)
        return unsupported("its kernel takes at most ", int{walk_axes},
                           " axes that cannot be joined");
      walk.steps[used++] = steps;
    }
    walk.extents[used - 1] *= narrow(dims[axis]);
  }
  walk.units =
      narrow(element_count(dims) / walk.extents[0] * divide_up(walk.extents[0], tuning.lanes));
  return walk;
}

Status combine(Launches& launches, const Box& box, int function, Activation activation) {
  TENON_TRY_ASSIGN(const Walk walk, box.walk(launches.tuning()));
  return launches.add("binary", Combination{walk, function, activation},
                      items_of(walk, launches.tuning()),
                      {box.a.place, box.b.place, box.addend.place, box.output.place});
}

Status copy(Launches& launches, DimsView dims, const Side& from, const Side& to) {
  const Tuning& tuning = launches.tuning();
  const Box box{.dims = dims.to_vector(), .a = from, .output = to};
  TENON_TRY_ASSIGN(Walk walk, box.walk(tuning));
  if (!tuning.uses_local_memory() || !arrange_for_transposing(walk))
    return combine(launches, box, combine_first);
  const int64_t squares = element_count(dims) / walk.extents[0] / walk.extents[1] *
                          divide_up(walk.extents[0], tuning.square) *
                          divide_up(walk.extents[1], tuning.square);
  return launches.add("transpose", walk, squares * tuning.group_size, {from.place, to.place});
}

}  // namespace tenon::opencl
