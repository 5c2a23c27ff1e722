#include "api/handles.hpp"
#include "session/caller_tensor.hpp"

using namespace tenon::core;

namespace {

// Validates the caller's tensor, and calls `copy(type, bytes)`.
template <class Copy>
Result<> with_tensor(const tenon_host_tensor* given, const Copy& copy) {
  const tenon_host_tensor tensor = read_struct(given);
  TensorType type{.element = read_struct(tensor.type).element, .has_rank = false};
  if (tenon_element_bits(type.element) == 0) return invalid("the tensor's element type is unknown");
  TRY_ASSIGN(const DimsView dims,
             with_context(given_dims(tensor.type, type), [] { return "the buffer"; }));
  TRY_ASSIGN(const auto bytes, given_bytes(tensor, type.element, dims));
  type.dims.assign(dims.begin(), dims.end());
  type.has_rank = true;
  return copy(type, bytes);
}

}  // namespace

tenon_status tenon_device_buffer_create(tenon_runtime* runtime,
                                        const tenon_device_buffer_args* args,
                                        tenon_device_buffer** out, const tenon_sink* errors) {
  return entry(runtime && args && out, errors, [&] {
    const tenon_device_buffer_args given = read_struct(args);
    return hand_over(DeviceBuffer::create(runtime->object, text_or(given.backend), given.size),
                     out);
  });
}

void tenon_device_buffer_release(tenon_device_buffer* buffer) { delete buffer; }

tenon_status tenon_device_buffer_write(tenon_device_buffer* buffer, const tenon_host_tensor* from,
                                       const tenon_sink* errors) {
  return entry(buffer && from, errors, [&] {
    return with_tensor(from, std::bind_front(&DeviceBuffer::write, buffer->object.get()));
  });
}

tenon_status tenon_device_buffer_read(tenon_device_buffer* buffer, const tenon_host_tensor* to,
                                      const tenon_sink* errors) {
  return entry(buffer && to, errors, [&] {
    return with_tensor(to, std::bind_front(&DeviceBuffer::read, buffer->object.get()));
  });
}
