#include "train/caller_batch.hpp"

#include "base/abi.hpp"
#include "host/foreign.hpp"
#include "session/caller_tensor.hpp"

namespace tenon::core::train {

// `declared` is null for a target, whose shape is checked later by LossTerm::prepare.
Result<> CallerBatch::read_tensor(size_t index, const tenon_host_tensor& tensor,
                                  const TensorType* declared, bool needs_bytes) {
  const tenon_element element = declared ? declared->element : read_struct(tensor.type).element;
  if (!declared && element != TENON_FLOAT32 && element != TENON_INT64)
    return invalid("its element type is {}, but must be float32 or int64",
                   tenon_element_name(element));
  const TensorType any_shape{.element = element, .has_rank = false};
  TRY_ASSIGN(const DimsView dims, given_dims(tensor.type, declared ? *declared : any_shape));
  if (dims.empty() || element_count(dims) == 0) return invalid("it has no samples");
  if (index > 0 && dims[0] != samples())
    return invalid("it has {} samples, but the first input has {}", dims[0], samples());
  TensorType& type = types_[index];
  type.element = element;
  type.dims.assign(dims.begin(), dims.end());
  if (declared) type.quantization = declared->quantization;
  if (needs_bytes) {
    TRY_ASSIGN(bytes_[index], given_bytes(tensor, element, dims));
  }
  return {};
}

Result<> CallerBatch::read(const tenon_batch& given, const Graph& ports, size_t input_count,
                           bool needs_bytes) {
  TRY_ASSIGN(const auto inputs, read_array(given.inputs, given.input_count, "inputs"));
  TRY_ASSIGN(const auto targets, read_array(given.targets, given.target_count, "targets"));
  if (inputs.size() != input_count || targets.size() != ports.outputs.size())
    return invalid("the batch has {} inputs and {} targets, but needs {} and {}", inputs.size(),
                   targets.size(), input_count, ports.outputs.size());
  types_.resize(inputs.size() + targets.size());
  bytes_.resize(types_.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& declared = ports.values[ports.inputs[i].value];
    TRY(with_context(read_tensor(i, read_struct(inputs[i]), &declared.type, needs_bytes),
                     "input '{}'", declared.name));
  }
  for (size_t i = 0; i < targets.size(); ++i)
    TRY(with_context(read_tensor(input_count + i, read_struct(targets[i]), nullptr, needs_bytes),
                     "the target of '{}'", ports.outputs[i].name));
  return {};
}

Result<> CallerBatch::check_labels(std::span<const TargetInfo> targets) const {
  const auto all_bytes = std::span(bytes_).last(targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    const auto [classes, each] = targets[i];
    if (classes == 0) continue;
    const auto* labels = reinterpret_cast<const int64_t*>(all_bytes[i].data());
    for (int64_t at = 0; at < samples() * each; ++at)
      if (labels[at] < 0 || labels[at] >= classes)
        return invalid(
            "the label {} of the batch's sample {} is out of range: the model has {} "
            "classes, numbered from 0",
            labels[at], at / each, classes);
  }
  return {};
}

std::span<std::byte> CallerBatch::part(size_t tensor, int64_t first_sample, int64_t count) const {
  const size_t each = bytes_[tensor].size() / samples();
  return bytes_[tensor].subspan(first_sample * each, count * each);
}

}  // namespace tenon::core::train
