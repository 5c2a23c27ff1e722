// Reads a TensorProto as dense bytes, whether it is inline, external or sparse.
#pragma once

#include <tenon/cpp/importer.hpp>

#include <map>

#include "format/proto.hpp"

namespace tenon::onnx {

/// Fails for an element type that tenon does not support, such as string.
Status check_element(tenon_element element);

/// Wraps a number as a scalar tensor, or a list as a 1-D one. The result borrows from `value`.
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
