// Resize without antialiasing: nearest for any element type, and linear for float32. It changes
// one axis after another, shrinking first, so that no step is larger than both ends.
#include <cmath>

#include "operators.hpp"

namespace tenon::cpu {
namespace {

constexpr int64_t max_extent = int64_t{1} << 24;

bool is_linear(Node node) { return node.text("mode") == "linear"; }

bool takes(Node node) {
  return is_linear(node) ? is_float32(node) : stores_alike(node.input(0), node.output());
}

const char* objection(Node node) {
  if (node.text("mode") == "cubic" || node.integer("antialias") != 0)
    return "its kernel interpolates between two neighbours only";
  return node.text("coordinate_transformation_mode") == "tf_crop_and_resize"
             ? "its kernel does not crop"
             : nullptr;
}

// Where an output index lies on the input's axis, rounded as `reference` rounds it.
double coordinate(Node node, size_t axis, double index) {
  const auto input = static_cast<double>(node.input(0).dims()[axis]);
  const auto output = static_cast<double>(node.output().dims()[axis]);
  const float scale = node.reals("scales")[axis];
  const auto unscaled = [&](double x) -> double {
    if (scale == static_cast<float>(output / input)) return x * input / output;
    return static_cast<float>(x) / scale;
  };
  const std::string_view mode = node.text("coordinate_transformation_mode");
  if (mode == "asymmetric") return unscaled(index);
  if (mode == "align_corners") return output > 1 ? index * (input - 1) / (output - 1) : 0;
  if (mode == "pytorch_half_pixel" && output == 1) return 0;
  const double margin = mode == "half_pixel_symmetric" ? (input - unscaled(output)) / 2 : 0;
  return margin + unscaled(index + 0.5) - 0.5;
}

double rounded(double x, std::string_view mode) {
  if (mode == "floor") return std::floor(x);
  if (mode == "ceil") return std::ceil(x);
  return mode == "round_prefer_ceil" ? std::floor(x + 0.5) : std::ceil(x - 0.5);
}

// An input index, mixed with `weight` of the next.
struct Sample {
  size_t index;
  float weight;
};

// From [outer, length, inner] to [outer, samples, inner].
struct Step {
  Step(Node node, size_t axis, DimsView dims)
      : outer(element_count(dims.first(axis))),
        length(dims[axis]),
        inner(element_count(dims.subspan(axis + 1))) {
    for (int64_t i = 0; i < node.output().dims()[axis]; ++i) {
      double x = coordinate(node, axis, static_cast<double>(i));
      if (!is_linear(node)) x = rounded(x, node.text("nearest_mode"));
      x = std::clamp(x, 0.0, static_cast<double>(length - 1));
      samples.push_back({static_cast<size_t>(x), static_cast<float>(x - std::floor(x))});
    }
  }

  template <class T>
  void write_slice(const T* in, Sample sample, T* out) const {
    in += sample.index * inner;
    if constexpr (std::is_same_v<T, float>) {
      if (sample.weight != 0) {
        for (size_t i = 0; i < inner; ++i)
          out[i] = in[i] * (1 - sample.weight) + in[inner + i] * sample.weight;
        return;
      }
    }
    if (inner == 1) {
      *out = *in;
    } else {
      std::copy_n(in, inner, out);
    }
  }

  template <class T>
  void run(const Machine& machine, const void* from, void* to) const {
    const size_t count = samples.size();
    machine.for_ranges(outer * count, 4 + inner / 2, [&](size_t begin, size_t end) {
      for (size_t line = begin / count; line * count < end; ++line) {
        const T* in = static_cast<const T*>(from) + line * length * inner;
        const size_t last = std::min(end, (line + 1) * count);
        for (size_t slice = std::max(begin, line * count); slice < last; ++slice)
          write_slice(in, samples[slice - line * count], static_cast<T*>(to) + slice * inner);
      }
    });
  }

  size_t outer;
  size_t length;
  size_t inner;
  std::vector<Sample> samples;
  std::optional<size_t> scratch;  // Holds the results of any step but the last.
};

// Inner axes grow first, so that the largest step works on long slices.
std::vector<size_t> changing_axes(Node node) {
  std::vector<size_t> axes;
  for (size_t axis = node.output().rank(); axis-- > 0;) {
    const int64_t growth = node.output().dims()[axis] - node.input(0).dims()[axis];
    if (growth != 0 || node.reals("scales")[axis] != 1)
      axes.insert(growth < 0 ? axes.begin() : axes.end(), axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

Result<Executable> resize(const Request& request) {
  const Node node = request.head();
  if (node.output().rank() == 0 || std::ranges::max(node.output().dims()) > max_extent)
    return unsupported("it has no axis, or one that is too long");
  const size_t size = element_size(node.output());
  Dims dims = node.input(0).dims().to_vector();
  std::vector<Step> steps;
  for (const size_t axis : changing_axes(node)) {
    if (!steps.empty()) {
      TENON_TRY_ASSIGN(steps.back().scratch, request.args.add_scratch(element_count(dims) * size));
    }
    steps.emplace_back(node, axis, dims);
    dims[axis] = node.output().dims()[axis];
  }
  return [steps = std::move(steps), size, mixes = is_linear(node),
          machine = request.machine](const RunArgs& args) {
    const void* from = args.input<void>(0);
    for (const Step& step : steps) {
      void* to = step.scratch ? args.scratch<void>(*step.scratch) : args.output<void>();
      if (mixes) {
        step.run<float>(machine, from, to);
      } else {
        with_word_of(size, [&]<class T>(T /*word*/) { step.run<T>(machine, from, to); });
      }
      from = to;
    }
    return Status();
  };
}

}  // namespace

Operators resizes() {
  return {{.name = "Resize",
           .objection = objection,
           .specialize = resize,
           .takes = {types::resized, takes}}};
}

}  // namespace tenon::cpu
