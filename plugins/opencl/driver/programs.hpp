#pragma once

#include <tenon/cpp/plugin.hpp>

#include <map>
#include <mutex>

#include "driver/binary_cache.hpp"
#include "driver/tuning.hpp"

namespace tenon::opencl {

/// Compiles each kernel as its own program, when a model first needs it. Thread-safe.
class Programs {
 public:
  /// `context` must outlive this.
  Programs(Host host, cl_context context, DeviceInfo device, Tuning tuning, BinaryCache cache);

  /// A new cl_kernel for kernels/NAME.cl. Fails with TENON_UNSUPPORTED if the device cannot run it.
  Result<OwnedKernel> create_kernel(const std::string& name);

 private:
  Result<cl_program> find_or_build(const std::string& name);
  Result<OwnedProgram> build(const std::string& name);
  Result<OwnedProgram> from_binary(const std::string& binary) const;
  Result<OwnedProgram> from_source(const std::string& source) const;
  Status compile(cl_program program) const;
  void save(const std::string& key, cl_program program);

  Host host_;
  cl_context context_;
  DeviceInfo device_;
  Tuning tuning_;
  BinaryCache cache_;
  std::mutex mutex_;  // Guards what follows.
  std::map<std::string, Result<OwnedProgram>> built_;
  bool can_save_;
};

}  // namespace tenon::opencl
