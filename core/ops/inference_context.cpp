#include "ops/inference_context.hpp"

namespace tenon::core {

TensorType NodeReader::input(size_t index) const {
  const TensorType& type = graph_->values[node_->inputs[index]].type;
  return type.quantization ? TensorType{TENON_FLOAT32, type.dims} : type;
}

std::optional<Dims> NodeReader::integers(size_t index) const {
  if (!has_input(index)) return std::nullopt;
  const Value& value = graph_->values[node_->inputs[index]];
  if (!value.data || value.type.quantization) return std::nullopt;
  return read_integers(*value.data, value.type.element);
}

std::optional<std::vector<float>> NodeReader::floats(size_t index) const {
  if (!has_input(index)) return std::nullopt;
  const Value& value = graph_->values[node_->inputs[index]];
  return value.data ? read_floats(*value.data, value.type.element) : std::nullopt;
}

std::optional<Bytes> NodeReader::contents(size_t index) const {
  if (!has_input(index)) return std::nullopt;
  const Value& value = graph_->values[node_->inputs[index]];
  if (!value.data || value.type.quantization) return std::nullopt;
  return value.data->bytes;
}

}  // namespace tenon::core
