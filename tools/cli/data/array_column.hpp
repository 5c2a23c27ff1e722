// Gives an array's samples the type and the shape that a model wants.
#pragma once

#include "data/column.hpp"
#include "tensors/image.hpp"

namespace tenon::cli {

Dims without_ones(DimsView dims);

/// The shape that a sample takes as `wanted`, which may be open. It may gain or lose axes of 1, or
/// be flattened into one axis.
std::optional<Dims> fit_sample(DimsView sample, DimsView wanted);

/// A value that `format` cannot hold is an error when it is read.
ColumnPointer converted_column(const std::string& source, Array array, const ElementFormat& format,
                               Dims sample_dims);

/// `wanted` has the batch's axis. Bytes for an input of reals are pixels, scaled as `image` says.
Result<ColumnPointer> input_column(const std::string& source, Array array,
                                   const ExpectedType& wanted, const ImageSettings& image,
                                   Strings& notes);

}  // namespace tenon::cli
