// A tensor's elements as the real numbers that they stand for, whether it is quantised or not.
#pragma once

#include "base/elements.hpp"

namespace tenon::reference {

inline bool is_quantized(Value value) { return value && value.type().quantization(); }
inline bool is_quantized_per_tensor(Value value) {
  return is_quantized(value) && value.type().quantization()->count == 1;
}

/// Says which scale and zero point each element of a tensor has.
class Spread {
 public:
  /// One for all.
  Spread() = default;
  /// One for each index of `axis`, or for each block along it, as in tenon_quantization.
  Spread(DimsView dims, size_t axis, int64_t block_size = 0);

  int64_t index_of(int64_t offset) const;
  /// The first of these elements, and those after it that surely share its parameters.
  Run first_stretch(Run run) const;

 private:
  int64_t extent_ = 0;  // Zero if the parameters do not vary.
  int64_t inner_ = 1;
  int64_t block_size_ = 0;
};

/// Numbers of any element type, read one at a time.
class Numbers {
 public:
  Numbers() = default;
  Numbers(tenon_element element, const void* items)
      : read_(reader_of<double>(element)), items_(items) {}
  explicit Numbers(Tensor tensor)
      : Numbers(tensor ? tensor.type().element() : TENON_UNDEFINED, tensor.data<void>()) {}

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
class Reals {
 public:
  struct Parameters {
    Spread spread;
    Numbers scales;
    Numbers zero_points;
  };

  /// With the parameters of its type, if that has any. The tensor may be absent.
  explicit Reals(Tensor tensor);
  Reals(Tensor tensor, const Parameters& parameters);

  bool is_quantized() const { return static_cast<bool>(parameters_.scales); }
  double scale_at(int64_t offset) const {
    return parameters_.scales[parameters_.spread.index_of(offset)];
  }
  double zero_point_at(int64_t offset) const {
    return parameters_.zero_points[parameters_.spread.index_of(offset)];
  }

  void read(Run run, double* reals) const;
  void read_steps(Run run, double* steps) const;
  /// Both spoil the numbers that they are given. Quantising rounds half to even and saturates, and
  /// NaN gives the zero point.
  void write(Run run, double* reals) const;
  void write_steps(Run run, double* steps) const;

 private:
  template <class Change>
  void apply(const Numbers& parameters, Run run, double* items, const Change& change) const;

  tenon_element element_;
  void* elements_;
  Reader<double> read_;
  Writer<double> write_;
  Parameters parameters_;
};

/// Copies `count` real numbers from one tensor to another.
void convert(const Reals& from, const Reals& to, int64_t count, int64_t from_start = 0,
             int64_t to_start = 0);

/// Takes an exact sum of steps to the steps of another scale, but does not round it.
inline double rescaled(double sum, double factor) {
  return static_cast<float>(sum) * static_cast<float>(factor);
}

}  // namespace tenon::reference
