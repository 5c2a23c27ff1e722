#include <tenon/cpp/backend.hpp>

#include "driver/allocator.hpp"
#include "generator.hpp"

namespace tenon::opencl {
namespace {

class Context final : public BackendContext {
 public:
  Context(Device& device, Queue queue) : device_(&device), queue_(std::move(queue)) {}

  Result<std::unique_ptr<Allocator>> create_allocator() override {
    return std::make_unique<DeviceAllocator>(*device_, queue_);
  }
  Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
    return std::make_unique<Generator>(*device_, queue_);
  }

 private:
  Device* device_;
  Queue queue_;
};

class OpenClBackend final : public Backend {
 public:
  explicit OpenClBackend(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    TENON_TRY_ASSIGN(auto device, Device::open(host, options));
    return std::make_unique<OpenClBackend>(std::move(device));
  }

  Result<std::unique_ptr<BackendContext>> create_context() override {
    TENON_TRY_ASSIGN(Queue queue, Queue::create(*device_));
    return std::make_unique<Context>(*device_, std::move(queue));
  }

 private:
  std::unique_ptr<Device> device_;
};

}  // namespace
}  // namespace tenon::opencl

TENON_EXPORT_BACKEND(tenon::opencl::OpenClBackend)
