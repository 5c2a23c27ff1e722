// The operator registry. Each file in ops/ defines a table of Operator entries.
#pragma once

#include "base/machine.hpp"
#include "build_options.hpp"
#include "fusion/pattern.hpp"

namespace tenon::cpu {

/// The arguments for creating a kernel, or for specialising it to concrete shapes.
struct Request {
  const Machine& machine;
  const KernelArgs& args;
  Pattern pattern;

  Node head() const { return pattern.head; }
  /// The head must have constant weights.
  Magnitudes weight_magnitudes() const;
  /// The value's index in RunArgs. For an absent value, RunArgs::input returns null at this index.
  size_t index_of(Value value) const { return value ? args.group().input_index(value) : SIZE_MAX; }
};

/// Reserves scratch memory for a backward kernel. Returns the index to pass to RunArgs::scratch.
inline Result<size_t> add_backward_scratch(const Request& request, size_t size) {
  return request.args.add_scratch(size, TENON_SPACE_HOST, TENON_LIFETIME_BACKWARD);
}

using Specializer = std::function<Result<Executable>(const Request&)>;

/// The descriptions of supported element types that appear in docs/reference/operators.md.
namespace types {
inline constexpr const char* float32 = "float32";
inline constexpr const char* float_gemm = "float32, also with quantised weights";
inline constexpr const char* quantized = "quantised";
inline constexpr const char* float_or_quantized = "float32; quantised";
inline constexpr const char* reals = "float32, float64; quantised";
inline constexpr const char* numbers = "float32, float64, integers; quantised";
inline constexpr const char* reduced = "float32, float64, integers but uint64; quantised";
inline constexpr const char* multiplied = "float32, float64, integers but uint64";
inline constexpr const char* conversions = "between float32 and 8 or 16 bits";
inline constexpr const char* tables = "a quantised table to float32";
inline constexpr const char* resized = "float32, int8, uint8, quantised; any type for nearest";
inline constexpr const char* any = "any of 8 bits or more";
inline constexpr const char* plain = "any of 8 bits or more, not quantised";
inline constexpr const char* as_in_onnx = "all that the operator takes";
}  // namespace types

struct TypeConstraint {
  const char* types = types::float32;
  bool (*test)(Node node) = is_float32;
};

struct Operator {
  std::string_view name;
  /// Optional. Returns why the backend cannot run the node, or null if it can.
  const char* (*unsupported_reason)(Node node) = nullptr;
  Fusions (*fusions)(Node node) = nullptr;
  /// Optional. Prepacks the constants once, and returns a function to use in place of `specialize`.
  Result<Specializer> (*pack)(const Request& request) = nullptr;
  Result<Executable> (*specialize)(const Request& request) = nullptr;
  bool is_elementwise = false;  ///< If so, it runs in an `elementwise_group`.
  bool flushes_subnormals = false;
  /// The element types that this entry handles. An operator may have several entries.
  TypeConstraint takes{};
  /// Optional. Whether the kernel never reads this input of the group at run time.
  bool (*ignores_input)(Group group, size_t index) = nullptr;
  /// Optional. The input, if any, that this output may overwrite in place.
  Value (*inplace_input)(Node head, size_t output) = nullptr;
  /// Optional. A constant, if any, that the kernel reads at run time from wherever the model has
  /// it, at any alignment.
  Value (*reads_in_place)(Node head) = nullptr;
  /// Optional. Adds further layers to the pattern.
  void (*extend)(Pattern& pattern, const PatternSearch& search) = nullptr;
};

using Operators = std::vector<Operator>;

constexpr bool has_kept_name(const Operator& op) { return is_kept(op.name); }

/// Returns the entries of a table that `-Doperators` keeps.
template <Operators (*Table)()>
Operators kept() {
  const auto& entries = kept_entries<Table, has_kept_name>;
  return {entries.begin(), entries.end()};
}

Operators convolutions();
Operators transposed_convolutions();
Operators matmuls();
Operators block_matmuls();
Operators causal_attention();
Operators position_operators();
Operators recurrent_layers();
Operators pools();
Operators elementwise();
Operators reductions();
Operators normalizations();
Operators movements();
Operators gathers();
Operators masks();
Operators generators();
Operators top_k();
Operators suppressions();
Operators detections();
Operators resizes();
Operators grid_sample();
Operators roi_align();
Operators signals();
Operators integer_convolutions();
Operators integer_transposed_convolutions();
Operators integer_matmuls();
Operators plain_matmuls();
Operators dynamic_quantization();
Operators integer_pools();
Operators weight_gradients();
Operators activation_gradients();
Operators pool_gradients();
Operators row_gradients();
Operators gather_gradient();
Operators resize_gradient();
Operators losses();
Operators optimizers();

Operators all_operators();

}  // namespace tenon::cpu
