// Measured times of kernels and copies, and predictions from them.
#pragma once

#include <limits>
#include <map>

#include "registry/backend_context.hpp"

namespace tenon::core {

/// The time of what cannot be done, or has not been measured.
constexpr double never = std::numeric_limits<double>::infinity();

/// Microseconds by size.
using Curve = std::map<double, double>;

/// Straight lines join the points. Outside them time is in proportion to size, but never below
/// `least_us`. The curve is not empty.
double interpolate(const Curve& curve, double size, double least_us);

/// What a kernel's speed depends on, apart from its size.
struct KernelKind {
  std::string op;       ///< The operator that does most of the work.
  std::string type;     ///< Of its first input's elements.
  std::string variant;  ///< Such as "depthwise 3x3". May be empty.
  std::string fused;    ///< The other operators, such as "+Add+Relu".

  auto operator<=>(const KernelKind&) const = default;
};

struct BackendCosts {
  /// The kernel's own curve or, failing that, the one of its operator with other fusions or without
  /// a variant. `never` if there is none, or if all were measured at far smaller sizes only.
  double kernel_us(const KernelKind& kind, double size) const;
  /// Whether `kernel_us` has a time at any size.
  bool knows(const KernelKind& kind) const;
  /// A guess stands in for a missing curve, since layout may add transposes to any graph.
  double transpose_us(const std::string& type, double bytes) const;
  double copy_us(bool is_in, double bytes) const;
  bool has_own_memory() const { return !copy_in.empty() && !copy_out.empty(); }

  /// How the backend differs from the one that was measured. Empty if it does not.
  std::string staleness(const BackendContext& backend, uint32_t threads_now) const;

  /// What was measured. An entry that is left out fits any backend of the name.
  std::optional<std::string> version;
  std::optional<std::string> device;
  std::optional<uint64_t> threads;

  /// How many of the host's cores a device keeps busy while it runs a kernel.
  double host_cores = 0;
  Curve copy_in;
  Curve copy_out;
  std::map<KernelKind, Curve> kernels;
  double least_us = 0;  ///< The shortest time in `kernels`, taken as that of a launch.
};

/// By the backend's name.
using CostTable = std::map<std::string, BackendCosts>;

}  // namespace tenon::core
