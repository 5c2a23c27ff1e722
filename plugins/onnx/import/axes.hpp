// Rearrangements that work before a value's rank is known. A negative axis counts from the end.
#pragma once

#include "import/emitter.hpp"

namespace tenon::onnx {

/// Puts values of one shape together along a new axis.
ValueId stack(Emitter& emitter, const Values& values, int64_t axis = 0);
/// Makes the first axis the result's `axis`, and keeps the others in their order.
ValueId move_first_axis(Emitter& emitter, ValueId value, int64_t axis);
/// Makes one axis of `axis` and the next.
ValueId merge_axes(Emitter& emitter, ValueId value, int64_t axis);
/// The length of an axis, as a scalar.
ValueId length_of(Emitter& emitter, ValueId value, int64_t axis);

}  // namespace tenon::onnx
