#include "tensors/onnx_tensor.hpp"

#include <protozero/pbf_reader.hpp>

namespace tenon::cli {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

enum class TensorField : uint32_t {
  dims = 1,
  data_type = 2,
  float_data = 4,
  int32_data = 5,
  int64_data = 7,
  raw_data = 9,
  double_data = 10,
  uint64_data = 11,
  external_data = 13,
};

struct TensorProto {
  Dims dims;
  Dims data_type;     ///< Protobuf uses the last occurrence of a singular field.
  Dims integers;      ///< From int32_data, int64_data and uint64_data.
  std::string bytes;  ///< From raw_data, float_data and double_data, which share one encoding.
  bool is_external = false;
};

/// Repeated fields may come packed or one by one. protozero throws on any other wire type.
void read_integers(pbf_reader& reader, Dims& into) {
  if (reader.wire_type() == pbf_wire_type::varint) {
    into.push_back(reader.get_int64());
  } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
    for (const int64_t item : reader.get_packed_int64()) into.push_back(item);
  } else {
    throw protozero::unknown_pbf_wire_type_exception();
  }
}

void read_bytes(pbf_reader& reader, std::string& into) {
  const auto append = [&into](auto bits) {
    into.append(reinterpret_cast<const char*>(&bits), sizeof bits);
  };
  if (reader.wire_type() == pbf_wire_type::fixed32) {
    append(reader.get_fixed32());
  } else if (reader.wire_type() == pbf_wire_type::fixed64) {
    append(reader.get_fixed64());
  } else if (reader.wire_type() == pbf_wire_type::length_delimited) {
    into += reader.get_bytes();
  } else {
    throw protozero::unknown_pbf_wire_type_exception();
  }
}

Result<TensorProto> parse_tensor_proto(std::string_view file) try {
  TensorProto proto;
  for (pbf_reader reader(file.data(), file.size()); reader.next();) {
    switch (static_cast<TensorField>(reader.tag())) {
      case TensorField::dims:
        read_integers(reader, proto.dims);
        break;
      case TensorField::data_type:
        read_integers(reader, proto.data_type);
        break;
      case TensorField::int32_data:
      case TensorField::int64_data:
      case TensorField::uint64_data:
        read_integers(reader, proto.integers);
        break;
      case TensorField::float_data:
      case TensorField::double_data:
      case TensorField::raw_data:
        read_bytes(reader, proto.bytes);
        break;
      case TensorField::external_data:
        proto.is_external = true;
        [[fallthrough]];
      default:
        reader.skip();
    }
  }
  return proto;
} catch (const protozero::exception&) {
  return invalid("it is not an ONNX tensor, or it is cut short");
}

}  // namespace

Result<Tensor> read_onnx_tensor(std::string_view file) {
  TENON_TRY_ASSIGN(TensorProto proto, parse_tensor_proto(file));
  if (proto.data_type.empty()) return invalid("it is not an ONNX tensor: it has no element type");
  if (proto.is_external) return unsupported("it keeps its data in another file");
  TENON_TRY_ASSIGN(const ElementFormat* format,
                   format_of(static_cast<tenon_element>(proto.data_type.back())));
  // An integer holds, in its low bytes, the bits of one element or of two 4-bit ones.
  const size_t width = (format->bits() + 7) / 8;
  for (const int64_t& item : proto.integers)
    proto.bytes.append(reinterpret_cast<const char*>(&item), width);
  return Tensor::copy_of(*format, std::move(proto.dims), proto.bytes);
}

}  // namespace tenon::cli
