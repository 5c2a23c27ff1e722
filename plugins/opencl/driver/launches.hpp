// Builds an executable: the list of kernel launches that a node needs for one set of shapes.
#pragma once

#include <tenon/cpp/kernel.hpp>

#include "driver/arguments.hpp"
#include "driver/queue.hpp"

namespace tenon::opencl {

/// Says where to find a tensor at run time. The default value means an absent tensor.
struct TensorRef {
  enum class Kind { held, input, output, scratch };

  Kind kind = Kind::held;
  size_t index = 0;
  cl_mem held = nullptr;  ///< For Kind::held: a buffer that the kernel or the executable owns.
};

template <class T>
Span<const std::byte> bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const std::byte*>(items.data()), items.size() * sizeof(T)};
}

class Launches {
 public:
  using Preparation = std::function<Status(const RunArgs&, Queue&)>;

  Launches(Device& device, Queue& queue, const KernelArgs& args)
      : device_(&device), queue_(&queue), args_(&args) {}

  const Tuning& tuning() const { return device_->tuning(); }

  /// Returns an absent TensorRef for an absent value.
  TensorRef input(Value value) const;
  TensorRef output(Value value) const;
  Result<TensorRef> scratch(int64_t floats) const;
  /// Uploads `items` to a buffer that the executable owns.
  template <class T>
  Result<TensorRef> table(const std::vector<T>& items) {
    return upload(bytes_of(items));
  }

  /// Appends a launch of kernels/KERNEL.cl with at least `items` work items.
  template <class Params>
  Status add(const std::string& kernel, const Params& params, int64_t items,
             std::vector<TensorRef> tensors) {
    return add(kernel, &params, sizeof params, items, std::move(tensors));
  }
  /// Sets a function that each run calls on the host, before the first launch.
  void prepare_with(Preparation step) { work_->prepare = std::move(step); }

  Executable finish() &&;

 private:
  struct Launch {
    Status run(const RunArgs& args, Queue& queue) const;

    OwnedKernel kernel;
    size_t groups;
    std::vector<TensorRef> tensors;
  };

  struct Work {
    Preparation prepare;
    std::vector<OwnedBuffer> tables;
    std::vector<Launch> launches;
  };

  Result<TensorRef> upload(Span<const std::byte> bytes);
  Status add(const std::string& name, const void* params, size_t params_size, int64_t items,
             std::vector<TensorRef> tensors);

  Device* device_;
  Queue* queue_;
  const KernelArgs* args_;
  std::shared_ptr<Work> work_ = std::make_shared<Work>();
};

}  // namespace tenon::opencl
