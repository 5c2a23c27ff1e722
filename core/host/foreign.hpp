// Copies what an application or an importer describes in C structs into the IR, checking it.
#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace tenon::core {

/// Null gives a type about which nothing is known.
[[nodiscard]] Result<TensorType> read_type(const tenon_tensor_type* foreign);
std::vector<std::string> read_dim_names(const tenon_tensor_type* foreign);

/// Gives the graph that the data of a TENON_ATTRIBUTE_GRAPH stands for.
using GraphFinder = std::function<Result<Subgraph>(const void* data)>;

/// The node's outputs are left empty.
[[nodiscard]] Result<Node> read_node(const tenon_new_node& foreign, const GraphFinder& find_graph);
[[nodiscard]] Result<std::vector<NewOutput>> read_outputs(const tenon_new_node& foreign);

/// An array that may be null only if it is empty.
template <class T>
[[nodiscard]] Result<std::span<const T>> read_array(const T* items, uint64_t count,
                                                    std::string_view what) {
  if (!items && count != 0) return invalid("{} is NULL", what);
  return std::span<const T>(items, count);
}

}  // namespace tenon::core
