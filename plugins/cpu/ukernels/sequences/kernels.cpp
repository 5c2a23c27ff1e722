// Compiled once per instruction set, in the same way as ukernels/kernels.cpp.
#include "ukernels/sequences/kernels.hpp"

#include <cstring>
#include <numbers>

#include "ukernels/kept.hpp"
#include "ukernels/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ukernels/sequences/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "ukernels/vectors-inl.hpp"

#include "ukernels/exp-inl.hpp"

#include "ukernels/activations-inl.hpp"

#include "ukernels/sequences/cells-inl.hpp"
#include "ukernels/sequences/fourier-inl.hpp"

}  // namespace

extern const SequenceKernels sequence_kernels;
constinit const SequenceKernels sequence_kernels{
    .lanes = lanes,
    .lstm = kept_for(lstm_cell, {"LSTM"}),
    .gru_reset = kept_for(gru_reset, {"GRU"}),
    .gru = kept_for(gru_cell, {"GRU"}),
    .rnn = kept_for(rnn_cell, {"RNN"}),
    .fourier_pass = kept_for(fourier_pass, {"DFT", "STFT"}),
    .rotate_rows = kept_for(rotate_rows, {"DFT", "STFT"}),
    .scale_rows = kept_for(scale_rows, {"DFT", "STFT"}),
};

}  // namespace tenon::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
