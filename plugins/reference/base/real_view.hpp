// Reads and writes tensors as doubles, dequantising and quantising where necessary.
#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

inline bool is_quantized(Value value) { return value && value.type().quantization(); }
inline bool is_quantized_per_tensor(Value value) {
  return is_quantized(value) && value.type().quantization()->count == 1;
}

/// Maps an element's offset to the index of its scale and zero point.
class Granularity {
 public:
  /// Per tensor.
  Granularity() = default;
  /// Per axis, or per block along the axis, as in tenon_quantization.
  Granularity(DimsView dims, size_t axis, int64_t block_size = 0);

  int64_t index_of(int64_t offset) const;
  /// A non-empty prefix of `range` whose elements all share one scale and zero point.
  Range uniform_prefix(Range range) const;

 private:
  int64_t extent_ = 0;  // 0 for per-tensor quantisation.
  int64_t inner_ = 1;
  int64_t block_size_ = 0;
};

/// An array of any element type, read as doubles.
class NumberArray {
 public:
  NumberArray() = default;
  NumberArray(tenon_element element, const void* items)
      : read_(reader_of<double>(element)), items_(items) {}
  explicit NumberArray(Tensor tensor)
      : NumberArray(tensor ? tensor.type().element() : TENON_UNDEFINED, tensor.data<void>()) {}

  explicit operator bool() const { return items_ != nullptr; }
  /// Returns 0 if the array is absent.
  double operator[](int64_t index) const {
    double item = 0;
    if (items_) read_(items_, {index}, &item);
    return item;
  }

 private:
  Reader<double> read_ = nullptr;
  const void* items_ = nullptr;
};

/// A view of a tensor for one run. "Unscaled" means the stored integer minus its zero point.
class RealView {
 public:
  struct Parameters {
    Granularity granularity;
    NumberArray scales;
    NumberArray zero_points;
  };

  /// Uses the quantisation parameters of the tensor's type, if any. The tensor may be absent.
  explicit RealView(Tensor tensor);
  RealView(Tensor tensor, const Parameters& parameters);

  bool is_quantized() const { return static_cast<bool>(parameters_.scales); }
  double scale_at(int64_t offset) const {
    return parameters_.scales[parameters_.granularity.index_of(offset)];
  }
  double zero_point_at(int64_t offset) const {
    return parameters_.zero_points[parameters_.granularity.index_of(offset)];
  }

  void read(Range range, double* reals) const;
  void read_unscaled(Range range, double* unscaled) const;
  /// Both overwrite their input array. Quantisation rounds half to even and saturates, and NaN
  /// becomes the zero point.
  void write(Range range, double* reals) const;
  void write_unscaled(Range range, double* unscaled) const;

 private:
  template <class Change>
  void apply(const NumberArray& parameters, Range range, double* items, const Change& change) const;

  tenon_element element_;
  void* elements_;
  Reader<double> read_;
  Writer<double> write_;
  Parameters parameters_;
};

/// Copies `count` elements between tensors, dequantising and quantising as necessary.
void convert(const RealView& from, const RealView& to, int64_t count, int64_t from_start = 0,
             int64_t to_start = 0);

/// Scales an exact integer sum in float32, the precision that requantisation is specified in.
inline double rescaled(double sum, double factor) {
  return static_cast<float>(sum) * static_cast<float>(factor);
}

}  // namespace tenon::reference
