#include "base/padder.hpp"

namespace tenon::cpu {
namespace {

// Rows are written piece by piece, in batches that stay in the L1 cache.
constexpr size_t padded_batch_bytes = 16 * size_t{1024};
// A slice of this size is a row of its own, which gives the threads more rows to share.
constexpr size_t longest_padded_slice = 2048;

std::vector<AxisMap> constant_borders(DimsView dims, DimsView pads) {
  std::vector<AxisMap> maps;
  maps.reserve(dims.size());
  for (size_t i = 0; i < dims.size(); ++i)
    maps.push_back({.before = static_cast<size_t>(pads[i]),
                    .kept = static_cast<size_t>(dims[i]),
                    .after = static_cast<size_t>(pads[dims.size() + i])});
  return maps;
}

}  // namespace

int64_t AxisMap::source_of(size_t index) const {
  if (index < before) return -1;
  index -= before;
  if (index < head.size()) return head[index];
  index -= head.size();
  if (index < kept) return static_cast<int64_t>(first + index);
  return index - kept < tail.size() ? tail[index - kept] : -1;
}

Padder::Padder(DimsView dims, DimsView pads, size_t element_size)
    : Padder(dims, constant_borders(dims, pads), element_size) {}

Padder::Padder(DimsView dims, std::vector<AxisMap> maps, size_t element_size)
    : outer_{{{.kept = 1}, 1}}, slice_size_(element_size), element_size_(element_size) {
  for (size_t i = 0; i < dims.size(); ++i) {
    Axis next{std::move(maps[i]), static_cast<size_t>(dims[i])};
    if (Axis& last = outer_.back(); next.is_unchanged() && last.is_unchanged()) {
      last.map.kept = last.extent *= next.extent;
    } else if (!next.is_unchanged() || next.extent != 1) {
      outer_.push_back(std::move(next));
    }
  }
  if (outer_.size() > 1 && outer_.back().is_unchanged() &&
      outer_.back().extent * element_size < longest_padded_slice) {
    slice_size_ *= outer_.back().extent;
    outer_.pop_back();
  }
  columns_ = std::move(outer_.back());
  outer_.pop_back();
  if (outer_.empty()) outer_.push_back({{.kept = 1}, 1});
  for (const Axis& axis : outer_) rows_ *= axis.map.size();
}

// Returns -1 for a row that is filled.
int64_t Padder::source_row(size_t row) const {
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t i = outer_.size(); i-- > 0; stride *= static_cast<int64_t>(outer_[i].extent)) {
    const size_t size = outer_[i].map.size();
    const int64_t index = outer_[i].map.source_of(i == 0 ? row : row % size);
    if (index < 0) return -1;
    source += index * stride;
    if (i > 0) row /= size;
  }
  return source;
}

// How many rows from this one on have consecutive sources.
size_t Padder::consecutive_rows(size_t row) const {
  const AxisMap& map = outer_.back().map;
  const size_t start = map.before + map.head.size();
  const size_t index = row % map.size();
  return index >= start && index < start + map.kept ? start + map.kept - index : 1;
}

void Padder::write_rows(const Machine& machine, const Filler& filler, const std::byte* in,
                        std::byte* out, size_t rows) const {
  const AxisMap& map = columns_.map;
  const size_t in_stride = columns_.extent * slice_size_;
  const size_t out_stride = map.size() * slice_size_;
  const auto copy = machine.simd->indexing->copy_slices;
  const auto gather = [&](const Dims& sources) {
    if (sources.empty()) return;
    copy({in, out, slice_size_, rows, in_stride, out_stride, sources.data(), sources.size()});
    out += sources.size() * slice_size_;
  };
  filler.fill(out, map.before * slice_size_, rows, out_stride);
  out += map.before * slice_size_;
  gather(map.head);
  copy({in + map.first * slice_size_, out, map.kept * slice_size_, rows, in_stride, out_stride});
  out += map.kept * slice_size_;
  gather(map.tail);
  filler.fill(out, map.after * slice_size_, rows, out_stride);
}

void Padder::run(const Machine& machine, const std::byte* in, uint64_t fill, std::byte* out) const {
  const size_t row_size = columns_.map.size() * slice_size_;
  if (row_size == 0) return;
  if (rows_ == 1 && columns_.is_unchanged() && outer_.size() == 1 && outer_[0].is_unchanged() &&
      row_size <= padded_batch_bytes) {
    std::memcpy(out, in, row_size);
    return;
  }
  const Filler filler(machine, &fill, element_size_);
  const size_t batch = divide_up(padded_batch_bytes, row_size);
  machine.for_ranges(rows_, 4 + row_size / 16, [&](size_t begin, size_t end) {
    int64_t previous = -1;
    for (size_t row = begin, count = 0; row < end; row += count) {
      const int64_t source = source_row(row);
      std::byte* to = out + row * row_size;
      count = std::min({consecutive_rows(row), batch, end - row});
      if (source < 0) {
        filler.fill(to, count * row_size);
      } else if (source == previous && count == 1) {
        std::memcpy(to, to - row_size, row_size);
      } else {
        write_rows(machine, filler, in + source * columns_.extent * slice_size_, to, count);
      }
      previous = count == 1 ? source : -1;
    }
  });
}

}  // namespace tenon::cpu
