#include "execute/host_tensor.hpp"

namespace tenon::core {

Result<> HostTensor::resize(const TensorType& type) {
  const uint64_t size = byte_size(type);
  if (is_borrowed() && size > borrowed_.size())
    return invalid("output '{}' takes {} bytes, but its buffer has {}", *output_name_, size,
                   borrowed_.size());
  if (!is_borrowed() && (!own_ || size > own_->size())) {
    // Doubling amortises steady growth, and untouched pages cost no physical memory.
    auto larger = AlignedBytes::allocate(std::max<uint64_t>(size, 2 * memory().size()));
    if (!larger) larger = AlignedBytes::allocate(size);
    if (!larger) return Failure(larger.error());
    own_ = std::make_shared<const AlignedBytes>(std::move(*larger));
  }
  view_.type = type;
  view_.bytes = memory().first(size);
  return {};
}

Result<> HostTensor::assign(const BoundInput& source) {
  TRY(resize(source.type));
  if (source.bytes.data() != data()) std::ranges::copy(source.bytes, data());
  return {};
}

void HostTensor::borrow(std::span<std::byte> memory, const std::string* output_name) {
  borrowed_ = memory;
  output_name_ = output_name;
}

}  // namespace tenon::core
