#pragma once

#include "base/machine.hpp"
#include "ukernels/sequences/kernels.hpp"

namespace tenon::cpu {

/// e^(-2 pi i part / whole)
std::complex<double> unit_root(size_t part, size_t whole);

/// A forward FFT of any length, over a batch of signals. A length whose only prime factors are 2, 3
/// and 5 is transformed directly, and any other by Bluestein's convolution with a chirp.
class Fft {
 public:
  Fft(const Machine& machine, size_t length);

  size_t length() const { return length_; }
  /// How many rows the arrays of `run` must have room for.
  size_t rows() const { return padded_; }

  /// Transforms `data`. Either array may end up with the result, and `data` then refers to that.
  void run(size_t batch, SplitComplex& data, SplitComplex& spare) const;

 private:
  void run_passes(size_t batch, SplitComplex& data, SplitComplex& spare) const;
  void prepare_chirp();

  const SequenceKernels* kernels_;
  size_t length_;
  size_t padded_;
  std::vector<size_t> radices_;
  std::vector<std::complex<float>> twiddles_;  ///< Of each pass in turn.
  std::vector<std::complex<float>> chirp_;
  std::vector<std::complex<float>> chirp_spectrum_;  ///< Of its conjugate, over `padded_`.
};

}  // namespace tenon::cpu
