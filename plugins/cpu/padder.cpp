#include "padder.hpp"

namespace tenon::cpu {

Padder::Padder(DimsView dims, DimsView pads) : axes_(1) {
  // An axis without padding merges into the one before it, which makes the copies long.
  for (size_t i = 0; i < dims.size(); ++i) {
    const Axis next{static_cast<size_t>(pads[i]), static_cast<size_t>(dims[i]),
                    static_cast<size_t>(pads[dims.size() + i])};
    Axis& last = axes_.back();
    if (next.padded() == next.size) {
      last = {last.before * next.size, last.size * next.size, last.after * next.size};
    } else if (last.size == 1 && last.padded() == 1) {
      last = next;
    } else {
      axes_.push_back(next);
    }
  }
  for (size_t i = axes_.size(); i-- > 1;) {
    axes_[i - 1].in_stride = axes_[i].in_stride * axes_[i].size;
    axes_[i - 1].out_stride = axes_[i].out_stride * axes_[i].padded();
  }
}

// Writes the output's indices from `begin` to `end` along one axis.
void Padder::write(size_t axis, size_t begin, size_t end, const float* in, float fill,
                   float* out) const {
  const Axis& here = axes_[axis];
  const size_t first = std::clamp(here.before, begin, end);
  const size_t last = std::clamp(here.before + here.size, begin, end);
  std::fill(out + begin * here.out_stride, out + first * here.out_stride, fill);
  if (axis + 1 < axes_.size()) {
    for (size_t i = first; i < last; ++i)
      write(axis + 1, 0, axes_[axis + 1].padded(), in + (i - here.before) * here.in_stride, fill,
            out + i * here.out_stride);
  } else if (first < last) {
    std::copy_n(in + (first - here.before), last - first, out + first);
  }
  std::fill(out + last * here.out_stride, out + end * here.out_stride, fill);
}

void Padder::run(const Machine& machine, const float* in, float fill, float* out) const {
  // In runs of whole vectors, since one index of the first axis may be a single number.
  const size_t group = axes_[0].out_stride == 1 ? 64 : 1;
  const size_t count = axes_[0].padded();
  machine.for_ranges(divide_up(count, group), divide_up(group * axes_[0].out_stride, 2),
                     [&](size_t begin, size_t end) {
                       write(0, begin * group, std::min(end * group, count), in, fill, out);
                     });
}

}  // namespace tenon::cpu
