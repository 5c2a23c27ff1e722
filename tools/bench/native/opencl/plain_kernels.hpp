// The baseline: naive kernels with one work item per output element.
#pragma once

#include <tenon/cpp/tensor_type.hpp>

#include <functional>

namespace tenon::benchmark {

using Floats = std::vector<float>;

/// A GEMM, or a 3x3 convolution with "same" padding of a square channels-last image.
struct Problem {
  bool is_convolution;
  int size;  ///< M of the GEMM, or the image's height and width.
  int inputs;
  int outputs;

  Dims dims_with(int channels) const {
    return is_convolution ? Dims{1, size, size, channels} : Dims{size, channels};
  }
  Dims weight_dims() const {
    return is_convolution ? Dims{3, 3, inputs, outputs} : Dims{inputs, outputs};
  }
};

/// Copies the input to the device, computes, and copies the output back.
using Runner = std::function<Status()>;

struct PlainKernel {
  std::string device_name;
  Runner run;
};

/// `device` indexes the devices of all platforms. `input` and `output` must outlive the result.
Result<PlainKernel> plain_kernel(size_t device, const Problem& problem, const Floats& weights,
                                 const Floats& input, Floats& output);

}  // namespace tenon::benchmark
