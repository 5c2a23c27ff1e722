#pragma once

#include "base/elements.hpp"
#include "base/window.hpp"

namespace tenon::reference {

/// Rounds each step of a coordinate calculation to float32, unless the tensor is float64. A point
/// on the boundary between two pixels then selects the same pixel as in other runtimes.
class Rounding {
 public:
  explicit Rounding(Value coordinates) : is_single_(coordinates.element() != TENON_FLOAT64) {}
  double operator()(double x) const { return is_single_ ? static_cast<float>(x) : x; }

 private:
  bool is_single_;
};

enum class Filter { nearest, linear, cubic };
/// How to pad the image. Reflection is about its outer edge, or the centres of its border pixels.
enum class BorderMode { zeros, edge, mirror_at_edge, mirror_at_centre };

/// Samples a node's first input at fractional coordinates, in any number of spatial axes.
class Interpolator {
 public:
  static Result<Interpolator> add(const KernelArgs& args, Filter filter, BorderMode border);

  const Images& images() const { return images_; }

  /// Interpolates `channels` at `position`, which has one coordinate per spatial axis. Pixel
  /// centres are at integer coordinates. A NaN coordinate produces zeros.
  void sample(const RunArgs& run, int64_t image, Range channels, const double* position,
              double* results) const;

  /// Wrap the callable in std::cref, so that std::function does not allocate.
  using Visit = std::function<void(double weight, const double* channels)>;
  /// Visits each pixel that contributes to the sample at `position`.
  void for_each_neighbour(const RunArgs& run, int64_t image, Range channels, const double* position,
                          const Visit& visit) const;

 private:
  // The distinct indices along one axis that a sample reads.
  struct Neighbours {
    void add(int64_t index, double weight);

    std::array<int64_t, 4> indices{};
    std::array<double, 4> weights{};
    size_t count = 0;
  };

  Interpolator(Node node, Filter filter, BorderMode border, Scratch<double> memory);
  Neighbours neighbours(double coordinate, int64_t extent) const;
  template <class Reach>
  void descend(size_t axis, int64_t pixel, double weight, const double* position,
               const Reach& reach) const;

  Images images_;
  Filter filter_;
  BorderMode border_;
  Reader<double> read_;
  Scratch<double> memory_;
};

}  // namespace tenon::reference
