// The discrete Fourier transform of any length, in n log n steps and in the caller's memory.
#pragma once

#include <complex>
#include <cstdint>

namespace tenon::reference {

using Complex = std::complex<double>;

/// A power of two is split in halves. Any other length becomes a convolution with a chirp
/// (Bluestein's method), which is done at a power of two.
class Fourier {
 public:
  /// How many elements of memory a transform of this length needs.
  static int64_t memory_size(int64_t length);
  /// Fills in the tables.
  Fourier(int64_t length, Complex* memory);

  /// `length` elements: the signal before a transform, and its spectrum afterwards.
  Complex* data() const { return data_; }
  void forward() const;
  /// Includes the division by the length.
  void inverse() const;

 private:
  static int64_t padded_length(int64_t length);
  void transform_padded(Complex* items) const;

  int64_t length_;
  int64_t padded_;
  Complex* data_;
  Complex* twiddles_;
  Complex* filter_ = nullptr;  // The spectrum of the chirp's conjugate.
  Complex* chirp_ = nullptr;
};

}  // namespace tenon::reference
