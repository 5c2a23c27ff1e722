// Measured times of kernels and copies, and predictions from them.
#pragma once

#include <limits>
#include <map>

#include "registry/backend_context.hpp"

namespace tenon::core {

/// The cost of a kernel that is unsupported or has not been measured.
constexpr double never = std::numeric_limits<double>::infinity();

/// Maps a kernel's or copy's size to its time in microseconds.
using Curve = std::map<double, double>;

/// Interpolates linearly in a non-empty curve. Outside its range, time is proportional to size, but
/// a size below the range costs at least `least_us`.
double interpolate(const Curve& curve, double size, double least_us);

/// What a kernel's speed depends on, apart from its size.
struct KernelKind {
  std::string op;       ///< The operator that does most of the work.
  std::string type;     ///< The element type of its first input.
  std::string variant;  ///< Such as "depthwise 3x3". May be empty.
  std::string fused;    ///< The other operators, such as "+Add+Relu".

  auto operator<=>(const KernelKind&) const = default;
};

struct BackendCosts {
  /// Uses the curve of this exact kind, or else one for the same operator with other fusions or no
  /// variant. Returns `never` if there is none, or if all were measured at far smaller sizes.
  double kernel_us(const KernelKind& kind, double size) const;
  /// Whether `kernel_us` has a time at any size.
  bool knows(const KernelKind& kind) const;
  /// Guesses if Transpose was not measured, since the layout pass may add one to any graph.
  double transpose_us(const std::string& type, double bytes) const;
  double copy_us(bool is_in, double bytes) const;
  bool has_own_memory() const { return !copy_in.empty() && !copy_out.empty(); }

  /// Describes how the backend has changed since it was measured. Empty if it has not.
  std::string staleness(const BackendContext& backend, uint32_t threads_now) const;

  /// The configuration that was measured. An unset field matches anything.
  std::optional<std::string> version;
  std::optional<std::string> device;
  std::optional<uint64_t> threads;

  /// How many of the host's cores a device keeps busy while it runs a kernel.
  double host_cores = 0;
  Curve copy_in;
  Curve copy_out;
  std::map<KernelKind, Curve> kernels;
  double least_us = 0;  ///< The shortest time in `kernels`, used as the launch overhead.
};

/// Keyed by backend name.
using CostTable = std::map<std::string, BackendCosts>;

}  // namespace tenon::core
