#include <algorithm>
#include <limits>

#include "base/box.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// A box is two corners, or a centre and a size. In both forms the values alternate between axes.
Box box_from(const double* numbers, bool is_centred) {
  std::array<float, 4> given{};
  std::copy_n(numbers, given.size(), given.begin());
  const auto [a, b, c, d] = given;
  return is_centred ? Box{a - c / 2, b - d / 2, a + c / 2, b + d / 2} : Box{a, b, c, d}.upright();
}

struct Suppression {
  Status operator()(const RunArgs& run) const {
    const double max_overlap = iou_threshold.in(run);
    if (max_overlap < 0 || max_overlap > 1)
      return invalid("iou_threshold ", max_overlap, " is outside [0, 1]");
    const double* all_boxes = boxes.in(run);
    const double* all_scores = scores.in(run);
    int64_t* chosen = memory.in(run);  // Offsets into the scores.
    int64_t total = 0;
    for (int64_t start = 0; start < scores.count(); start += box_count) {
      const Span<int64_t> ranked = rank(run, all_scores + start, chosen + total);
      const double* own_boxes = all_boxes + start / box_count / classes * box_count * 4;
      for (const int64_t box : suppress(run, own_boxes, ranked)) chosen[total++] = start + box;
    }
    TENON_TRY_ASSIGN(int64_t* row, run.size_output<int64_t>(0, {total, 3}));
    for (const int64_t offset : Span(chosen, total)) {
      *row++ = offset / box_count / classes;
      *row++ = offset / box_count % classes;
      *row++ = offset % box_count;
    }
    return {};
  }

  /// Returns the boxes that pass the score threshold, best first. A NaN score never passes.
  Span<int64_t> rank(const RunArgs& run, const double* own_scores, int64_t* ranked) const {
    const double threshold = score_threshold.in(run);
    size_t count = 0;
    for (int64_t box = 0; box < box_count; ++box)
      if (own_scores[box] > threshold || (!has_score_threshold && own_scores[box] == threshold))
        ranked[count++] = box;
    std::sort(ranked, ranked + count, [=](int64_t a, int64_t b) {
      return own_scores[a] != own_scores[b] ? own_scores[a] > own_scores[b] : a < b;
    });
    return {ranked, count};
  }

  /// Moves the boxes that no better kept box suppresses to the front, and returns them.
  Span<int64_t> suppress(const RunArgs& run, const double* own_boxes, Span<int64_t> ranked) const {
    const int64_t limit = max_per_class.in(run);
    const double max_overlap = iou_threshold.in(run);
    int64_t count = 0;
    for (const int64_t box : ranked) {
      if (count >= limit) break;
      const Box candidate = box_from(own_boxes + 4 * box, is_centred);
      const auto overlaps = [&](int64_t better) {
        return overlap(candidate, box_from(own_boxes + 4 * better, is_centred)) > max_overlap;
      };
      if (std::ranges::none_of(ranked.first(count), overlaps)) ranked[count++] = box;
    }
    return ranked.first(count);
  }

  WholeInput<double> boxes;
  WholeInput<double> scores;
  ScalarInput<int64_t> max_per_class;
  ScalarInput<double> iou_threshold;
  ScalarInput<double> score_threshold;
  bool has_score_threshold;
  bool is_centred;
  int64_t classes;
  int64_t box_count;
  Scratch<int64_t> memory;
};

Result<Executable> non_max_suppression(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY_ASSIGN(const auto boxes, WholeInput<double>::add(args, 0));
  TENON_TRY_ASSIGN(const auto scores, WholeInput<double>::add(args, 1));
  TENON_TRY_ASSIGN(const auto memory, Scratch<int64_t>::add(args, scores.count()));
  return Suppression{.boxes = boxes,
                     .scores = scores,
                     .max_per_class = {node, 2},
                     .iou_threshold = {node, 3},
                     .score_threshold = {node, 4, -std::numeric_limits<double>::infinity()},
                     .has_score_threshold = static_cast<bool>(node.input(4)),
                     .is_centred = node.integer("center_point_box") != 0,
                     .classes = node.input(1).dims()[1],
                     .box_count = node.input(1).dims()[2],
                     .memory = memory};
}

}  // namespace

KernelTable nms_kernels() { return {{"NonMaxSuppression", non_max_suppression}}; }

}  // namespace tenon::reference
