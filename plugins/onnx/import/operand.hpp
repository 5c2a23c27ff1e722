// An ONNX value: a tensor or a sequence. tenon's graph has only tensors, so sequences are resolved
// at import time into operations on their items.
#pragma once

#include "import/emitter.hpp"

namespace tenon::onnx {

/// A sequence of known length.
struct TensorList {
  Values values{};
  /// In a Loop body: the index of the loop-carried sequence that `values` are appended to.
  std::optional<size_t> appends_to{};
};

/// A sequence whose length may be known only at run time: slices of `whole` along `axis`.
struct SplitTensor {
  ValueId whole{};
  int64_t axis = 0;
  /// 1-D tensors of slice bounds. If absent, item i is index i of `axis`, with that axis removed.
  ValueId starts{};
  ValueId ends{};
};

using Operand = std::variant<ValueId, TensorList, SplitTensor>;
using Operands = std::vector<Operand>;

inline Operands as_operands(const Values& values) { return {values.begin(), values.end()}; }

/// Fails if an operand is a sequence or is omitted.
Result<Values> as_tensors(Span<const Operand> operands);

/// Stacks a sequence's items, which must have the same shape, along a new first axis.
ValueId stacked(Emitter& emitter, const Operand& sequence);
/// Appends the slices of `layers` along its first axis to `sequence`.
SplitTensor extended(Emitter& emitter, const Operand& sequence, ValueId layers);

/// The error for reading a loop-carried sequence inside the loop's body.
Error append_only_error();

}  // namespace tenon::onnx
