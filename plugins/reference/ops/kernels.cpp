#include "ops/kernels.hpp"

namespace tenon::reference {

KernelTable all_kernels() {
  KernelTable all;
  for (const auto family :
       {algebra_kernels,      binary_kernels,        convolution_kernels, copying_kernels,
        detection_kernels,    gathering_kernels,     generator_kernels,   gradient_kernels,
        matrix_kernels,       normalization_kernels, padding_kernels,     pooling_kernels,
        quantization_kernels, random_kernels,        recurrent_kernels,   reduction_kernels,
        region_kernels,       resizing_kernels,      scattering_kernels,  selecting_kernels,
        signal_kernels,       suppression_kernels,   unary_kernels,       warping_kernels,
        training_kernels,     window_sum_kernels})
    for (const KernelEntry& entry : family())
      if (entry.specialize) all.push_back(entry);
  return all;
}

}  // namespace tenon::reference
