// ONNX's NonMaxSuppression, and TFLite's where it is not soft.
#include "ops/indexing/suppressor.hpp"

namespace tenon::cpu {
namespace {

// A box is two opposite corners, or a centre and a size.
BoundingBox upright_box(const float* numbers, bool is_centred) {
  const auto [a, b, c, d] = std::array{numbers[0], numbers[1], numbers[2], numbers[3]};
  if (is_centred) return {a - c / 2, b - d / 2, a + c / 2, b + d / 2};
  return {std::min(a, c), std::min(b, d), std::max(a, c), std::max(b, d)};
}

bool suppression_takes(Node node) {
  return std::ranges::all_of(std::array{0, 1, 3, 4}, [node](size_t input) {
    return !node.input(input) || is_plain_float(node.input(input));
  });
}

// Each class of each image is a list of its own, and the lists run in parallel.
struct ClassSuppression {
  Status operator()(const RunArgs& args) const {
    const float limit = args.inputs()[3] ? *args.input<float>(3) : 0;
    if (limit < 0 || limit > 1) return invalid("iou_threshold ", limit, " is outside [0, 1]");
    int64_t most = 0;
    if (args.inputs()[2]) most = has_wide_most ? *args.input<int64_t>(2) : *args.input<int32_t>(2);
    machine.for_ranges(lists, 8 * boxes, [&](size_t begin, size_t end, size_t worker) {
      Suppressor suppressor(
          machine, boxes, args.scratch<std::byte>(memory) + worker * Suppressor::bytes_for(boxes));
      for (size_t list = begin; list < end; ++list)
        choose(args, list, suppressor, std::max<int64_t>(most, 0), limit);
    });
    int64_t total = 0;
    for (size_t list = 0; list < lists; ++list) total += *results_of(args, list);
    TENON_TRY_ASSIGN(int64_t* row, args.size_output<int64_t>(0, {total, 3}));
    for (size_t list = 0; list < lists; ++list) {
      const uint32_t* chosen = results_of(args, list);
      for (const size_t box : Span(chosen + 1, *chosen))
        row = std::ranges::copy(std::array{list / classes, list % classes, box}, row).out;
    }
    return {};
  }

  /// The number of boxes that the list keeps, and then their indices.
  uint32_t* results_of(const RunArgs& args, size_t list) const {
    return args.scratch<uint32_t>(results) + list * (boxes + 1);
  }

  void choose(const RunArgs& args, size_t list, Suppressor& suppressor, size_t most,
              float limit) const {
    const auto* threshold = args.input<float>(4);
    suppressor.admit(args.input<float>(1) + list * boxes,
                     threshold ? *threshold : -std::numeric_limits<float>::infinity(), !threshold);
    const float* corners = args.input<float>(0) + list / classes * boxes * 4;
    const auto chosen = suppressor.choose(
        most, {limit}, [&](size_t box) { return upright_box(corners + 4 * box, is_centred); });
    uint32_t* out = results_of(args, list);
    *out = static_cast<uint32_t>(chosen.size());
    std::ranges::transform(chosen, out + 1, index_in);
  }

  Machine machine;
  size_t lists, classes, boxes;
  bool is_centred, has_wide_most;
  size_t memory = 0;
  size_t results = 0;
};

Result<Executable> suppress_by_class(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.input(1).dims();
  if (dims[2] > INT32_MAX) return unsupported("it has over 2^31 boxes");
  ClassSuppression kernel{request.machine,
                          static_cast<size_t>(dims[0] * dims[1]),
                          static_cast<size_t>(dims[1]),
                          static_cast<size_t>(dims[2]),
                          node.integer("center_point_box") != 0,
                          node.input(2) && node.input(2).element() == TENON_INT64};
  const size_t workers = kernel.lists > 1 ? request.machine.host.worker_count() : 1;
  TENON_TRY_ASSIGN(kernel.memory,
                   request.args.add_scratch(workers * Suppressor::bytes_for(kernel.boxes)));
  TENON_TRY_ASSIGN(kernel.results, request.args.add_scratch(
                                       (kernel.lists * (kernel.boxes + 1) + 1) * sizeof(uint32_t)));
  return kernel;
}

bool padded_suppression_takes(Node node) {
  return suppression_takes(node) && is_plain_float(node.input(5)) &&
         (!node.output(1) || is_plain_float(node.output(1)));
}

// Soft suppression lowers every score after each pick, so there is no sorted list to walk.
const char* padded_suppression_unsupported_reason(Node node) {
  const Value sigma = node.input(5);
  return sigma.is_constant() && sigma.at<float>(0) == 0 ? nullptr
                                                        : "its kernel needs a constant sigma of 0";
}

Result<Executable> suppress_padded(const Request& request) {
  const size_t boxes = request.head().input(1).dims()[0];
  const size_t most = request.head().output().dims()[0];
  if (boxes > INT32_MAX) return unsupported("it has over 2^31 boxes");
  TENON_TRY_ASSIGN(const size_t memory, request.args.add_scratch(Suppressor::bytes_for(boxes)));
  return [=, machine = request.machine](const RunArgs& args) {
    Suppressor suppressor(machine, boxes, args.scratch<std::byte>(memory));
    const auto* scores = args.input<float>(1);
    suppressor.admit(scores, *args.input<float>(4), false);
    const auto chosen = suppressor.choose(most, {*args.input<float>(3), true}, [&](size_t box) {
      return upright_box(args.input<float>(0) + 4 * box, false);
    });
    for (size_t i = 0; i < most; ++i) {
      const size_t box = i < chosen.size() ? index_in(chosen[i]) : 0;
      args.output<int32_t>()[i] = static_cast<int32_t>(box);
      if (auto* kept = args.output<float>(1)) kept[i] = i < chosen.size() ? scores[box] : 0;
    }
    if (auto* count = args.output<int32_t>(2)) *count = static_cast<int32_t>(chosen.size());
    return Status();
  };
}

constexpr Operators suppressions_table() {
  return {{.name = "NonMaxSuppression",
           .specialize = suppress_by_class,
           .takes = {types::float32, suppression_takes}},
          {.name = "SoftNonMaxSuppression",
           .unsupported_reason = padded_suppression_unsupported_reason,
           .specialize = suppress_padded,
           .takes = {types::float32, padded_suppression_takes}}};
}

}  // namespace

Operators suppressions() { return kept<suppressions_table>(); }

}  // namespace tenon::cpu
