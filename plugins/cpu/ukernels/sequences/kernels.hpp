// The microkernels of recurrent layers and Fourier transforms. The rules of ukernels/kernels.hpp
// apply, except that the transforms' arrays must have one vector of slack after their end.
#pragma once

#include <complex>

#include "ukernels/kernels.hpp"

namespace tenon::cpu {

enum class GateFunction {
  sigmoid,
  tanh,
  affine,
  elu,
  hard_sigmoid,
  leaky_relu,
  relu,
  scaled_tanh,
  softplus,
  softsign,
  thresholded_relu,
};

struct GateActivation {
  GateFunction function = GateFunction::sigmoid;
  float alpha = 0;
  float beta = 0;
};

/// What stays the same in all steps of one direction of a layer. The names are ONNX's.
struct CellOptions {
  size_t hidden = 0;
  std::array<GateActivation, 3> activations{};
  float clip = std::numeric_limits<float>::infinity();
  bool input_forget = false;
  bool linear_before_reset = false;
};

/// One time step of one batch entry. Gates are in ONNX's order, each `hidden` long.
struct CellStep {
  const float* from_input;  ///< The products with W and R, each with its bias.
  const float* from_state;
  const float* peepholes;  ///< May be null.
  float* state;
  float* memory;  ///< An LSTM's cell state. For a GRU, the state times the reset gate.
  float* out;     ///< Gets a copy of the new state.
};
using CellKernel = void (*)(const CellOptions&, const CellStep&);

/// A batch of complex signals. Each row holds one sample of every signal, so that the signals fill
/// the lanes of a vector.
struct SplitComplex {
  /// Exchanging the parts before and after a transform makes it the inverse transform.
  SplitComplex swapped() const { return {imaginary, real}; }

  float* real;
  float* imaginary;
};

/// One pass of Stockham's FFT, which needs no bit reversal. It reads [radix, groups, width] and
/// writes [groups, radix, width].
struct FourierPass {
  size_t radix;  ///< 2, 3, 4 or 5.
  size_t groups;
  size_t width;
  const std::complex<float>* twiddles;  ///< [groups, radix - 1]
};

/// out[k] = direct[k] * in[k mod period] + mirrored[k] * conj(in[-k mod period]), for `rows` rows
/// of `batch` signals, which is at most one vector. Without `mirrored`, `out` may be `in`.
struct RowRotation {
  size_t rows;
  size_t batch;
  size_t period;
  const std::complex<float>* direct;
  const std::complex<float>* mirrored = nullptr;
};

/// out[k * out_step] = in[k * in_step] * factor * weights[k * weight_step], for rows like those of
/// RowRotation. Steps count rows.
struct RowScaling {
  const float* in;
  ptrdiff_t in_step;
  float* out;
  size_t out_step;
  size_t rows;
  size_t batch;
  float factor = 1;
  const float* weights = nullptr;  ///< May be null.
  size_t weight_step = 0;
};

struct SequenceKernels {
  size_t lanes;
  CellKernel lstm;
  /// Without linear_before_reset, this fills `memory` for the candidate's product with R.
  CellKernel gru_reset;
  CellKernel gru;
  CellKernel rnn;
  void (*fourier_pass)(const FourierPass&, SplitComplex in, SplitComplex out);
  void (*rotate_rows)(const RowRotation&, SplitComplex in, SplitComplex out);
  void (*scale_rows)(const RowScaling&);
};

}  // namespace tenon::cpu
