#include <tenon/cpp/data_movement.hpp>

#include "ops/boxes.hpp"
#include "ops/resample.hpp"

namespace tenon::opencl {
namespace {

// Fills the border one axis at a time, and then copies the input into the interior.
Status pad_with_constant(const Request& request) {
  const Node node = request.head();
  BoxOperand filler{request.input(2)};
  if (!node.input(2)) {
    TENON_TRY_ASSIGN(filler.ref, request.launches.table(std::vector{0.F}));
  }
  Dims dims = node.output().dims().to_vector();
  BoxOperand from = dense(request.input(0), node.input(0).dims());
  BoxOperand to = dense(request.output(), dims);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const PaddedAxis padded(node, axis);
    dims[axis] = padded.before;
    TENON_TRY(copy(request.launches, dims, filler, to));
    to.start += padded.before * to.strides[axis];
    dims[axis] = padded.after;
    TENON_TRY(copy(request.launches, dims, filler,
                   {to.ref, to.strides, to.start + padded.kept * to.strides[axis]}));
    dims[axis] = padded.kept;
    from.start += padded.cropped * from.strides[axis];
  }
  return copy(request.launches, dims, from, to);
}

Status pad(const Request& request) {
  const Node node = request.head();
  for (size_t axis = 0; axis < node.output().rank(); ++axis)
    if (PaddedAxis(node, axis).kept <= 0) return unsupported("it crops all of axis ", axis);
  if (node.text("mode") == "constant") return pad_with_constant(request);

  std::vector<AxisTable> tables;
  for (size_t axis = 0; axis < node.output().rank(); ++axis) {
    const PaddedAxis padded(node, axis);
    const int64_t extent = node.output().dims()[axis];
    if (padded.kept == extent && extent == node.input(0).dims()[axis]) continue;
    if (extent > max_table_size)
      return unsupported("output axis ", axis, " is longer than ", max_table_size);
    AxisTable& table = tables.emplace_back(AxisTable{axis});
    for (int64_t i = 0; i < extent; ++i)
      table.entries.push_back({narrow(*padded.source_of(i, node.text("mode"))), 1});
  }
  return sample_axes(request, std::move(tables));
}

InputUse pad_use(Node /*node*/, size_t input) {
  return input == 0 || input == 2 ? InputUse::device : InputUse::parameter;
}

// A kernel cannot report an out-of-range index, so the host validates the indices.
Status read_indices(const GatherShape& shape, const void* indices, std::vector<Tap>& taps) {
  TENON_TRY(shape.check(indices));
  for (size_t i = 0; i < shape.count; ++i)
    taps[i] = {static_cast<int>(shape.picked(indices, 0, i) * shape.inner), 1};
  return {};
}

Status gather(const Request& request) {
  const Node node = request.head();
  const Value given = node.input(1);
  const DimsView dims = node.input(0).dims();
  const int64_t axis = node.integer("axis");
  const int64_t count = given.type().count();
  if (count > max_table_size) return unsupported("it has over ", max_table_size, " indices");
  const GatherShape shape(dims, axis, given);
  std::vector<Tap> taps(count);
  if (given.is_constant()) TENON_TRY(read_indices(shape, given.bytes().data(), taps));
  TENON_TRY_ASSIGN(const TensorRef table, request.launches.table(taps));
  if (!given.is_constant()) {
    request.launches.prepare_with([shape, taps, table, at = request.input(1).index](
                                      const RunArgs& args, Queue& queue) mutable -> Status {
      TENON_TRY(read_indices(shape, args.input<void>(at), taps));
      return queue.write(bytes_of(taps), table.held, 0);
    });
  }
  return sample_axis(request.launches, dims, axis, count, 1, table, request.input(0),
                     request.output());
}

InputUse gather_use(Node node, size_t input) {
  if (input == 0) return InputUse::device;
  return node.input(input).is_constant() ? InputUse::parameter : InputUse::host;
}

}  // namespace

Operators pad_and_gather() { return {{"Pad", pad, pad_use}, {"Gather", gather, gather_use}}; }

}  // namespace tenon::opencl
