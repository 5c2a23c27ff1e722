// Conversions between Python objects and the types of tenon's C++ API.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <tenon/cpp/train.hpp>

namespace tenon::python {

namespace py = pybind11;

/// Carries an Error to module.cpp, which raises the Python exception for its status code.
struct ErrorException : std::exception {
  explicit ErrorException(Error cause) : error(std::move(cause)) {}
  Error error;
};

inline void or_throw(const Status& status) {
  if (!status) throw ErrorException(status.error());
}

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw ErrorException(result.error());
  return *std::move(result);
}

/// Calls `work` with the GIL released, and throws if it returns an error.
template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release released;
  return or_throw(work());
}

/// Decodes UTF-8 and replaces invalid bytes, which names from a model file may contain.
inline py::str text_of(std::string_view text) {
  return py::bytes(text).attr("decode")("utf-8", "replace");
}

inline py::dtype dtype_of(tenon_element element) {
  if (element == TENON_BFLOAT16 || tenon_element_bits(element) < 8)
    throw ErrorException(unsupported("NumPy has no dtype for ", tenon_element_name(element)));
  return py::dtype(tenon_element_name(element));
}

inline tenon_element element_named(const std::string& name) {
  for (tenon_element element = TENON_FLOAT32; element <= TENON_INT4; ++element)
    if (tenon_element_bits(element) != 0 && name == tenon_element_name(element)) return element;
  throw ErrorException(unsupported("tenon has no element type ", name));
}

/// Borrows the data of `array`, which must be C-contiguous, aligned and in native byte order.
inline BatchTensor tensor_of(const py::array& array) {
  const py::dtype type = array.dtype();
  // A fast path for common dtypes: asking NumPy for the name takes longer than a small model's run.
  constexpr std::tuple<char, int, tenon_element> common[] = {
      {'f', 4, TENON_FLOAT32}, {'i', 8, TENON_INT64}, {'i', 1, TENON_INT8}, {'u', 1, TENON_UINT8}};
  const auto* known = std::ranges::find_if(common, [&](const auto& entry) {
    return std::get<0>(entry) == type.kind() && std::get<1>(entry) == array.itemsize();
  });
  return {known != std::end(common) ? std::get<2>(*known)
                                    : element_named(type.attr("name").cast<std::string>()),
          Dims(array.shape(), array.shape() + array.ndim()), array.data(),
          static_cast<size_t>(array.nbytes())};
}

inline Span<const std::byte> bytes_of(const BatchTensor& tensor) {
  return {static_cast<const std::byte*>(tensor.data), tensor.size};
}

/// Returns the keyword arguments of tenon.Port.
inline py::dict port_of(Value value) {
  const TypeView type = value.type();
  py::list shape;
  for (size_t axis = 0; axis < type.rank(); ++axis) {
    const std::string_view name = type.dim_name(axis);
    shape.append(type.dims()[axis] != TENON_OPEN_DIM ? py::object(py::int_(type.dims()[axis]))
                 : name.empty()                      ? py::object(py::none())
                                                     : py::object(text_of(name)));
  }
  py::dict port(py::arg("name") = text_of(value.name()),
                py::arg("element") = tenon_element_name(type.element()),
                py::arg("shape") = type.has_rank() ? py::object(py::tuple(shape)) : py::none(),
                py::arg("is_optional") = value.has_default() || value.is_fed());
  if (const tenon_quantization* parameters = type.quantization();
      parameters && parameters->count == 1) {
    port["scale"] = parameters->scales[0];
    port["zero_point"] = parameters->zero_points ? parameters->zero_points[0] : 0;
  }
  return port;
}

inline py::list ports_of(ValueList values) {
  py::list ports;
  for (const Value value : values) ports.append(port_of(value));
  return ports;
}

inline py::tuple ports_of(Signature signature) {
  return py::make_tuple(ports_of(signature.inputs()), ports_of(signature.outputs()),
                        ports_of(signature.states()));
}

/// Reads `options[key]`, if there is one.
template <class T>
void read_option(const py::dict& options, const char* key, T& into) {
  if (options.contains(key)) into = options[key].cast<T>();
}

/// Converts the dictionary `options[key]`, if there is one, to a list of `Pair{key, value}`.
template <class Pair, class Second = std::string>
std::vector<Pair> read_pairs(const py::dict& options, const char* key) {
  std::vector<Pair> pairs;
  if (options.contains(key))
    for (const auto& [first, second] : options[key].cast<py::dict>())
      pairs.push_back({py::cast<std::string>(first), py::cast<Second>(second)});
  return pairs;
}

inline SessionOptions session_options(const py::dict& given) {
  SessionOptions options{.shapes = read_pairs<InputShape, Dims>(given, "shapes"),
                         .feeds = read_pairs<Feed>(given, "feed")};
  read_option(given, "backends", options.backends);
  read_option(given, "scheduler", options.scheduler);
  read_option(given, "executor", options.executor);
  read_option(given, "planner", options.planner);
  read_option(given, "strict", options.strict);
  read_option(given, "costs", options.costs);
  read_option(given, "time_limit_ms", options.time_limit_ms);
  using Rule = std::pair<std::string, std::string>;
  for (const auto& [op, backend] : read_pairs<Rule>(given, "place_ops"))
    options.rules.push_back({.op = op, .backend = backend});
  for (const auto& [nodes, backend] : read_pairs<Rule>(given, "place_nodes"))
    options.rules.push_back({.nodes = nodes, .backend = backend});
  return options;
}

}  // namespace tenon::python
