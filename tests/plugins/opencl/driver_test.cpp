// Simulates drivers that fail or have low limits. This program defines a few OpenCL functions,
// which the plugin then calls instead of the ICD loader's.
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>

#include "plugins/opencl/targets.hpp"

namespace {

struct Overrides {
  std::atomic<cl_int> allocation = CL_SUCCESS;
  std::atomic<cl_int> build = CL_SUCCESS;
  std::atomic<cl_int> finish = CL_SUCCESS;
  std::atomic<cl_ulong> max_alloc_size = 0;
  std::atomic<size_t> max_group_size = 0;
};
Overrides overrides;

template <class T>
class Override {
 public:
  Override(std::atomic<T>& field, std::type_identity_t<T> value) : field_(&field) { field = value; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { *field_ = 0; }

 private:
  std::atomic<T>* field_;
};

template <class Function>
Function* from_loader(const char* name) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  return reinterpret_cast<Function*>(dlsym(loader, name));
}

#define REAL(function) from_loader<decltype(function)>(#function)

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* bytes,
                      cl_int* code) {
  if (overrides.allocation == CL_SUCCESS)
    return REAL(clCreateBuffer)(context, flags, size, bytes, code);
  *code = overrides.allocation;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* user) {
  if (overrides.build != CL_SUCCESS) return overrides.build;
  return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clFinish(cl_command_queue queue) {
  const cl_int code = REAL(clFinish)(queue);
  return overrides.finish != CL_SUCCESS ? overrides.finish.load() : code;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void* value,
                       size_t* needed) {
  const cl_int code = REAL(clGetDeviceInfo)(device, what, size, value, needed);
  if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && overrides.max_alloc_size != 0)
    *static_cast<cl_ulong*>(value) = overrides.max_alloc_size;
  if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && overrides.max_group_size != 0)
    *static_cast<size_t*>(value) = overrides.max_group_size;
  return code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace tenon::test {
namespace {

Network sum_of_two(int64_t size = 100) {
  Network net;
  net.output(net.op("Add", {net.input({size}), net.input({size})}));
  return net;
}

// Creates a session with only `opencl`, and runs it once.
Result<Arrays> try_running(const Network& net, const Runtime& runtime) {
  TENON_TRY_ASSIGN(const Session session, net.try_session({.backends = {"opencl"}}, runtime));
  return try_run(session, net.inputs());
}

TEST_CASE("A driver's failures keep their meaning, and leave the runtime usable") {
  const Network net = sum_of_two();
  {
    const Override full(overrides.allocation, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    check_mentions(failure(try_running(net, tuned_runtime()), TENON_OUT_OF_MEMORY),
                   "the device is out of memory");
  }
  {
    const Override late(overrides.finish, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    check_mentions(failure(try_running(net, tuned_runtime()), TENON_OUT_OF_MEMORY), "clFinish");
  }
  for (const cl_int code : {CL_OUT_OF_RESOURCES, CL_INVALID_COMMAND_QUEUE, -9999}) {
    const Override lost(overrides.finish, code);
    check_mentions(failure(try_running(net, tuned_runtime()), TENON_DEVICE_LOST),
                   concat("OpenCL error ", code));
  }
  compare_with_reference(net);
}

TEST_CASE("A kernel that the driver cannot compile is left to the next backend") {
  const Network net = sum_of_two();
  const Override broken(overrides.build, CL_BUILD_PROGRAM_FAILURE);
  const Session session = net.session({.backends = {"opencl", "cpu"}}, opencl_runtime());
  check_close(run(session, net.inputs()), run_on_reference(net, net.inputs()));
  CHECK(Explanation(session).steps == "cpu:Add");
  check_mentions(Explanation(session).reasons, "the driver's compiler refuses it");
}

TEST_CASE("The device's largest block limits a tensor, and the arena") {
  const Override small(overrides.max_alloc_size, 4096);
  const Runtime runtime = opencl_runtime();
  must(try_running(sum_of_two(100), runtime));
  check_mentions(failure(try_running(sum_of_two(1000), runtime), TENON_OUT_OF_MEMORY),
                 "the device allows 4096 in one block");
  check_mentions(failure(try_running(sum_of_two(2000), runtime), TENON_UNSUPPORTED),
                 "more than the 1024 elements");
}

TEST_CASE("A device with small groups cannot be given the tuning for GPUs") {
  const Override small(overrides.max_group_size, 32);
  must(try_running(sum_of_two(), opencl_runtime()));
  check_mentions(
      failure(try_running(sum_of_two(), opencl_runtime({{"tuning", "gpu"}})), TENON_UNSUPPORTED),
      "needs groups of 64 work items");
}

}  // namespace
}  // namespace tenon::test
