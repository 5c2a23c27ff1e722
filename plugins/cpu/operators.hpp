// The operators that this backend runs. Each family lists its own.
#pragma once

#include "machine.hpp"
#include "pattern.hpp"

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

using Specializer = std::function<Result<Executable>(const Request&)>;

struct Operator {
  std::string_view name;
  /// Why the node is declined, or null. May itself be null.
  const char* (*objection)(Node node) = nullptr;
  Fusions (*fusions)(Node node) = nullptr;
  /// Packs the constants, which a run then does not need. Null where `specialize` is enough.
  Result<Specializer> (*pack)(const Request& request) = nullptr;
  Result<Executable> (*specialize)(const Request& request) = nullptr;
  bool is_elementwise = false;  ///< So it may work in place.
  /// Whether this entry is the one for the node's element types. Several may share a name.
  bool (*takes)(Node node) = is_float32;
};

using Operators = std::vector<Operator>;

Operators convolutions();
Operators transposed_convolutions();
Operators matrix_products();
Operators pools();
Operators elementwise();
Operators reductions();
Operators movements();
Operators selections();
Operators resizes();
Operators integer_convolutions();
Operators integer_matrix_products();
Operators dynamic_quantization();
Operators integer_pools();
Operators integer_elementwise();

}  // namespace tenon::cpu
