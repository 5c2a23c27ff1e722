// Validates the C structs from an application or importer, and converts them to the IR.
#pragma once

#include <functional>

#include "base/abi.hpp"
#include "host/parameter_store.hpp"
#include "ir/builder.hpp"

namespace tenon::core {

/// A null pointer gives TensorType::unknown().
[[nodiscard]] Result<TensorType> read_type(const tenon_tensor_type* foreign);
[[nodiscard]] Result<TensorType> read_type(const tenon_tensor_type* foreign, ParameterStore& store);
std::vector<std::string> read_dim_names(const tenon_tensor_type* foreign);

/// Returns the subgraph that a TENON_ATTRIBUTE_GRAPH's `data` refers to.
using GraphFinder = std::function<Result<Subgraph>(const void* data)>;

/// The node's outputs are left empty.
[[nodiscard]] Result<Node> read_node(const tenon_new_node& foreign, const GraphFinder& find_graph);
[[nodiscard]] Result<std::vector<NewOutput>> read_outputs(const tenon_new_node& foreign);

/// Fails if `items` is null and `count` is not zero.
template <class T>
[[nodiscard]] Result<std::span<const T>> read_array(const T* items, uint64_t count,
                                                    std::string_view what) {
  if (!items && count != 0) return invalid("{} is NULL", what);
  return std::span<const T>(items, count);
}

/// Reads an array of pointers to structs, applying read_struct to each.
template <class Struct>
[[nodiscard]] Result<std::vector<Struct>> read_structs(const Struct* const* items, uint64_t count,
                                                       std::string_view what) {
  TRY_ASSIGN(const auto pointers, read_array(items, count, what));
  return transformed(pointers, read_struct<Struct>);
}

/// A null string is read as "".
[[nodiscard]] Result<std::vector<std::string>> read_texts(const char* const* items, uint64_t count,
                                                          std::string_view what);

}  // namespace tenon::core
