#include "plain_kernels.hpp"

#include <CL/cl.h>

#include <array>
#include <memory>

namespace tenon::benchmark {
namespace {

// Weight reads and output writes are coalesced. The driver chooses the work group size.
constexpr const char* source = R"(
kernel void multiply(global const float* a, global const float* b, global float* c, int depth) {
  const int column = get_global_id(0), columns = get_global_size(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += a[row * depth + k] * b[k * columns + column];
  c[row * columns + column] = sum;
}

kernel void convolve(global const float* image, global const float* weights, global float* result,
                     int inputs) {
  const int output = get_global_id(0), outputs = get_global_size(0);
  const int x = get_global_id(1), y = get_global_id(2), side = get_global_size(1);
  float sum = 0;
  for (int tap = 0; tap < 9; ++tap) {
    const int from_y = y + tap / 3 - 1, from_x = x + tap % 3 - 1;
    if (from_y < 0 || from_y >= side || from_x < 0 || from_x >= side) continue;
    for (int i = 0; i < inputs; ++i)
      sum += image[(from_y * side + from_x) * inputs + i] *
             weights[(tap * inputs + i) * outputs + output];
  }
  result[(y * side + x) * outputs + output] = sum;
})";

Status check(cl_int code) {
  return code == CL_SUCCESS ? Status() : fail(TENON_FAILED, "the baseline has OpenCL error ", code);
}

template <class Object>
Result<std::shared_ptr<Object>> make(cl_int (*release)(Object*), auto create, auto... arguments) {
  cl_int code = CL_SUCCESS;
  Object* object = create(arguments..., &code);
  TENON_TRY(check(code));
  return std::shared_ptr<Object>(object, release);
}

Result<cl_device_id> find_device(size_t position) {
  std::array<cl_platform_id, 32> platforms{};
  cl_uint count = 0;
  TENON_TRY(check(clGetPlatformIDs(platforms.size(), platforms.data(), &count)));
  for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i) {
    std::array<cl_device_id, 64> devices{};
    cl_uint found = 0;
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &found);
    if (position < std::min<size_t>(found, devices.size())) return devices[position];
    position -= found;
  }
  return invalid("there is no such OpenCL device");
}

size_t size_of(const Floats& items) { return items.size() * sizeof(float); }

}  // namespace

Result<PlainKernel> plain_kernel(size_t device, const Problem& problem, const Floats& weights,
                                 const Floats& input, Floats& output) {
  TENON_TRY_ASSIGN(cl_device_id id, find_device(device));
  std::array<char, 256> name{};
  TENON_TRY(check(clGetDeviceInfo(id, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr)));
  TENON_TRY_ASSIGN(const auto context,
                   make(clReleaseContext, clCreateContext, nullptr, 1, &id, nullptr, nullptr));
  TENON_TRY_ASSIGN(const auto queue,
                   make(clReleaseCommandQueue, clCreateCommandQueue, context.get(), id, 0));
  const char* text = source;
  TENON_TRY_ASSIGN(const auto program, make(clReleaseProgram, clCreateProgramWithSource,
                                            context.get(), 1, &text, nullptr));
  TENON_TRY(check(clBuildProgram(program.get(), 1, &id, "", nullptr, nullptr)));
  TENON_TRY_ASSIGN(const auto kernel, make(clReleaseKernel, clCreateKernel, program.get(),
                                           problem.is_convolution ? "convolve" : "multiply"));

  const std::array<const Floats*, 3> operands{&input, &weights, &output};
  std::array<std::shared_ptr<std::remove_pointer_t<cl_mem>>, 3> buffers;
  for (cl_uint i = 0; i < buffers.size(); ++i) {
    TENON_TRY_ASSIGN(buffers[i],
                     make(clReleaseMemObject, clCreateBuffer, context.get(), CL_MEM_COPY_HOST_PTR,
                          size_of(*operands[i]), const_cast<float*>(operands[i]->data())));
    cl_mem buffer = buffers[i].get();
    TENON_TRY(
        check(clSetKernelArg(kernel.get(), i, sizeof(cl_mem), static_cast<const void*>(&buffer))));
  }
  TENON_TRY(check(clSetKernelArg(kernel.get(), 3, sizeof(int), &problem.inputs)));

  const auto size = static_cast<size_t>(problem.size);
  const std::array grid{static_cast<size_t>(problem.outputs), size,
                        problem.is_convolution ? size : 1};
  return PlainKernel{
      name.data(), [=, &input, &output]() -> Status {
        TENON_TRY(check(clEnqueueWriteBuffer(queue.get(), buffers[0].get(), CL_FALSE, 0,
                                             size_of(input), input.data(), 0, nullptr, nullptr)));
        TENON_TRY(check(clEnqueueNDRangeKernel(queue.get(), kernel.get(), 3, nullptr, grid.data(),
                                               nullptr, 0, nullptr, nullptr)));
        return check(clEnqueueReadBuffer(queue.get(), buffers[2].get(), CL_TRUE, 0, size_of(output),
                                         output.data(), 0, nullptr, nullptr));
      }};
}

}  // namespace tenon::benchmark
