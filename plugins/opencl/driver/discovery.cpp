#include "driver/discovery.hpp"

#include <algorithm>
#include <bit>
#include <cctype>

namespace tenon::opencl {
namespace {

// In the order of preference.
constexpr std::pair<std::string_view, cl_device_type> device_types[] = {
    {"gpu", CL_DEVICE_TYPE_GPU},
    {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
    {"cpu", CL_DEVICE_TYPE_CPU},
    {"other", CL_DEVICE_TYPE_ALL}};

const auto* type_of(const DeviceInfo& device) {
  return std::find_if(std::begin(device_types), std::end(device_types) - 1,
                      [&](const auto& type) { return (device.type & type.second) != 0; });
}

template <class T>
T number_of(cl_device_id device, cl_device_info what) {
  T number{};
  return clGetDeviceInfo(device, what, sizeof number, &number, nullptr) == CL_SUCCESS ? number
                                                                                      : T();
}

// Errors give an empty list, so that a driver without devices does not hide the other drivers.
template <class Id>
std::vector<Id> list_from(auto function, auto... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Id> ids(count);
  if (function(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

std::string unsupported_reason_of(cl_device_id device) {
  const std::string language = text_from(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION);
  if (!number_of<cl_bool>(device, CL_DEVICE_AVAILABLE)) return "it is not available";
  if (!number_of<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE)) return "it has no compiler";
  if (language < "OpenCL C 1.2") return "it lacks OpenCL C 1.2";
  const bool is_little_endian = number_of<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE);
  if (is_little_endian != (std::endian::native == std::endian::little))
    return "its byte order differs from the host's";
  return {};
}

DeviceInfo inspect(cl_platform_id platform, cl_device_id device) {
  return {.platform = platform,
          .id = device,
          .type = number_of<cl_device_type>(device, CL_DEVICE_TYPE),
          .name = text_from(clGetDeviceInfo, device, CL_DEVICE_NAME),
          .driver = concat(text_from(clGetPlatformInfo, platform, CL_PLATFORM_NAME), " ",
                           text_from(clGetDeviceInfo, device, CL_DRIVER_VERSION), ", ",
                           text_from(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)),
          .unsupported_reason = unsupported_reason_of(device),
          .max_group_size = number_of<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
          .local_bytes = number_of<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
          .max_alloc_size = number_of<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
          .float_features = number_of<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG)};
}

std::string lowercase(std::string_view text) {
  std::string lower;
  for (const unsigned char letter : text) lower += static_cast<char>(std::tolower(letter));
  return lower;
}

bool matches(const std::string& wanted, const DeviceInfo& device, size_t position) {
  if (wanted == "auto") return true;
  if (wanted.find_first_not_of("0123456789") == std::string::npos)
    return wanted == concat(position);
  for (const auto& [name, type] : device_types)
    if (wanted == name) return type_of(device)->first == name;
  return lowercase(device.name).find(wanted) != std::string::npos;
}

std::string listed(const std::vector<DeviceInfo>& devices) {
  std::string list;
  for (size_t i = 0; i < devices.size(); ++i) {
    const DeviceInfo& device = devices[i];
    list +=
        concat(i == 0 ? "" : "; ", i, ": ", device.name, " (", type_of(device)->first,
               device.unsupported_reason.empty() ? "" : ", but ", device.unsupported_reason, ")");
  }
  return list;
}

}  // namespace

Result<DeviceInfo> choose_device(std::string_view wanted) {
  const auto platforms = list_from<cl_platform_id>(clGetPlatformIDs);
  if (platforms.empty())
    return unsupported("no OpenCL driver is installed: the ICD loader finds no platform");
  std::vector<DeviceInfo> devices;
  for (cl_platform_id platform : platforms)
    for (cl_device_id id : list_from<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
      devices.push_back(inspect(platform, id));
  if (devices.empty()) return unsupported("the installed OpenCL drivers find no device");

  const DeviceInfo* best = nullptr;
  for (size_t i = 0; i < devices.size(); ++i)
    if (devices[i].unsupported_reason.empty() && matches(lowercase(wanted), devices[i], i) &&
        (!best || type_of(devices[i]) < type_of(*best)))
      best = &devices[i];
  if (best) return *best;
  return unsupported("option 'device' is '", wanted,
                     "', which matches no usable device. The devices are ", listed(devices));
}

}  // namespace tenon::opencl
