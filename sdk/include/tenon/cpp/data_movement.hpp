// Which elements the operators that only copy read and write. Nodes must have concrete shapes.
#pragma once

#include <tenon/cpp/graph.hpp>
#include <tenon/cpp/strides.hpp>

namespace tenon {

/// For Transpose, DepthToSpace, SpaceToDepth, Expand, Tile and Slice: the view of the first input
/// whose elements, in row-major order, are the output's. It may have more axes than either.
inline StridedView source_view(Node node) {
  const DimsView in = node.input(0).dims();
  const DimsView out = node.output().dims();
  const int64_t block = node.integer("blocksize");
  if (node.is("Transpose")) return dense_view(in, node.integers("perm"));
  if (node.is("DepthToSpace") && node.text("mode") == "DCR")
    return dense_view(Dims{in[0], block, block, out[1], in[2], in[3]}, Dims{0, 3, 4, 1, 5, 2});
  if (node.is("DepthToSpace"))
    return dense_view(Dims{in[0], out[1], block, block, in[2], in[3]}, Dims{0, 1, 4, 2, 5, 3});
  if (node.is("SpaceToDepth"))
    return dense_view(Dims{in[0], in[1], out[2], block, out[3], block}, Dims{0, 3, 5, 1, 2, 4});
  if (node.is("Expand")) return {out.to_vector(), broadcast_strides(in, out.size())};

  const Dims strides = dense_strides(in);
  StridedView view;
  for (size_t axis = 0; axis < in.size(); ++axis) {
    if (node.is("Tile")) {
      // Each axis becomes two: the repeats, and the original axis.
      view.dims.insert(view.dims.end(), {out[axis] / in[axis], in[axis]});
      view.strides.insert(view.strides.end(), {0, strides[axis]});
    } else {
      view.dims.push_back(out[axis]);
      // Ignore the step on an axis with one output element: it may be large enough to overflow.
      view.strides.push_back(strides[axis] * (out[axis] > 1 ? node.integers("steps")[axis] : 1));
      view.start += strides[axis] * node.integers("starts")[axis];
    }
  }
  return view;
}

/// Where each input of a Concat lies in its output, or each output of a Split in its input.
inline std::vector<StridedView> part_views(Node node) {
  const bool joins = node.is("Concat");
  const int64_t axis = node.integer("axis");
  StridedView next = dense_view((joins ? node.output() : node.input(0)).dims());
  std::vector<StridedView> parts((joins ? node.inputs() : node.outputs()).size());
  for (size_t i = 0; i < parts.size(); ++i) {
    next.dims[axis] = joins ? node.input(i).dims()[axis] : node.integers("split")[i];
    parts[i] = next;
    next.start += next.dims[axis] * next.strides[axis];
  }
  return parts;
}

/// One axis of a Pad. Negative pads crop it first, and the border is filled from what remains.
struct PaddedAxis {
  PaddedAxis(Node pad, size_t axis) {
    const DimsView pads = pad.integers("pads");
    const int64_t at_end = pads[pad.output().rank() + axis];
    cropped = std::max<int64_t>(-pads[axis], 0);
    before = std::max<int64_t>(pads[axis], 0);
    kept = pad.input(0).dims()[axis] - cropped + std::min<int64_t>(at_end, 0);
    after = pad.output().dims()[axis] - before - kept;
  }

  /// The input index that an output index copies, or nullopt for the constant value.
  std::optional<int64_t> source_of(int64_t output_index, std::string_view mode) const {
    const int64_t index = output_index - before;
    if (index >= 0 && index < kept) return cropped + index;
    if (mode == "constant") return std::nullopt;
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

/// Views Gather's data as [outer, length, inner], and its output as [outer, count, inner].
struct GatherShape {
  GatherShape(DimsView data, int64_t axis, Value indices)
      : outer(element_count(data.first(axis))),
        length(data[axis]),
        inner(element_count(data.subspan(axis + 1))),
        count(indices.type().count()),
        has_wide_indices(indices.element() == TENON_INT64) {}

  /// `indices` may be unaligned.
  Status check(const void* indices) const {
    for (size_t i = 0; i < count; ++i)
      if (const int64_t index = given(indices, i); index < -length || index >= length)
        return invalid("index ", index, " is outside an axis of ", length, " elements");
    return {};
  }

  int64_t given(const void* indices, size_t i) const {
    return has_wide_indices ? read<int64_t>(indices, i) : read<int32_t>(indices, i);
  }
  /// The slice of the data that index `i` selects at outer position `box`. Call `check` first.
  size_t picked(const void* indices, size_t box, size_t i) const {
    const int64_t index = given(indices, i);
    return box * length + (index < 0 ? index + length : index);
  }

  size_t outer;
  int64_t length;
  size_t inner;
  size_t count;
  bool has_wide_indices;

 private:
  template <class T>
  static T read(const void* items, size_t i) {
    T item;
    std::memcpy(&item, static_cast<const std::byte*>(items) + i * sizeof item, sizeof item);
    return item;
  }
};

}  // namespace tenon
