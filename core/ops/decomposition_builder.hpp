#pragma once

#include "ir/builder.hpp"
#include "ops/inference_context.hpp"

namespace tenon::core {

/// Gives a decomposition the node to replace, and functions that add the replacement nodes. After
/// one apply() fails, later ones do nothing and finish() returns the error, so callers need no
/// checks in between.
class DecompositionBuilder : public NodeReader {
 public:
  /// The node's inputs are values of `builder`.
  DecompositionBuilder(GraphBuilder& builder, const Node& node)
      : NodeReader(builder.graph(), node), builder_(&builder) {}

  ValueId value(size_t input) const { return node().input(input); }
  /// For nodes and constants that the functions below cannot add.
  GraphBuilder& builder() { return *builder_; }

  /// Adds an ONNX operator with one output.
  ValueId apply(std::string_view op, std::vector<ValueId> inputs, Attributes attributes = {});
  /// Overloads for the common case. They keep vector construction out of the callers, for code
  /// size.
  ValueId apply(const char* op, std::initializer_list<ValueId> inputs);
  ValueId apply(const char* op, std::initializer_list<ValueId> inputs,
                std::initializer_list<Attribute> attributes);
  /// Adds a constant int64 list.
  ValueId list(const Dims& items) { return builder_->integers(items); }
  /// Adds a constant scalar, by default of the first input's element type.
  ValueId number(float item) { return number(item, input(0).element); }
  ValueId number(float item, tenon_element element);

  [[nodiscard]] Result<std::vector<ValueId>> finish(std::vector<ValueId> outputs) const;

 private:
  GraphBuilder* builder_;
  std::optional<Error> error_;
  size_t added_ = 0;
};

}  // namespace tenon::core
