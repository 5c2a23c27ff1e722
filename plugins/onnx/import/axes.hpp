// Axis manipulations that also work on a tensor of unknown rank. Negative axes count from the end.
#pragma once

#include "import/emitter.hpp"

namespace tenon::onnx {

/// Like numpy.stack.
ValueId stack(Emitter& emitter, const Values& values, int64_t axis = 0);
/// Like numpy.moveaxis(value, 0, axis).
ValueId move_first_axis(Emitter& emitter, ValueId value, int64_t axis);
/// Merges `axis` and `axis + 1` into one axis.
ValueId merge_axes(Emitter& emitter, ValueId value, int64_t axis);
/// The size of an axis, as an int64 scalar.
ValueId length_of(Emitter& emitter, ValueId value, int64_t axis);

/// From [batch, length, heads * size] to [batch, heads, length, size].
ValueId split_heads(Emitter& emitter, ValueId value, int64_t heads);
/// Returns the last node of the reverse. `width` is heads * size, if that is known.
NewNode merge_heads(Emitter& emitter, ValueId value, int64_t width = -1);

}  // namespace tenon::onnx
