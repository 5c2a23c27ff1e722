#pragma once

#include <memory>

#include "fusion/operators.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {

/// Resize's filter along one axis. Without taps, the axis is unchanged.
struct AxisFilter {
  static AxisFilter unchanged(size_t size) { return {size, size}; }
  static AxisFilter of(Node resize, size_t axis);

  bool is_unchanged() const { return starts.empty(); }
  SparseFilter part(size_t first, size_t count) const {
    return {taps.data(), starts.data() + first, count};
  }

  size_t inputs;
  size_t outputs;
  std::vector<FilterTap> taps{};
  std::vector<uint32_t> starts{};
};

/// Resamples the two middle axes of [planes, rows, columns, inner]. It works on a band of rows at a
/// time, so what lies between the two passes, and any quantised data as floats, stays in the cache.
class Resampler {
 public:
  struct Job {
    size_t planes = 1;
    AxisFilter rows;
    AxisFilter columns;
    size_t inner = 1;
    bool are_rows_first = false;
    float fill = 0;  ///< For outputs without taps.
    Encoding from{};
    Encoding to{};
  };

  static Result<std::shared_ptr<const Resampler>> create(const Request& request, Job job);
  Resampler(const Machine& machine, Job job);

  void run(const RunArgs& args, const void* in, void* out) const;

 private:
  /// Some output rows, and the input rows that they read.
  struct Band {
    size_t first, count, first_input, inputs;
  };

  void choose_bands();
  void filter_columns(const float* in, float* out, size_t rows) const;
  void run_band(const Band& band, const std::byte* in, std::byte* out, float* memory) const;

  Machine machine_;
  Job job_;
  size_t in_width_;  ///< Of a row, in elements.
  size_t out_width_;
  std::vector<Band> bands_;
  std::vector<std::byte> table_memory_;
  std::optional<ElementFilter> element_filter_;  ///< If `inner` would not fill a vector.
  /// Each worker's floats: for dequantised rows, for rows between the passes, and for results.
  size_t input_floats_ = 0;
  size_t middle_floats_ = 0;
  size_t result_floats_ = 0;
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
