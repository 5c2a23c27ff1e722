#include "ops/indexing/index_reader.hpp"

#include <cstring>

namespace tenon::cpu {

IndexReader::IndexReader(const Request& request)
    : kernels_(request.machine.simd->indexing),
      are_wide_(request.head().input(1).element() == TENON_INT64),
      has_tuples_(request.head().op().ends_with("ND")),
      count_(request.head().input(1).type().count()) {
  const Node node = request.head();
  const DimsView data = node.input(0).dims();
  const DimsView dims = node.input(1).dims();
  if (has_tuples_) {
    const size_t batch_rank = node.integer("batch_dims");
    const DimsView tuples = dims.first(dims.size() - 1);
    extents_ = data.subspan(batch_rank, dims.back()).to_vector();
    count_ = element_count(tuples);
    tuples_per_batch_ = element_count(tuples.subspan(batch_rank));
    slice_size_ = element_count(data.subspan(batch_rank + dims.back()));
    return;
  }
  const size_t axis = node.integer("axis");
  std::array strides{dense_strides(data)};
  extents_ = {data[axis]};
  if (node.is("Gather")) {
    slice_size_ = strides[0][axis];
    loops_ = {{static_cast<int64_t>(count_)}};
  } else {
    scale_ = std::exchange(strides[0][axis], 0);
    loops_ = merge_axes<1>(dims, strides);
  }
  while (loops_.size() < 2) loops_.insert(loops_.begin(), LoopAxis<1>());
}

int64_t IndexReader::given(const std::byte* indices, size_t at) const {
  const auto read_as = [&](auto index) {
    std::memcpy(&index, indices + at * sizeof index, sizeof index);
    return int64_t{index};
  };
  return are_wide_ ? read_as(int64_t{}) : read_as(int32_t{});
}

bool IndexReader::read_tuples(const std::byte* indices, size_t first, size_t size,
                              int64_t* slices) const {
  for (size_t i = 0; i < size;) {
    const size_t batch = (first + i) / tuples_per_batch_;
    const size_t end = std::min((batch + 1) * tuples_per_batch_ - first, size);
    std::fill(slices + i, slices + end, static_cast<int64_t>(batch));
    i = end;
  }
  const size_t depth = extents_.size();
  for (size_t axis = 0; axis < depth; ++axis) {
    const int64_t extent = extents_[axis];
    for (size_t i = 0; i < size; ++i) {
      const int64_t index = given(indices, (first + i) * depth + axis);
      if (index < -extent || index >= extent) return false;
      slices[i] = slices[i] * extent + index + (index < 0 ? extent : 0);
    }
  }
  return true;
}

// Each call of the microkernel takes part of a row of the indices, or several whole rows.
bool IndexReader::read_elements(const std::byte* indices, size_t first, size_t size,
                                int64_t* slices) const {
  const LoopAxis<1>& rows = loops_[loops_.size() - 2];
  const size_t width = loops_.back().extent;
  for (const size_t end = first + size; first < end;) {
    IndexBlock block{.indices = indices + first * (are_wide_ ? sizeof(int64_t) : sizeof(int32_t)),
                     .are_wide = are_wide_,
                     .extent = extents_[0],
                     .offsets = slices,
                     .columns = std::min(width - first % width, end - first),
                     .scale = scale_,
                     .row_step = static_cast<size_t>(rows.strides[0]),
                     .column_step = static_cast<size_t>(loops_.back().strides[0])};
    if (block.columns == width)
      block.rows = std::min((end - first) / width, rows.extent - first / width % rows.extent);
    for (size_t axis = loops_.size(), rest = first; axis-- > 0; rest /= loops_[axis].extent)
      block.start += rest % loops_[axis].extent * loops_[axis].strides[0];
    if (!kernels_->resolve(block)) return false;
    first += block.rows * block.columns;
    slices += block.rows * block.columns;
  }
  return true;
}

bool IndexReader::read(const RunArgs& args, size_t first, size_t size, Block& slices) const {
  const auto* indices = args.input<std::byte>(1);
  return has_tuples_ ? read_tuples(indices, first, size, slices.data())
                     : read_elements(indices, first, size, slices.data());
}

Status IndexReader::failure(const RunArgs& args) const {
  for (size_t i = 0; i < count_ * extents_.size(); ++i) {
    const int64_t index = given(args.input<std::byte>(1), i);
    if (const int64_t extent = extents_[i % extents_.size()]; index < -extent || index >= extent)
      return invalid("index ", index, " is outside an axis of ", extent, " elements");
  }
  return invalid("its indices changed during the run");
}

}  // namespace tenon::cpu
