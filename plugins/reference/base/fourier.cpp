#include "base/fourier.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace tenon::reference {
namespace {

// e^(-2 pi i part / whole)
Complex root_of_unity(int64_t part, int64_t whole) {
  return std::polar(1.0,
                    -2 * std::numbers::pi * static_cast<double>(part) / static_cast<double>(whole));
}

void reverse_index_bits(Complex* items, int64_t count) {
  for (int64_t index = 1, reversed = 0; index < count; ++index) {
    int64_t bit = count / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (index < reversed) std::swap(items[index], items[reversed]);
  }
}

}  // namespace

int64_t Fourier::padded_length(int64_t length) {
  const auto size = static_cast<uint64_t>(length);
  return static_cast<int64_t>(std::has_single_bit(size) ? size : std::bit_ceil(2 * size - 1));
}

int64_t Fourier::memory_size(int64_t length) {
  const int64_t padded = padded_length(length);
  return padded + padded / 2 + (padded == length ? 0 : padded + length);
}

Fourier::Fourier(int64_t length, Complex* memory)
    : length_(length), padded_(padded_length(length)), data_(memory), twiddles_(memory + padded_) {
  for (int64_t k = 0; k < padded_ / 2; ++k) twiddles_[k] = root_of_unity(k, padded_);
  if (padded_ == length_) return;

  filter_ = twiddles_ + padded_ / 2;
  chirp_ = filter_ + padded_;
  std::fill_n(filter_, padded_, 0.0);
  // Track k^2 modulo 2 * length, the chirp's period, so that the angle stays accurate.
  for (int64_t k = 0, square = 0; k < length_; ++k) {
    chirp_[k] = root_of_unity(square, 2 * length_);
    filter_[k] = filter_[(padded_ - k) % padded_] = std::conj(chirp_[k]);
    square = (square + 2 * k + 1) % (2 * length_);
  }
  transform_padded(filter_);
}

void Fourier::transform_padded(Complex* items) const {
  reverse_index_bits(items, padded_);
  for (int64_t half = 1; half < padded_; half *= 2) {
    const int64_t twiddle_step = padded_ / (2 * half);
    for (Complex* block = items; block != items + padded_; block += 2 * half) {
      for (int64_t k = 0; k < half; ++k) {
        const Complex odd = block[half + k] * twiddles_[k * twiddle_step];
        block[half + k] = block[k] - odd;
        block[k] += odd;
      }
    }
  }
}

void Fourier::forward() const {
  if (!chirp_) {
    transform_padded(data_);
    return;
  }
  for (int64_t k = 0; k < length_; ++k) data_[k] *= chirp_[k];
  std::fill(data_ + length_, data_ + padded_, 0.0);
  transform_padded(data_);
  // Conjugating before and after turns the second transform into the inverse.
  for (int64_t k = 0; k < padded_; ++k) data_[k] = std::conj(data_[k] * filter_[k]);
  transform_padded(data_);
  for (int64_t k = 0; k < length_; ++k)
    data_[k] = std::conj(data_[k]) * chirp_[k] / static_cast<double>(padded_);
}

void Fourier::inverse() const {
  forward();
  std::reverse(data_ + 1, data_ + length_);
  for (int64_t k = 0; k < length_; ++k) data_[k] /= static_cast<double>(length_);
}

}  // namespace tenon::reference
