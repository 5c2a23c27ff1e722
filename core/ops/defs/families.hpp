// The schema tables, one for each file of this folder. catalog.cpp indexes them.
#pragma once

#include "ops/catalog.hpp"

namespace tenon::core::ops {

using OpSchemas = std::vector<OpSchema>;
using Family = std::span<const OpSchema>;

/// The schemas of a table that this build keeps.
template <OpSchemas (*Table)()>
constexpr auto kept_schemas = kept_entries<Table, is_schema_kept>;

extern const Family attention_family, binary_family, control_flow_family, convolution_family,
    data_movement_family, detection_family, gather_family, generators_family,
    gradient_formulas_family, gradients_family, image_sampling_family, linear_algebra_family,
    matmul_family, normalization_family, pooling_family, quantization_family, random_family,
    recurrent_family, reductions_family, reshape_family, resize_family, scatter_family,
    selection_family, signals_family, slicing_family, softmax_family, training_family,
    transformer_family, unary_family;

}  // namespace tenon::core::ops
