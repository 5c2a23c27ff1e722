// Validates the application's tensors. Binding is on the hot path, so only errors allocate.
#pragma once

#include <tenon/tenon.h>

#include "shapes/input_shapes.hpp"

namespace tenon::core {

/// Returns the dimensions of `given`, which must be static and compatible with `declared`.
[[nodiscard]] Result<DimsView> given_dims(const tenon_tensor_type* given,
                                          const TensorType& declared);
/// Returns the tensor's data, after checking its size and alignment.
[[nodiscard]] Result<std::span<std::byte>> given_bytes(const tenon_host_tensor& tensor,
                                                       tenon_element element, DimsView dims);
[[nodiscard]] Result<> check_aligned(const void* data, tenon_element element);

}  // namespace tenon::core
