#include "ops/boxes.hpp"
#include "ops/operators.hpp"

namespace tenon::opencl {
namespace {

BoxOperand whole_input(const Request& request) {
  return dense(request.input(0), request.head().input(0).dims());
}

// Copies to the output, viewed as a dense tensor of shape `dims`.
Status fill_output(const Request& request, DimsView dims, const BoxOperand& from) {
  return copy(request.launches, dims, from, dense(request.output(), dims));
}

// Transposes the input, viewed as a tensor of shape `dims`.
Status permute(const Request& request, DimsView dims, DimsView perm) {
  return fill_output(request, permuted(dims, perm),
                     {request.input(0), permuted(dense_strides(dims), perm)});
}

Status transpose(const Request& request) {
  return permute(request, request.head().input(0).dims(), request.head().integers("perm"));
}

Status depth_to_space(const Request& request) {
  const Node node = request.head();
  const DimsView in = node.input(0).dims();
  const int64_t block = node.integer("blocksize");
  const int64_t channels = node.output().dims()[1];
  if (node.text("mode") == "DCR")
    return permute(request, Dims{in[0], block, block, channels, in[2], in[3]},
                   Dims{0, 3, 4, 1, 5, 2});
  return permute(request, Dims{in[0], channels, block, block, in[2], in[3]},
                 Dims{0, 1, 4, 2, 5, 3});
}

Status space_to_depth(const Request& request) {
  const DimsView in = request.head().input(0).dims();
  const int64_t block = request.head().integer("blocksize");
  return permute(request, Dims{in[0], in[1], in[2] / block, block, in[3] / block, block},
                 Dims{0, 3, 5, 1, 2, 4});
}

Status slice(const Request& request) {
  const Node node = request.head();
  BoxOperand from = whole_input(request);
  for (size_t axis = 0; axis < from.strides.size(); ++axis) {
    from.start += node.integers("starts")[axis] * from.strides[axis];
    // Ignore the step on an axis with one output element: it may be large enough to overflow.
    if (node.output().dims()[axis] > 1) from.strides[axis] *= node.integers("steps")[axis];
  }
  return fill_output(request, node.output().dims(), from);
}

Status expand(const Request& request) {
  const Node node = request.head();
  return fill_output(request, node.output().dims(),
                     broadcast(request.input(0), node.input(0).dims(), node.output().rank()));
}

// Tile is an Expand, after inserting an axis for the repeats before each axis.
Status tile(const Request& request) {
  const Node node = request.head();
  Dims from;
  Dims to;
  for (size_t axis = 0; axis < node.output().rank(); ++axis) {
    const int64_t extent = node.input(0).dims()[axis];
    from.insert(from.end(), {1, extent});
    to.insert(to.end(), {node.output().dims()[axis] / extent, extent});
  }
  return fill_output(request, to, broadcast(request.input(0), from, from.size()));
}

Status concatenate(const Request& request) {
  const Node node = request.head();
  const int64_t axis = node.integer("axis");
  BoxOperand joined = dense(request.output(), node.output().dims());
  for (const Value part : node.inputs()) {
    TENON_TRY(copy(request.launches, part.dims(), dense(request.launches.input(part), part.dims()),
                   joined));
    joined.start += part.dims()[axis] * joined.strides[axis];
  }
  return {};
}

Status split(const Request& request) {
  const Node node = request.head();
  BoxOperand joined = whole_input(request);
  for (size_t i = 0; i < node.outputs().size(); ++i) {
    if (const Value part = node.output(i))
      TENON_TRY(copy(request.launches, part.dims(), joined,
                     dense(request.launches.output(part), part.dims())));
    joined.start += node.integers("split")[i] * joined.strides[node.integer("axis")];
  }
  return {};
}

}  // namespace

Operators data_movement() {
  return {{"Transpose", transpose},
          {"DepthToSpace", depth_to_space},
          {"SpaceToDepth", space_to_depth},
          {"Slice", slice},
          {"Expand", expand},
          {"Tile", tile},
          {"Split", split},
          {.name = "Concat",
           .specialize = concatenate,
           .use = all_on_device,
           .takes_empty_inputs = true}};
}

}  // namespace tenon::opencl
