#include "import/layers.hpp"

namespace tenon::gguf {
namespace {

// The first version of Gemm whose A may have more than two axes.
constexpr uint32_t batched_gemm_version = 29;

Result<const TensorRecord*> find_tensor(const ModelFile& file, const std::string& tensor) {
  const auto found = file.tensors.find(tensor);
  if (found == file.tensors.end()) return invalid("the tensor '", tensor, "' is missing");
  return &found->second;
}

// `record` is a vector or a matrix, whose rows have from 1 to 2^40 elements.
Result<Bytes> tensor_bytes(Bytes data, const TensorRecord& record, const StorageType& type) {
  if (record.dims.back() % type.block_size != 0)
    return invalid("its rows of ", record.dims.back(), " are not whole ", type.name, " blocks of ",
                   type.block_size);
  const uint64_t row_bytes = record.dims.back() / type.block_size * type.block_bytes;
  const uint64_t rows = record.dims.size() == 2 ? record.dims[0] : 1;
  if (record.offset > data.size() || rows > (data.size() - record.offset) / row_bytes)
    return invalid("the file is truncated or damaged: ", rows, " rows of ", row_bytes,
                   " bytes at offset ", record.offset, " overrun its ", data.size(),
                   " bytes of data");
  return data.subspan(record.offset, rows * row_bytes);
}

}  // namespace

Result<int64_t> Layers::rows(const std::string& layer) const {
  TENON_TRY_ASSIGN(const TensorRecord* record, find_tensor(*file_, layer + ".weight"));
  if (record->dims.size() == 2 && record->dims[0] > 0) return record->dims[0];
  return invalid("the tensor '", layer, ".weight' has shape ", record->dims,
                 ", but must be a matrix");
}

Result<ValueId> Layers::embedding(const std::string& layer, const Dims& dims, ValueId ids) {
  TENON_TRY_ASSIGN(const Stored table, stored(layer + ".weight", dims));
  TENON_TRY_ASSIGN(const ValueId picked, add(layer, {"Gather", {table.constant, ids}}));
  return as_floats(layer + "/float", table, picked);
}

Result<ValueId> Layers::linear(const std::string& layer, const Dims& dims, ValueId x,
                               const std::string& tied) {
  const std::string& owner = has(layer) || tied.empty() ? layer : tied;
  TENON_TRY_ASSIGN(const Stored weights, stored(owner + ".weight", dims));
  ValueId bias;
  if (file_->tensors.contains(layer + ".bias")) {
    TENON_TRY_ASSIGN(bias, vector(layer + ".bias", dims[0]));
  }
  if (weights.type.is_quantized())
    return add(layer, {.op = "MatMulNBits",
                       .inputs = {x, weights.constant, bias},
                       .attributes = weights.packing(),
                       .domain = TENON_DOMAIN_TENON});
  TENON_TRY_ASSIGN(const ValueId floats, as_floats(layer + "/float", weights, weights.constant));
  return add(layer, {.op = "Gemm",
                     .inputs = {x, floats, bias},
                     .attributes = {{"transB", int64_t{1}}},
                     .version = batched_gemm_version});
}

Result<ValueId> Layers::vector(const std::string& tensor, int64_t size) {
  TENON_TRY_ASSIGN(const Stored items, stored(tensor, {size}));
  return as_floats(tensor + "/float", items, items.constant);
}

Status Layers::check_all_used() const {
  for (const auto& [name, record] : file_->tensors)
    if (!used_.contains(name))
      return unsupported("the tensor '", name, "' is not supported in this architecture");
  return {};
}

Result<ValueId> Layers::add(const std::string& name, NewNode node) const {
  node.name = name;
  TENON_TRY_ASSIGN(const auto outputs, builder_.add_node(node));
  return outputs[0];
}

Result<Layers::Stored> Layers::stored(const std::string& tensor, const Dims& dims) {
  TENON_TRY_ASSIGN(const TensorRecord* record, find_tensor(*file_, tensor));
  if (record->dims != dims)
    return invalid("the tensor '", tensor, "' has shape ", record->dims, ", but the keys give ",
                   dims);
  const std::string context = concat("tensor '", tensor, "'");
  TENON_TRY_ASSIGN(const StorageType type, find_storage_type(record->type).context(context));
  TENON_TRY_ASSIGN(const Bytes bytes, tensor_bytes(file_->data, *record, type).context(context));
  TensorType layout{type.element, dims};
  if (type.is_quantized()) layout.dims.back() = dims.back() / type.block_size * type.block_bytes;
  TENON_TRY_ASSIGN(const ValueId constant, builder_.add_constant(tensor, layout, bytes));
  used_.insert(tensor);
  return Stored{constant, type, dims.back()};
}

Result<ValueId> Layers::as_floats(const std::string& name, const Stored& tensor,
                                  ValueId rows) const {
  if (tensor.type.element == TENON_FLOAT32) return rows;
  if (!tensor.type.is_quantized())
    return add(name, {"Cast", {rows}, {{"to", int64_t{TENON_FLOAT32}}}});
  return add(name, {.op = "DequantizeRows",
                    .inputs = {rows},
                    .attributes = tensor.packing(),
                    .domain = TENON_DOMAIN_TENON});
}

}  // namespace tenon::gguf
