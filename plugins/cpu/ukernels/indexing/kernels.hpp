// The microkernels that pick elements: by index, by position in an image, or by rank. The rules of
// ukernels/kernels.hpp apply. Their results are bit-identical on every instruction set.
#pragma once

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

/// Copies slices of `size` bytes. Without `indices`, each row is one slice. With them, a row
/// gathers `count` slices: to[i] = from[indices[i]]. Strides are in bytes.
struct SliceCopy {
  const std::byte* from;
  std::byte* to;
  size_t size;
  size_t rows = 1;
  size_t from_stride = 0;
  size_t to_stride = 0;
  const int64_t* indices = nullptr;
  size_t count = 1;
  bool scatters = false;  ///< Instead to[indices[i]] = from[i], in order, for one row.
};

/// Turns a dense matrix of indices along an axis of `extent` elements into offsets: start + row *
/// row_step + column * column_step + index * scale. A negative index counts from the end.
struct IndexBlock {
  const std::byte* indices;  ///< May be unaligned.
  bool are_wide;             ///< int64 if so, and otherwise int32.
  int64_t extent;
  int64_t* offsets;
  size_t columns;
  size_t rows = 1;
  size_t scale = 1;
  size_t start = 0;
  size_t row_step = 0;
  size_t column_step = 0;
};

struct FilterTap {
  int32_t index;
  float weight;
};

/// A sparse matrix in CSR form: output i is the weighted sum of taps[starts[i] .. starts[i + 1]).
struct SparseFilter {
  const FilterTap* taps;
  const uint32_t* starts;
  size_t outputs;
};

/// Several rows that a resampling kernel treats alike.
struct SampledRows {
  const float* in;
  float* out;
  size_t count = 1;
  size_t in_stride = 0;
  size_t out_stride = 0;
};

/// A filter over slices of `size` floats, vectorised along each slice. A tap's slice starts at
/// (index - origin) * pitch. An output without taps is `fill`.
struct SliceFilter {
  SparseFilter filter;
  size_t size;
  size_t pitch;
  int32_t origin = 0;
  float fill = 0;
};

/// A filter over single floats, vectorised across outputs. `indices` and `weights` are laid out as
/// [vector, tap, lane], and a negative index adds nothing.
struct ElementFilter {
  size_t inputs;
  size_t outputs;
  size_t taps;
  const int32_t* indices;
  const float* weights;
  /// If not 0, each tap's indices lie within this many vectors from its entry in `bases`, so that
  /// permutes can replace a gather.
  size_t windows = 0;
  const int32_t* bases = nullptr;
};

/// Fills an ElementFilter's tables for some points of a nearest or linear GridSample, whose padding
/// is zeros or the border. `grid` and `extents` list the last axis first.
struct GridBlock {
  const float* grid;
  size_t points;
  size_t rank;
  std::array<int32_t, 3> extents;
  size_t width;  ///< The taps along each axis: 1 or 2.
  bool aligns_corners;
  bool has_zeros;
  int32_t* indices;
  float* weights;
};

/// A sort key in the high half and the inverted index in the low half, so that of two equal keys
/// the one with the lower index is the larger.
using Ranked = int64_t;
constexpr Ranked ranked(int32_t key, size_t index) {
  return int64_t{key} * (int64_t{1} << 32) + ~static_cast<uint32_t>(index);
}
constexpr int32_t key_in(Ranked entry) { return static_cast<int32_t>(entry >> 32); }
constexpr size_t index_in(Ranked entry) { return ~static_cast<uint32_t>(entry); }

struct BoundingBox {
  float top, left, bottom, right;
};

/// Boxes as four arrays, `stride` apart, in the order of BoundingBox's fields.
struct BoxList {
  float* sides;
  size_t stride;
  size_t count = 0;
};

/// A box is suppressed if its intersection over union with a better one is above `limit`.
struct OverlapLimit {
  float limit;
  bool is_strict = false;  ///< If so, it is suppressed unless that is below `limit`.
};

struct IndexingKernels {
  size_t lanes;
  void (*copy_slices)(const SliceCopy&);
  /// Returns false if an index is out of range.
  bool (*resolve)(const IndexBlock&);
  void (*filter_slices)(const SliceFilter&, const SampledRows&);
  void (*filter_elements)(const ElementFilter&, const SampledRows&);
  void (*find_grid_taps)(const GridBlock&);
  /// Maps floats to integers of the same order, with NaN as INT32_MAX, and XORs them with `flip`.
  void (*sort_keys)(const float* in, size_t size, int32_t flip, int32_t* keys);
  /// Sets maxima[i] to the largest of keys[i], keys[i + groups] and so on. `groups` is a multiple
  /// of `lanes`, and at most `size`.
  void (*group_maxima)(const int32_t* keys, size_t size, size_t groups, int32_t* maxima);
  /// Lists the keys from `low` to `high` inclusive, and returns their number.
  size_t (*collect)(const int32_t* keys, size_t size, int32_t low, int32_t high, Ranked* entries);
  /// Moves the `wanted` largest of these distinct entries to the front, in descending order.
  void (*sort_best)(Ranked* entries, size_t size, size_t wanted);
  /// The maximum of each row of `size` floats. NaN is skipped unless it is a row's first.
  void (*row_maxima)(const SampledRows&, size_t size);
  bool (*suppresses)(const BoxList& kept, const BoundingBox& box, OverlapLimit limit);
};

}  // namespace tenon::cpu
