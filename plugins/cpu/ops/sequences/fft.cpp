#include "ops/sequences/fft.hpp"

#include <numbers>

namespace tenon::cpu {
namespace {

// With the odd radices first, the middle bin of a real signal meets no inexact twiddle factor.
constexpr size_t fft_radices[] = {3, 5, 4, 2};

bool has_only_small_factors(size_t length) {
  for (const size_t radix : fft_radices)
    while (length % radix == 0) length /= radix;
  return length == 1;
}

}  // namespace

std::complex<double> unit_root(size_t part, size_t whole) {
  // Quarter turns are exact, so that a real signal's first and middle bins stay real.
  constexpr std::complex<double> quarters[] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  if (4 * part % whole == 0) return quarters[4 * part / whole % 4];
  return std::polar(1.0,
                    -2 * std::numbers::pi * static_cast<double>(part) / static_cast<double>(whole));
}

Fft::Fft(const Machine& machine, size_t length)
    : kernels_(machine.simd->sequences),
      length_(length),
      padded_(has_only_small_factors(length) ? length : 2 * length - 1) {
  while (!has_only_small_factors(padded_)) ++padded_;
  size_t rest = padded_;
  for (const size_t radix : fft_radices) {
    for (; rest % radix == 0; rest /= radix) {
      radices_.push_back(radix);
      for (size_t group = 0; group < rest / radix; ++group)
        for (size_t j = 1; j < radix; ++j) twiddles_.emplace_back(unit_root(group * j, rest));
    }
  }
  if (padded_ != length_) prepare_chirp();
}

void Fft::prepare_chirp() {
  const size_t size = padded_ + kernels_->lanes;
  std::vector<float> memory(4 * size);
  SplitComplex filter{memory.data(), &memory[size]};
  SplitComplex spare{&memory[2 * size], &memory[3 * size]};
  for (size_t k = 0; k < length_; ++k) {
    const auto item = chirp_.emplace_back(unit_root(k * k % (2 * length_), 2 * length_));
    for (const size_t at : {k, (padded_ - k) % padded_}) {
      filter.real[at] = item.real();
      filter.imaginary[at] = -item.imag();
    }
  }
  run_passes(1, filter, spare);
  for (size_t k = 0; k < padded_; ++k)
    chirp_spectrum_.push_back(std::complex(filter.real[k], filter.imaginary[k]) /
                              static_cast<float>(padded_));
}

void Fft::run_passes(size_t batch, SplitComplex& data, SplitComplex& spare) const {
  FourierPass pass{.radix = 0, .groups = padded_, .width = batch, .twiddles = twiddles_.data()};
  for (const size_t radix : radices_) {
    pass.radix = radix;
    pass.groups /= radix;
    kernels_->fourier_pass(pass, data, spare);
    std::swap(data, spare);
    pass.width *= radix;
    pass.twiddles += pass.groups * (radix - 1);
  }
}

void Fft::run(size_t batch, SplitComplex& data, SplitComplex& spare) const {
  if (chirp_.empty()) {
    run_passes(batch, data, spare);
    return;
  }
  const RowRotation by_chirp{length_, batch, length_, chirp_.data()};
  kernels_->rotate_rows(by_chirp, data, data);
  for (float* part : {data.real, data.imaginary})
    std::fill(part + length_ * batch, part + padded_ * batch, 0.F);
  run_passes(batch, data, spare);
  kernels_->rotate_rows({padded_, batch, padded_, chirp_spectrum_.data()}, data, data);
  data = data.swapped();
  run_passes(batch, data, spare);
  data = data.swapped();
  kernels_->rotate_rows(by_chirp, data, data);
}

}  // namespace tenon::cpu
