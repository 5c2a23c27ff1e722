// The parts of an ONNX file that the importer uses. Names and weights point into the file.
#pragma once

#include <tenon/cpp/builder.hpp>

namespace tenon::onnx {

using Bytes = Span<const std::byte>;
using Name = std::string_view;
/// A message as the file has it, without its tag and length.
using Encoded = std::string_view;

/// Bytes that are used where they lie, or that had to be decoded.
struct Contents {
  Bytes borrowed{};
  std::vector<std::byte> decoded{};

  Bytes bytes() const { return decoded.empty() ? borrowed : Bytes(decoded); }
};

struct TensorProto {
  Name name;
  TensorType type;
  Contents contents;
  bool is_external = false;
  Name location, offset, length;  ///< Of external data. The numbers are decimal, and optional.
  /// A sparse tensor has two parts, values and indices, in place of contents.
  std::vector<TensorProto> sparse_parts;
  Encoded encoded;
};

struct ValueInfoProto {
  Name name;
  std::optional<TensorType> type;  ///< Absent unless it is declared as a dense tensor.
  std::vector<Encoded> dimensions{};
};

struct GraphProto;

struct AttributeProto {
  Name name;
  Name reference;  ///< Inside a function: the caller's attribute that stands in for this one.
  std::optional<Attribute::Data> plain;  ///< Numbers and strings.
  std::optional<TensorProto> tensor;
  std::vector<GraphProto> graphs;
  Encoded encoded;
};

struct NodeProto {
  Name name, op, domain, overload;
  std::vector<Name> inputs, outputs;  ///< An empty name leaves an operand out.
  std::vector<AttributeProto> attributes;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs, outputs, value_infos;
};

struct OpsetProto {
  Name domain;
  int64_t version = 0;
};

struct FunctionProto {
  Name name, domain, overload;
  GraphProto body;  ///< Its inputs and outputs have no types.
  std::vector<AttributeProto> defaults;
  std::vector<OpsetProto> opsets;
};

struct ModelProto {
  int64_t ir_version = 0;
  std::vector<OpsetProto> opsets;
  GraphProto graph;
  std::vector<FunctionProto> functions;
};

/// Checks the encoding only. The default domain is always given as "".
Result<ModelProto> parse_model(Bytes file);

}  // namespace tenon::onnx
