#include "driver/device.hpp"

#include <algorithm>

namespace tenon::opencl {

Result<std::unique_ptr<Device>> Device::open(Host host, const Options& options) {
  TENON_TRY_ASSIGN(DeviceInfo info, choose_device(options["device"]));
  TENON_TRY_ASSIGN(const Tuning tuning, Tuning::choose(options["tuning"], info));
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(info.platform), 0};
  TENON_TRY_ASSIGN(OwnedContext context,
                   make<OwnedContext>("clCreateContext", clCreateContext, &properties[0], 1,
                                      &info.id, nullptr, nullptr));
  return std::make_unique<Device>(host, std::move(info), tuning, std::move(context),
                                  BinaryCache(options["cache"]));
}

Device::Device(Host host, DeviceInfo info, Tuning tuning, OwnedContext context, BinaryCache cache)
    : info_(std::move(info)),
      tuning_(tuning),
      context_(std::move(context)),
      programs_(host, context_.get(), info_, tuning_, std::move(cache)) {
  host.log(TENON_LOG_DEBUG, concat("opencl: using ", description()));
}

std::string Device::description() const {
  return concat(info_.name, ", ", tuning_.name, " tuning, ", info_.driver);
}

// Kernels receive a tensor's offset in its buffer as a 32-bit count of floats.
uint64_t Device::max_alloc_size() const {
  return std::min<uint64_t>(info_.max_alloc_size, UINT32_MAX * sizeof(float));
}

// Kernels index with int, and the last tile may extend past the end, so leave some headroom.
int64_t Device::max_tensor_elements() const {
  return static_cast<int64_t>(std::min(max_alloc_size() / sizeof(float), uint64_t{1} << 30U));
}

Result<OwnedBuffer> Device::create_buffer(cl_mem_flags flags, uint64_t size,
                                          const void* bytes) const {
  if (size > max_alloc_size())
    return fail(TENON_OUT_OF_MEMORY, "cannot allocate ", size, " bytes: the device allows ",
                max_alloc_size(), " in one block");
  return make<OwnedBuffer>("clCreateBuffer", clCreateBuffer, context(), flags, size,
                           const_cast<void*>(bytes))
      .context("allocating ", size, " bytes");
}

Result<OwnedBuffer> Device::allocate(uint64_t size) const {
  return create_buffer(CL_MEM_READ_WRITE, size, nullptr);
}

Result<OwnedBuffer> Device::upload(Span<const std::byte> bytes) const {
  std::vector<std::byte> padded(bytes.size() + extra_bytes);
  std::ranges::copy(bytes, padded.begin());
  return create_buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, padded.size(), padded.data());
}

Result<SharedBuffer> Device::share(Span<const std::byte> packed) {
  const std::scoped_lock lock(mutex_);
  if (SharedBuffer known = shared_[packed.data()].lock()) return known;
  std::erase_if(shared_, [](const auto& entry) { return entry.second.expired(); });
  // A CPU device can read the weights in place, without a copy.
  const cl_mem_flags source =
      (info_.type & CL_DEVICE_TYPE_CPU) != 0 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
  TENON_TRY_ASSIGN(SharedBuffer buffer,
                   create_buffer(CL_MEM_READ_ONLY | source, packed.size(), packed.data()));
  shared_[packed.data()] = buffer;
  return buffer;
}

}  // namespace tenon::opencl
