#include "base/element_copy.hpp"

#include <cstring>

namespace tenon::reference {
namespace {

bool copies_whole_axis(const Dims& table, int64_t extent) {
  for (int64_t i = 0; i < std::ssize(table); ++i)
    if (table[i] != i) return false;
  return std::ssize(table) == extent;
}

Dims pitches(DimsView dims, int64_t element_size) {
  Dims strides = dense_strides(dims);
  for (int64_t& stride : strides) stride *= element_size;
  return strides;
}

}  // namespace

void BoxCopy::run(std::byte* to, const std::byte* from) const {
  with_size(element_size_, [&](auto size) {
    const auto copy_row = [=](const LoopNest::Row& row) {
      const Range target = row[0];
      const Range source = row[1];
      if (target.step == 1 && source.step == 1) {
        std::memcpy(to + target.start * size, from + source.start * size, target.count * size);
        return;
      }
      for (int64_t i = 0; i < target.count; ++i)
        std::memcpy(to + target.at(i) * size, from + source.at(i) * size, size);
    };
    loops_.for_each_row(copy_row, origin_);
  });
}

Status check_table_sizes(DimsView output_dims) {
  constexpr int64_t max_extent = int64_t{1} << 25;
  for (const int64_t extent : output_dims)
    if (extent > max_extent)
      return unsupported("the output ", output_dims, " has an axis longer than ", max_extent);
  return {};
}

LookupCopy::LookupCopy(DimsView source_dims, int64_t element_size, std::vector<Dims> tables)
    : tables_(std::move(tables)), element_size_(element_size) {
  // Prepend an axis of size 1, so that even a scalar has a table.
  Dims source = source_dims.to_vector();
  source.insert(source.begin(), 1);
  tables_.insert(tables_.begin(), Dims{0});

  Dims target;
  for (const Dims& table : tables_) target.push_back(std::ssize(table));
  source_pitches_ = pitches(source, element_size);
  target_pitches_ = pitches(target, element_size);
  while (tables_.size() > 1 && copies_whole_axis(tables_.back(), source[tables_.size() - 1]))
    tables_.pop_back();
}

void LookupCopy::run(std::byte* to, const std::byte* from, const std::byte* filler) const {
  copy_axis(0, to, from, filler);
}

void LookupCopy::copy_axis(size_t axis, std::byte* to, const std::byte* from,
                           const std::byte* filler) const {
  const bool is_last = axis + 1 == tables_.size();
  const int64_t source_pitch = source_pitches_[axis];
  with_size(target_pitches_[axis], [&](auto pitch) {
    std::byte* next = to;
    for (const int64_t index : tables_[axis]) {
      if (index == outside) {
        fill(next, pitch, filler);
      } else if (is_last) {
        std::memcpy(next, from + index * source_pitch, pitch);
      } else {
        copy_axis(axis + 1, next, from + index * source_pitch, filler);
      }
      next += pitch;
    }
  });
}

void LookupCopy::fill(std::byte* to, int64_t size, const std::byte* filler) const {
  with_size(element_size_, [=](auto step) {
    for (int64_t offset = 0; offset < size; offset += step) std::memcpy(to + offset, filler, step);
  });
}

}  // namespace tenon::reference
