// The operators that this backend runs. Each family lists its own.
#pragma once

#include <algorithm>
#include <array>

#include "base/machine.hpp"
#include "fusion/pattern.hpp"
#include "kept_operators.hpp"

namespace tenon::cpu {

/// What a kernel is made or specialised from.
struct Request {
  const Machine& machine;
  const KernelArgs& args;
  Pattern pattern;

  Node head() const { return pattern.head; }
  /// Where a value stands among the run's inputs. An absent one gives an index that reads as null.
  size_t index_of(Value value) const { return value ? args.group().input_index(value) : SIZE_MAX; }
};

/// Gives the index to pass to RunArgs::scratch.
inline Result<size_t> add_backward_scratch(const Request& request, size_t size) {
  return request.args.add_scratch(size, TENON_SPACE_HOST, TENON_LIFETIME_BACKWARD);
}

using Specializer = std::function<Result<Executable>(const Request&)>;

/// How docs/operators.md puts what a kernel takes.
namespace types {
inline constexpr const char* float32 = "float32";
inline constexpr const char* float_gemm = "float32, also with quantised weights";
inline constexpr const char* quantized = "quantised";
inline constexpr const char* quantized_bytes = "quantised to 8 bits";
inline constexpr const char* conversions = "between float32 and quantised types";
inline constexpr const char* compared = "float32, int32, int64";
inline constexpr const char* bool_to_float = "bool to float32";
inline constexpr const char* tables = "a quantised table to float32";
inline constexpr const char* resized = "float32, and any type for nearest";
inline constexpr const char* any = "any of 8 bits or more";
inline constexpr const char* as_in_onnx = "all that the operator takes";
}  // namespace types

struct TypeConstraint {
  const char* types = types::float32;
  bool (*test)(Node node) = is_float32;
};

struct Operator {
  std::string_view name;
  /// Why the node is declined, or null. May itself be null.
  const char* (*unsupported_reason)(Node node) = nullptr;
  Fusions (*fusions)(Node node) = nullptr;
  /// Packs the constants, which a run then does not need. Null where `specialize` is enough.
  Result<Specializer> (*pack)(const Request& request) = nullptr;
  Result<Executable> (*specialize)(const Request& request) = nullptr;
  bool is_elementwise = false;  ///< So it may work in place.
  /// Whether this entry is the one for the node's element types. Several may share a name.
  TypeConstraint takes{};
  /// Whether a run leaves this input of the group unread. May be null.
  bool (*ignores_input)(Group group, size_t index) = nullptr;
  /// The input that this output of the group may lie over, if any. May be null.
  Value (*inplace_input)(Node head, size_t output) = nullptr;
};

using Operators = std::vector<Operator>;

/// The entries that the build keeps. They are chosen while compiling, so the code of the others is
/// never referred to.
template <Operators (*Table)()>
Operators kept() {
  static constexpr auto is_wanted = [](const Operator& op) { return is_kept(op.name); };
  static constexpr auto entries = [] {
    std::array<Operator, std::ranges::count_if(Table(), is_wanted)> chosen{};
    std::ranges::copy_if(Table(), chosen.begin(), is_wanted);
    return chosen;
  }();
  return {entries.begin(), entries.end()};
}

Operators convolutions();
Operators transposed_convolutions();
Operators matmuls();
Operators recurrent_layers();
Operators pools();
Operators elementwise();
Operators comparisons();
Operators reductions();
Operators movements();
Operators selections();
Operators resizes();
Operators integer_convolutions();
Operators integer_matmuls();
Operators dynamic_quantization();
Operators integer_pools();
Operators integer_elementwise();
Operators weight_gradients();
Operators activation_gradients();
Operators pool_gradients();
Operators row_gradients();
Operators gather_gradient();
Operators resize_gradient();
Operators losses();
Operators optimizers();

/// The entries of every family.
Operators all_operators();

}  // namespace tenon::cpu
