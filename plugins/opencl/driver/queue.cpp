#include "driver/queue.hpp"

#include <bit>

namespace tenon::opencl {
namespace {

// Some drivers limit each grid dimension to 16 bits, and PoCL recompiles a kernel for larger ones.
constexpr size_t max_grid_width = 32768;

// Checks for a failure of work that was already enqueued. Drivers may allocate lazily, so memory
// errors keep their meaning. Anything else, even CL_OUT_OF_RESOURCES, is a device fault.
Status check_deferred(cl_int code, std::string_view call) {
  Status status = check(code, call);
  if (status || code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
    return status;
  return fail(TENON_DEVICE_LOST, "the device failed while running: ", status.error().message());
}

}  // namespace

Result<Queue> Queue::create(const Device& device) {
  TENON_TRY_ASSIGN(OwnedQueue queue, make<OwnedQueue>("clCreateCommandQueue", clCreateCommandQueue,
                                                      device.context(), device.info().id, 0));
  return Queue(std::move(queue), device.tuning().group_size);
}

Status Queue::launch(cl_kernel kernel, size_t groups) {
  const size_t height = (groups * group_size_ + max_grid_width - 1) / max_grid_width;
  const size_t grid[] = {(groups + height - 1) / height * group_size_, height};
  const size_t group[] = {group_size_, 1};
  TENON_TRY(check(
      clEnqueueNDRangeKernel(queue_.get(), kernel, 2, nullptr, grid, group, 0, nullptr, nullptr),
      "clEnqueueNDRangeKernel"));
  // Flush after launches 1, 2 and 4 so that the device starts early, and then after every eighth.
  ++launches_;
  if (!std::has_single_bit(launches_) && launches_ % 8 != 0) return {};
  return check(clFlush(queue_.get()), "clFlush");
}

// Some drivers report a failure from clFinish, and others only in the status of later commands.
Status Queue::wait() {
  cl_event event = nullptr;
  const cl_int marked = std::exchange(launches_, 0) == 0
                            ? CL_SUCCESS
                            : clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event);
  const OwnedEvent marker(event);
  TENON_TRY(check_deferred(clFinish(queue_.get()), "clFinish"));
  TENON_TRY(check_deferred(marked, "clEnqueueMarkerWithWaitList"));
  if (!marker) return {};
  cl_int state = CL_COMPLETE;
  TENON_TRY(check_deferred(
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
      "clGetEventInfo"));
  return check_deferred(std::min(state, CL_SUCCESS), "a queued kernel");
}

// Also waits, because a blocking write may return before other queues can see the data.
Status Queue::write(Span<const std::byte> from, cl_mem to, size_t offset) {
  TENON_TRY(check(clEnqueueWriteBuffer(queue_.get(), to, CL_TRUE, offset, from.size(), from.data(),
                                       0, nullptr, nullptr),
                  "clEnqueueWriteBuffer"));
  return wait();
}

Status Queue::read(cl_mem from, size_t offset, Span<std::byte> to) {
  return check(clEnqueueReadBuffer(queue_.get(), from, CL_TRUE, offset, to.size(), to.data(), 0,
                                   nullptr, nullptr),
               "clEnqueueReadBuffer");
}

}  // namespace tenon::opencl
