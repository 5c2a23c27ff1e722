#include "base/padder.hpp"

#include <cstring>

namespace tenon::cpu {
namespace {

void fill_pattern(uint64_t pattern, std::byte* out, size_t size) {
  for (size_t i = 0; i + sizeof pattern <= size; i += sizeof pattern)
    std::memcpy(out + i, &pattern, sizeof pattern);
  if (const size_t rest = size % sizeof pattern) std::memcpy(out + size - rest, &pattern, rest);
}

}  // namespace

Padder::Padder(DimsView dims, DimsView pads, size_t element_size)
    : axes_(1), element_size_(element_size) {
  for (size_t i = 0; i < dims.size(); ++i)
    add_axis({static_cast<size_t>(pads[i]), static_cast<size_t>(dims[i]),
              static_cast<size_t>(pads[dims.size() + i])});
  add_axis({.size = element_size});
  for (size_t i = axes_.size(); i-- > 1;) {
    axes_[i - 1].in_stride = axes_[i].in_stride * axes_[i].size;
    axes_[i - 1].out_stride = axes_[i].out_stride * axes_[i].padded();
  }
}

// An axis without padding is merged into the one before it, which makes each copy longer.
void Padder::add_axis(const Axis& next) {
  Axis& last = axes_.back();
  if (next.padded() == next.size) {
    last = {last.before * next.size, last.size * next.size, last.after * next.size};
  } else if (last.size == 1 && last.padded() == 1) {
    last = next;
  } else {
    axes_.push_back(next);
  }
}

// Writes output indices [begin, end) along `axis`, and recurses into the inner axes.
void Padder::write(size_t axis, size_t begin, size_t end, const std::byte* in, uint64_t pattern,
                   std::byte* out) const {
  const Axis& here = axes_[axis];
  const size_t first = std::clamp(here.before, begin, end);
  const size_t last = std::clamp(here.before + here.size, begin, end);
  fill_pattern(pattern, out + begin * here.out_stride, (first - begin) * here.out_stride);
  if (axis + 1 < axes_.size()) {
    for (size_t i = first; i < last; ++i)
      write(axis + 1, 0, axes_[axis + 1].padded(), in + (i - here.before) * here.in_stride, pattern,
            out + i * here.out_stride);
  } else if (first < last) {
    std::copy_n(in + (first - here.before), last - first, out + first);
  }
  fill_pattern(pattern, out + last * here.out_stride, (end - last) * here.out_stride);
}

void Padder::run(const Machine& machine, const std::byte* in, uint64_t fill, std::byte* out) const {
  uint64_t pattern = fill;
  for (size_t size = element_size_; size < sizeof pattern; size *= 2)
    std::memcpy(reinterpret_cast<std::byte*>(&pattern) + size, &pattern, size);
  // With a single axis the indices are bytes, so split it in groups that hold whole elements.
  const size_t group = axes_.size() == 1 ? 256 : 1;
  const size_t count = axes_[0].padded();
  machine.for_ranges(divide_up(count, group), divide_up(group * axes_[0].out_stride, 8),
                     [&](size_t begin, size_t end) {
                       write(0, begin * group, std::min(end * group, count), in, pattern, out);
                     });
}

}  // namespace tenon::cpu
