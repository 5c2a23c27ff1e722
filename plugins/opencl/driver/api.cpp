#include "driver/api.hpp"

namespace tenon::opencl {
namespace {

struct KnownError {
  cl_int code;
  const char* meaning;
  tenon_status status;
};

// We never release a queue or context in use, so an "invalid" one means that the device was reset.
constexpr KnownError known_errors[] = {
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory", TENON_OUT_OF_MEMORY},
    {CL_OUT_OF_RESOURCES, "the device is out of resources", TENON_OUT_OF_MEMORY},
    {CL_OUT_OF_HOST_MEMORY, "the driver is out of host memory", TENON_OUT_OF_MEMORY},
    {CL_INVALID_BUFFER_SIZE, "the buffer is too large for the device", TENON_OUT_OF_MEMORY},
    {CL_DEVICE_NOT_AVAILABLE, "the device is not available", TENON_DEVICE_LOST},
    {CL_INVALID_COMMAND_QUEUE, "the driver has dropped the queue", TENON_DEVICE_LOST},
    {CL_INVALID_CONTEXT, "the driver has dropped the context", TENON_DEVICE_LOST},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "queued work was aborted", TENON_DEVICE_LOST},
};

}  // namespace

Status check(cl_int code, std::string_view call) {
  if (code == CL_SUCCESS) return {};
  for (const KnownError& known : known_errors)
    if (known.code == code)
      return fail(known.status, known.meaning, " (OpenCL error ", code, " from ", call, ")");
  return fail(TENON_FAILED, "OpenCL error ", code, " from ", call);
}

}  // namespace tenon::opencl
