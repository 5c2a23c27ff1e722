// A tensor's elements as the real numbers that they stand for, whether it is quantised or not.
#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

inline bool is_quantized(Value value) { return value && value.type().quantization(); }
inline bool is_quantized_per_tensor(Value value) {
  return is_quantized(value) && value.type().quantization()->count == 1;
}

/// Says which scale and zero point each element of a tensor has.
class Granularity {
 public:
  /// One for all.
  Granularity() = default;
  /// One for each index of `axis`, or for each block along it, as in tenon_quantization.
  Granularity(DimsView dims, size_t axis, int64_t block_size = 0);

  int64_t index_of(int64_t offset) const;
  /// The first of these elements, and those after it that surely share its parameters.
  Range uniform_prefix(Range range) const;

 private:
  int64_t extent_ = 0;  // Zero if the parameters do not vary.
  int64_t inner_ = 1;
  int64_t block_size_ = 0;
};

/// Numbers of any element type, read one at a time.
class NumberArray {
 public:
  NumberArray() = default;
  NumberArray(tenon_element element, const void* items)
      : read_(reader_of<double>(element)), items_(items) {}
  explicit NumberArray(Tensor tensor)
      : NumberArray(tensor ? tensor.type().element() : TENON_UNDEFINED, tensor.data<void>()) {}

  explicit operator bool() const { return items_ != nullptr; }
  /// Zero if there are none.
  double operator[](int64_t index) const {
    double item = 0;
    if (items_) read_(items_, {index}, &item);
    return item;
  }

 private:
  Reader<double> read_ = nullptr;
  const void* items_ = nullptr;
};

/// Borrows a tensor for one run. A step is the stored integer less its zero point.
class RealView {
 public:
  struct Parameters {
    Granularity granularity;
    NumberArray scales;
    NumberArray zero_points;
  };

  /// With the parameters of its type, if that has any. The tensor may be absent.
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
  /// Both spoil the numbers that they are given. Quantising rounds half to even and saturates, and
  /// NaN gives the zero point.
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

/// Copies `count` real numbers from one tensor to another.
void convert(const RealView& from, const RealView& to, int64_t count, int64_t from_start = 0,
             int64_t to_start = 0);

/// Takes an exact sum of steps to the steps of another scale, but does not round it.
inline double rescaled(double sum, double factor) {
  return static_cast<float>(sum) * static_cast<float>(factor);
}

}  // namespace tenon::reference
