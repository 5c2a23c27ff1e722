// Included before Highway, so that each file of kernels is built for the same instruction sets.
#pragma once

#include "kept_operators.hpp"

// Then the one instruction set is that of the compiler's flags.
#ifdef TENON_STATIC_DISPATCH
#define HWY_COMPILE_ONLY_STATIC
#endif

// The kernels keep vectors in arrays, which scalable ones do not allow; such CPUs run NEON.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
