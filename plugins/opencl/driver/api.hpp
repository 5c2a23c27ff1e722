// RAII wrappers for OpenCL 1.2 objects, and conversion of OpenCL error codes to Status.
#pragma once

#include <CL/cl.h>

#include <tenon/cpp/result.hpp>

#include <memory>

namespace tenon::opencl {

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};

template <class Handle, auto Release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using OwnedContext = Owner<cl_context, clReleaseContext>;
using OwnedQueue = Owner<cl_command_queue, clReleaseCommandQueue>;
using OwnedProgram = Owner<cl_program, clReleaseProgram>;
using OwnedKernel = Owner<cl_kernel, clReleaseKernel>;
using OwnedEvent = Owner<cl_event, clReleaseEvent>;
using OwnedBuffer = Owner<cl_mem, clReleaseMemObject>;
using SharedBuffer = std::shared_ptr<std::remove_pointer_t<cl_mem>>;

/// `call` is the name of the function that returned `code`.
Status check(cl_int code, std::string_view call);

/// Calls a clCreate* function, whose last parameter receives the error code.
template <class Owned>
Result<Owned> make(std::string_view call, auto function, auto... arguments) {
  cl_int code = CL_SUCCESS;
  Owned made(function(arguments..., &code));
  TENON_TRY(check(code, call));
  return made;
}

/// Calls a clGet*Info function for a string. Returns an empty string on failure.
std::string text_from(auto function, auto... arguments) {
  size_t size = 0;
  if (function(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (function(arguments..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  text.resize(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
  return text;
}

}  // namespace tenon::opencl
