#pragma once

#include "driver/api.hpp"

namespace tenon::opencl {

struct DeviceInfo {
  cl_platform_id platform = nullptr;
  cl_device_id id = nullptr;
  cl_device_type type = 0;
  std::string name;
  std::string driver;  ///< The platform name and the versions that compiled code depends on.
  std::string unsupported_reason;  ///< Empty if the device is usable.
  size_t max_group_size = 0;
  cl_ulong local_bytes = 0;
  cl_ulong max_alloc_size = 0;
  cl_device_fp_config float_features = 0;
};

/// `wanted` is "auto", a device type, an index into the list of all devices, or part of a name.
Result<DeviceInfo> choose_device(std::string_view wanted);

}  // namespace tenon::opencl
