// Checks the tensors that an application hands over. Binding is on the path of a steady-state run,
// so these allocate only to report an error.
#pragma once

#include <tenon/tenon.h>

#include "shapes/input_shapes.hpp"

namespace tenon::core {

/// The extents of a type that is fixed, and that `declared` admits.
[[nodiscard]] Result<DimsView> given_dims(const tenon_tensor_type* given,
                                          const TensorType& declared);
/// The bytes of a tensor with those extents.
[[nodiscard]] Result<std::span<std::byte>> given_bytes(const tenon_host_tensor& tensor,
                                                       tenon_element element, DimsView dims);
[[nodiscard]] Result<> check_aligned(const void* data, tenon_element element);

}  // namespace tenon::core
