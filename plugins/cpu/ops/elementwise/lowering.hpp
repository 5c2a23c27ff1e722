// Elementwise operators are lowered to the steps of a TileProgram, so any group of them is one
// kernel.
#pragma once

#include "base/tile_builder.hpp"
#include "fusion/operators.hpp"

namespace tenon::cpu {

/// Lowers the nodes of a group, one after another.
class Lowering : public TileBuilder {
 public:
  explicit Lowering(const Request& request);

  bool is_computed_here(Value value) const {
    return request_->index_of(value) == request_->args.group().inputs().size();
  }
  /// The current node's input, as it is stored. `dims`, if given, is how it is broadcast.
  Slot stored(size_t input, std::optional<DimsView> dims = {});
  /// The same, but dequantised if it is quantised.
  Slot number(size_t input);
  /// A float32 constant that the kernel owns.
  Slot floats(std::vector<float> items, DimsView dims);

  /// Records the current node's result. A float is quantised if the node's output is.
  void set_result(Slot result);
  Executable executable() &&;

  Node node;

 private:
  /// An input of the program: an index into the group's inputs, unless it has items of its own.
  struct Source {
    size_t index = 0;
    std::vector<float> items{};
  };

  const Request* request_;
  std::vector<std::pair<Value, Slot>> values_;
  std::vector<Source> inputs_;
};

struct ElementwiseOperator {
  std::string_view name;
  Slot (*lower)(Lowering& to);
  TypeConstraint takes;
  const char* (*unsupported_reason)(Node node) = nullptr;
};
using ElementwiseOperators = std::vector<ElementwiseOperator>;

constexpr bool has_kept_operator(const ElementwiseOperator& op) { return is_kept(op.name); }

Span<const ElementwiseOperator> maths_operators();
Span<const ElementwiseOperator> arithmetic_operators();
Span<const ElementwiseOperator> conversion_operators();

inline bool is_quantized(Value value) { return value && value.type().quantization(); }
/// Whether any input or the output is quantised.
bool has_quantized_operand(Node node);
/// Whether every operand is float32, float64, bool, an integer of 8 bits or more, or has an
/// `integer_encoding_of`.
bool has_tile_types(Node node);

}  // namespace tenon::cpu
