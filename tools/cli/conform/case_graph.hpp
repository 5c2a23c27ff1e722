// Builds the graph of a test case, and generates random inputs for it.
#pragma once

#include <random>

#include "conform/case_spec.hpp"
#include "tensors/tensor.hpp"

namespace tenon::cli::conform {

using Tensors = std::vector<Tensor>;

/// The sizes of the dynamic dimensions in one run.
struct DynamicDims {
  int64_t growth = 0;                       ///< Added to the size in the case.
  std::optional<size_t> broadcast_input{};  ///< This input gets size 1, to test broadcasting.
};

class CaseGraph {
 public:
  /// Fails if the operands are invalid for the operators. If `is_dynamic`, axis 0 of the first
  /// input is declared dynamic, as is axis 0 of every input where it has the same size.
  static Result<CaseGraph> build(const CaseSpec& spec, uint32_t seed, bool is_dynamic = false);

  const GraphBuilder& builder() const { return builder_; }
  /// Returns new random values on each call.
  Result<Tensors> inputs(DynamicDims dynamic_dims = {});

 private:
  struct Source {
    TensorType type;
    Range range;
    bool is_dynamic = false;
    ValueId value{};
  };

  CaseGraph(GraphBuilder builder, const TypeVariant& variant, uint32_t seed, bool is_dynamic)
      : builder_(std::move(builder)), variant_(&variant), random_(seed), is_dynamic_(is_dynamic) {}

  Status add_step(const Step& step);
  Result<ValueId> add_operand(const Operand& operand, const std::vector<ValueId>& earlier);
  Result<ValueId> add_literal(const Operand& operand) const;
  Result<ValueId> add_input(Source source, bool may_be_dynamic);
  Source source_for(const Operand& operand, const std::vector<ValueId>& earlier) const;
  TensorType quantized_result(const Step& step, ValueId first) const;
  Result<Tensor> fill(const Source& source, const Dims& dims);

  GraphBuilder builder_;
  const TypeVariant* variant_;
  std::mt19937 random_;
  bool is_dynamic_;
  std::vector<Source> inputs_;
  std::vector<ValueId> results_;
};

}  // namespace tenon::cli::conform
