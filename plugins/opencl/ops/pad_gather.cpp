#include "ops/boxes.hpp"
#include "ops/resample.hpp"

namespace tenon::opencl {
namespace {

// One axis of a Pad. Negative pads crop it first, and the border is filled from what remains.
struct PaddedAxis {
  PaddedAxis(Node pad, size_t axis) {
    const DimsView pads = pad.integers("pads");
    const int64_t at_end = pads[pad.output().rank() + axis];
    cropped = std::max<int64_t>(-pads[axis], 0);
    before = std::max<int64_t>(pads[axis], 0);
    kept = pad.input(0).dims()[axis] - cropped + std::min<int64_t>(at_end, 0);
    after = pad.output().dims()[axis] - before - kept;
  }

  int64_t source_of(int64_t output_index, std::string_view mode) const {
    const int64_t index = output_index - before;
    if (mode == "edge" || kept == 1) return cropped + std::clamp<int64_t>(index, 0, kept - 1);
    const int64_t period = mode == "wrap" ? kept : 2 * (kept - 1);
    const int64_t phase = (index % period + period) % period;
    return cropped + (phase < kept ? phase : period - phase);
  }

  int64_t cropped;
  int64_t before;
  int64_t kept;
  int64_t after;
};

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
      table.entries.push_back({narrow(padded.source_of(i, node.text("mode"))), 1});
  }
  return sample_axes(request, std::move(tables));
}

InputUse pad_use(Node /*node*/, size_t input) {
  return input == 0 || input == 2 ? InputUse::device : InputUse::parameter;
}

// A kernel cannot report an out-of-range index, so the host validates the indices.
struct Indices {
  Status read(const std::byte* indices) {
    for (size_t i = 0; i < taps.size(); ++i) {
      const int64_t index = are_wide ? item<int64_t>(indices, i) : item<int32_t>(indices, i);
      if (index < -extent || index >= extent)
        return invalid("index ", index, " is outside an axis of ", extent, " elements");
      taps[i] = {narrow((index < 0 ? index + extent : index) * inner), 1};
    }
    return {};
  }

  template <class T>
  static T item(const std::byte* items, size_t i) {
    T found;
    std::memcpy(&found, items + i * sizeof found, sizeof found);
    return found;
  }

  bool are_wide;
  int64_t extent;
  int64_t inner;
  std::vector<Tap> taps;
};

Status gather(const Request& request) {
  const Node node = request.head();
  const Value given = node.input(1);
  const DimsView dims = node.input(0).dims();
  const auto axis = static_cast<size_t>(node.integer("axis"));
  const int64_t count = given.type().count();
  if (count > max_table_size) return unsupported("it has over ", max_table_size, " indices");
  Indices indices{given.element() == TENON_INT64, dims[axis], dense_strides(dims)[axis],
                  std::vector<Tap>(count)};
  if (given.is_constant()) TENON_TRY(indices.read(given.bytes().data()));
  TENON_TRY_ASSIGN(const TensorRef table, request.launches.table(indices.taps));
  if (!given.is_constant()) {
    request.launches.prepare_with([indices, table, at = request.input(1).index](
                                      const RunArgs& args, Queue& queue) mutable -> Status {
      TENON_TRY(indices.read(args.input<std::byte>(at)));
      return queue.write(bytes_of(indices.taps), table.held, 0);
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
