#pragma once

#include <complex>
#include <cstdint>

namespace tenon::reference {

using Complex = std::complex<double>;

/// An FFT of any length, in memory that the caller provides. It uses radix 2 for powers of two, and
/// Bluestein's algorithm (a convolution with a chirp) for other lengths.
class Fourier {
 public:
  /// The number of elements that `memory` must have.
  static int64_t memory_size(int64_t length);
  /// Precomputes the twiddle factors and the chirp.
  Fourier(int64_t length, Complex* memory);

  /// `length` elements, which are transformed in place.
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
