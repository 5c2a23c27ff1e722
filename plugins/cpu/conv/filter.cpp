#include "conv/filter.hpp"

#include <algorithm>

#include "fusion/pattern.hpp"

namespace tenon::cpu {

Filter::Filter(Node conv, Value weights)
    : StridedView(dense_view(weights.dims(), conv.integers("weight_perm"))),
      values(weights),
      is_transposed(conv.is("ConvTransposeChannelsLast")),
      groups(conv.integer("group")) {}

Filter::Filter(Node conv)
    : Filter(conv, constant_weights(conv) ? constant_weights(conv) : conv.input(1)) {}

const char* Filter::unsupported_reason(Node conv) {
  if (!constant_weights(conv) || (conv.input(2) && !conv.input(2).is_constant()))
    return "its kernel needs constant weights and bias";
  return conv.input(1).type().count() == 0 ? "its weights are empty" : nullptr;
}

const char* Filter::by_tap_unsupported_reason(Node conv) {
  if (conv.output().rank() > 4 || conv.integer("group") != 1)
    return "its kernel needs group = 1 and one or two spatial axes";
  return unsupported_reason(conv);
}

MatrixStack Filter::by_group() const {
  const auto channels_last = [](Dims axes) {
    std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
    axes.erase(axes.begin());
    return axes;
  };
  const auto count = static_cast<int64_t>(groups);
  return {offsets_of(Dims{count}, Dims{dims[0] / count * strides[0]}),
          offsets_of(channels_last(dims), channels_last(strides)), static_cast<size_t>(strides[0]),
          dims[0] / groups, true};
}

MatrixStack Filter::by_channel() const {
  MatrixStack stack = by_group();
  stack.starts.resize(1);
  stack.columns = groups;
  return stack;
}

MatrixStack Filter::by_tap() const {
  return {offsets_of(DimsView(dims).subspan(2), DimsView(strides).subspan(2)),
          offsets_of(DimsView(dims).first(1), strides), static_cast<size_t>(strides[1]),
          static_cast<size_t>(dims[1])};
}

MatrixStack Filter::by_joined_taps(size_t axes) const {
  MatrixStack stack = by_tap();
  const size_t first = dims.size() - axes;
  stack.starts = offsets_of(DimsView(dims).subspan(2, first - 2), DimsView(strides).subspan(2));
  const auto then_channels = [&](const Dims& all) {
    Dims joined = DimsView(all).subspan(first).to_vector();
    joined.push_back(all[1]);
    return joined;
  };
  stack.column_offsets = offsets_of(then_channels(dims), then_channels(strides));
  stack.columns = stack.column_offsets.size();
  return stack;
}

MatrixStack Filter::matrices() const {
  if (is_depthwise()) return by_channel();
  if (!is_transposed) return by_group();
  // Each group of a ConvTranspose is a Conv filter with the input and output axes swapped.
  Filter group = *this;
  group.groups = 1;
  group.dims[0] /= static_cast<int64_t>(groups);
  const Dims step{group.dims[0] * strides[0]};
  group.swap_axes(0, 1);
  MatrixStack stack = group.by_group();
  stack.starts = offsets_of(Dims{static_cast<int64_t>(groups)}, step);
  return stack;
}

}  // namespace tenon::cpu
