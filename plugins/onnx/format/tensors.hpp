// The dense contents of a stored tensor, wherever and however the file keeps them.
#pragma once

#include <tenon/cpp/importer.hpp>

#include <map>

#include "format/proto.hpp"

namespace tenon::onnx {

/// Unsupported for a type that has no fixed width, or that tenon does not list.
Status check_element(tenon_element element);

/// A number as a scalar, or a list as a vector. The result borrows from `value`.
TensorProto as_tensor(const Attribute::Data& value);

class TensorReader {
 public:
  explicit TensorReader(const Import& import) : import_(import) {}

  /// The result may borrow from `tensor`.
  Result<Contents> read(const TensorProto& tensor);

 private:
  Result<Contents> read_external(const TensorProto& tensor, uint64_t size);
  Result<Contents> read_sparse(const TensorProto& tensor, uint64_t size);

  Import import_;
  std::map<Name, Bytes> external_files_;
};

}  // namespace tenon::onnx
