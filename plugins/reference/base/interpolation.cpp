#include "base/interpolation.hpp"

#include <tenon/cpp/resize.hpp>

namespace tenon::reference {
namespace {

// Maps an index that may be outside the image to a pixel, or to -1 for zero padding.
int64_t source_of(int64_t index, int64_t extent, BorderMode border) {
  if (index >= 0 && index < extent) return index;
  if (border == BorderMode::zeros) return -1;
  if (border == BorderMode::edge || extent == 1) return std::clamp<int64_t>(index, 0, extent - 1);
  const int64_t repeated_edges = border == BorderMode::mirror_at_edge ? 1 : 0;
  const int64_t period = 2 * (extent - 1 + repeated_edges);
  const int64_t phase = (index % period + period) % period;
  return phase < extent ? phase : period - repeated_edges - phase;
}

}  // namespace

Result<Interpolator> Interpolator::add(const KernelArgs& args, Filter filter, BorderMode border) {
  TENON_TRY_ASSIGN(const auto memory, Scratch<double>::add(args, args.node().input(0).dims()[1]));
  return Interpolator(args.node(), filter, border, memory);
}

Interpolator::Interpolator(Node node, Filter filter, BorderMode border, Scratch<double> memory)
    : images_(node, node.input(0)),
      filter_(filter),
      border_(border),
      read_(reader_of<double>(node.input(0))),
      memory_(memory) {}

template <class Reach>
void Interpolator::descend(size_t axis, int64_t pixel, double weight, const double* position,
                           const Reach& reach) const {
  if (axis == images_.space.size()) return reach(pixel, weight);
  const int64_t extent = images_.space[axis];
  const Neighbours along = neighbours(position[axis], extent);
  for (size_t i = 0; i < along.count; ++i)
    descend(axis + 1, pixel * extent + along.indices[i], weight * along.weights[i], position,
            reach);
}

void Interpolator::for_each_neighbour(const RunArgs& run, int64_t image, Range channels,
                                      const double* position, const Visit& visit) const {
  if (images_.pixels == 0) return;
  double* values = memory_.in(run);
  descend(0, 0, 1, position, [&](int64_t pixel, double weight) {
    read_(run.input<void>(0), images_.pixel(image, pixel).part(channels.start, channels.count),
          values);
    visit(weight, values);
  });
}

void Interpolator::sample(const RunArgs& run, int64_t image, Range channels, const double* position,
                          double* results) const {
  std::fill_n(results, channels.count, 0.0);
  const auto add = [&](double weight, const double* values) {
    for (int64_t c = 0; c < channels.count; ++c) results[c] += weight * values[c];
  };
  for_each_neighbour(run, image, channels, position, std::cref(add));
}

void Interpolator::Neighbours::add(int64_t index, double weight) {
  if (index < 0) return;
  size_t slot = 0;
  while (slot < count && indices[slot] != index) ++slot;
  indices[slot] = index;
  weights[slot] += weight;
  count = std::max(count, slot + 1);
}

Interpolator::Neighbours Interpolator::neighbours(double coordinate, int64_t extent) const {
  Neighbours found;
  if (std::isnan(coordinate)) return found;
  coordinate = std::clamp(coordinate, -0x1p52, 0x1p52);
  const auto take = [&](double index, double weight) {
    found.add(source_of(static_cast<int64_t>(index), extent, border_), weight);
  };
  const double below = std::floor(coordinate);
  const double fraction = coordinate - below;
  if (filter_ == Filter::nearest) {
    take(std::nearbyint(coordinate), 1);
  } else if (filter_ == Filter::linear) {
    take(below, 1 - fraction);
    take(below + 1, fraction);
  } else {
    for (const double step : {-1, 0, 1, 2})
      take(below + step, cubic_weight(std::abs(step - fraction), -0.75));
  }
  return found;
}

}  // namespace tenon::reference
