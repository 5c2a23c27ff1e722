#include "schedule/costs.hpp"

namespace tenon::core {

double interpolate(const Curve& curve, double size, double least_us) {
  const auto above = curve.lower_bound(size);
  if (above == curve.begin()) return std::max(above->second * size / above->first, least_us);
  const auto [below_size, below_us] = *std::prev(above);
  if (above == curve.end()) return below_us * size / below_size;
  return below_us + (above->second - below_us) * (size - below_size) / (above->first - below_size);
}

double BackendCosts::kernel_us(const KernelKind& kind, double size) const {
  for (const std::string& variant : {kind.variant, std::string()}) {
    auto found = kernels.find({kind.op, kind.type, variant, kind.fused});
    if (found == kernels.end()) found = kernels.lower_bound({kind.op, kind.type, variant});
    if (found != kernels.end() && found->first.op == kind.op && found->first.type == kind.type &&
        found->first.variant == variant)
      return interpolate(found->second, size, least_us);
  }
  return never;
}

double BackendCosts::transpose_us(const std::string& type, double bytes) const {
  constexpr double usual_bytes_per_us = 2000;
  const double measured = kernel_us({"Transpose", type}, 2 * bytes);
  return measured == never ? bytes / usual_bytes_per_us : measured;
}

double BackendCosts::copy_us(bool is_in, double bytes) const {
  const Curve& curve = is_in ? copy_in : copy_out;
  return interpolate(curve, bytes, curve.begin()->second);
}

std::string BackendCosts::staleness(const BackendContext& backend, uint32_t threads_now) const {
  if (version && version != backend.version())
    return formatted("in version {}, not {}", *version, backend.version());
  if (device && device != backend.device())
    return formatted("on device '{}', not '{}'", *device, backend.device());
  if (threads && threads != threads_now)
    return formatted("with a thread count of {}, not {}", *threads, threads_now);
  return "";
}

}  // namespace tenon::core
