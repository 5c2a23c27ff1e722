#include "costs/costs.hpp"

namespace tenon::core {
namespace {

// A curve is used up to this multiple of its largest measured size. A small kernel's time is mostly
// launch overhead, so it says little about a much larger one.
constexpr double max_extrapolation = 16;

const Curve* find_curve(const BackendCosts& costs, const KernelKind& kind, double size) {
  const auto covers = [size](const Curve& curve) {
    return size <= max_extrapolation * curve.rbegin()->first;
  };
  for (const std::string& variant : {kind.variant, std::string()}) {
    const auto own = costs.kernels.find({kind.op, kind.type, variant, kind.fused});
    if (own != costs.kernels.end() && covers(own->second)) return &own->second;
    for (auto other = costs.kernels.lower_bound({kind.op, kind.type, variant});
         other != costs.kernels.end() && other->first.op == kind.op &&
         other->first.type == kind.type && other->first.variant == variant;
         ++other)
      if (covers(other->second)) return &other->second;
  }
  return nullptr;
}

}  // namespace

double interpolate(const Curve& curve, double size, double least_us) {
  const auto above = curve.lower_bound(size);
  if (above == curve.begin()) return std::max(above->second * size / above->first, least_us);
  const auto [below_size, below_us] = *std::prev(above);
  if (above == curve.end()) return below_us * size / below_size;
  return below_us + (above->second - below_us) * (size - below_size) / (above->first - below_size);
}

double BackendCosts::kernel_us(const KernelKind& kind, double size) const {
  const Curve* curve = find_curve(*this, kind, size);
  return curve ? interpolate(*curve, size, least_us) : never;
}

bool BackendCosts::knows(const KernelKind& kind) const {
  return find_curve(*this, kind, 0) != nullptr;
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
