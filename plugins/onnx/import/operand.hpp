// What a name in the file can stand for. The graph has only tensors, so a sequence exists only
// here, as a recipe for its items.
#pragma once

#include "import/emitter.hpp"

namespace tenon::onnx {

/// A sequence of known length.
struct TensorList {
  Values values{};
  /// Inside a loop's body: the items come after those of this carried sequence, which are hidden.
  std::optional<size_t> appends_to{};
};

/// A sequence of any length, cut from one tensor along `axis`.
struct SplitTensor {
  ValueId whole{};
  int64_t axis = 0;
  /// Lists of the pieces' bounds. Without them each piece is one index, and lacks the axis.
  ValueId starts{};
  ValueId ends{};
};

using Operand = std::variant<ValueId, TensorList, SplitTensor>;
using Operands = std::vector<Operand>;

inline Operands as_operands(const Values& values) { return {values.begin(), values.end()}; }

/// Unsupported if one of them is a sequence, and invalid if one is absent.
Result<Values> as_tensors(Span<const Operand> operands);

/// The items of a sequence, along a new first axis. They must have one shape.
ValueId stacked(Emitter& emitter, const Operand& sequence);
/// A sequence with more items at its end, which lie along the first axis of `layers`.
SplitTensor extended(Emitter& emitter, const Operand& sequence, ValueId layers);

/// Why a sequence with hidden items cannot be used.
Error append_only_error();

}  // namespace tenon::onnx
