// Converts an array's samples to the type and shape that a model expects.
#pragma once

#include "data/column.hpp"
#include "tensors/image.hpp"

namespace tenon::cli {

Dims without_ones(DimsView dims);

/// Reshapes `sample` to match `wanted`, which may have dynamic dimensions, by adding or dropping
/// axes of size 1 or by flattening. Returns nullopt if that is not possible.
std::optional<Dims> fit_sample(DimsView sample, DimsView wanted);

/// A value that `format` cannot hold is an error when it is read.
ColumnPointer converted_column(const std::string& source, Array array, const ElementFormat& format,
                               Dims sample_dims);

/// `wanted` includes the batch axis. uint8 data for a float input is normalised as `image` says.
Result<ColumnPointer> input_column(const std::string& source, Array array,
                                   const ExpectedType& wanted, const ImageSettings& image,
                                   Strings& notes);

}  // namespace tenon::cli
