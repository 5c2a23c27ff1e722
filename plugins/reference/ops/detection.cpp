// TFLite's detection operators: soft non-maximum suppression (NMS) and DetectionPostProcess.
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/box.hpp"
#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

struct Candidate {
  float score;
  int64_t box;
  int64_t label = 0;
};

// Greedy NMS: picks the best candidate (the first on a tie), lets `survives(chosen, other)` lower
// or drop each of the others, and repeats. Returns the picks, moved to the front in order.
template <class Survives>
std::span<Candidate> choose(std::span<Candidate> all, int64_t limit, const Survives& survives) {
  auto next = all.begin();
  auto end = all.end();
  for (; next != end && next - all.begin() < limit; ++next) {
    const auto best = std::ranges::max_element(next, end, {}, &Candidate::score);
    std::rotate(next, best, best + 1);
    auto kept = next + 1;
    for (Candidate other : std::span(next + 1, end))
      if (survives(*next, other)) *kept++ = other;
    end = kept;
  }
  return {all.begin(), next};
}

// Does nothing if the output is omitted.
template <class T>
void put(const RunArgs& run, size_t output, int64_t index, T item) {
  if (T* items = run.output<T>(output)) items[index] = item;
}

Result<Executable> soft_suppression(const KernelArgs& args) {
  const int64_t count = args.node().input(1).dims()[0];
  const int64_t limit = args.node().output().dims()[0];
  TENON_TRY_ASSIGN(const auto memory, Scratch<Candidate>::add(args, count));
  return [=](const RunArgs& run) -> Status {
    const Box* boxes = run.input<Box>(0);
    const float max_overlap = *run.input<float>(3);
    const float min_score = *run.input<float>(4);
    const float sigma = *run.input<float>(5);
    if (sigma < 0) return invalid("'sigma' is ", sigma, ", but must not be negative");
    Candidate* end = memory.in(run);
    for (int64_t i = 0; i < count; ++i)
      if (const float score = run.input<float>(1)[i]; score > min_score) *end++ = {score, i};
    const auto chosen =
        choose({memory.in(run), end}, limit, [&](const Candidate& best, Candidate& other) {
          const float shared = overlap(boxes[best.box].upright(), boxes[other.box].upright());
          if (sigma > 0) other.score *= std::exp(-0.5F / sigma * shared * shared);
          return shared < max_overlap && other.score > min_score;
        });
    for (int64_t i = 0; i < limit; ++i) {
      const Candidate result = i < std::ssize(chosen) ? chosen[i] : Candidate{0, 0};
      put(run, 0, i, static_cast<int32_t>(result.box));
      put(run, 1, i, result.score);
    }
    put(run, 2, 0, static_cast<int32_t>(chosen.size()));
    return {};
  };
}

// DetectionPostProcess, one image at a time.
struct Detector {
  int64_t box_count, box_width, score_width, classes;
  int64_t max_detections, classes_per_detection, detections_per_class;
  float min_score, max_overlap;
  std::array<double, 4> scales;

  struct Image {
    const float* scores;
    Box* boxes;
    Candidate* candidates;
    std::span<Candidate> results;  // One per output row. Unused ones have box = -1.
  };
  static constexpr Candidate no_result{0, -1};

  // Skips the background classes, which come first.
  const float* scores_of(const Image& image, int64_t box) const {
    return image.scores + (box + 1) * score_width - classes;
  }

  // `code` and `anchor` are both [centre y, centre x, height, width].
  Box decode(const float* code, const float* anchor) const {
    const auto centre = [&](int axis) {
      return static_cast<float>(code[axis] / scales[axis] * anchor[2 + axis] + anchor[axis]);
    };
    const auto half = [&](int axis) {
      return static_cast<float>(std::exp(code[2 + axis] / scales[2 + axis]) * anchor[2 + axis] / 2);
    };
    return {centre(0) - half(0), centre(1) - half(1), centre(0) + half(0), centre(1) + half(1)};
  }

  template <class ScoreOf>
  std::span<Candidate> choose_by(const Image& image, int64_t limit, const ScoreOf& score_of) const {
    Candidate* end = image.candidates;
    for (int64_t box = 0; box < box_count; ++box)
      if (const float score = score_of(scores_of(image, box)); score >= min_score)
        *end++ = {score, box};
    // Scores never change here, so a heap avoids sorting more candidates than the limit needs. The
    // chosen ones accumulate behind the heap.
    const auto is_worse = [](const Candidate& a, const Candidate& b) {
      return a.score < b.score || (a.score == b.score && a.box > b.box);
    };
    std::make_heap(image.candidates, end, is_worse);
    Candidate* chosen = end;
    for (Candidate* heap_end = end; heap_end != image.candidates && end - chosen < limit;) {
      std::pop_heap(image.candidates, heap_end--, is_worse);
      const auto hides = [&](const Candidate& better) {
        return overlap(image.boxes[better.box], image.boxes[heap_end->box]) > max_overlap;
      };
      if (std::none_of(chosen, end, hides)) *--chosen = *heap_end;
    }
    std::reverse(chosen, end);
    return {chosen, end};
  }

  // Stable insertion into a list sorted by descending score. A full list drops its last entry.
  static void rank(std::span<Candidate> list, const Candidate& candidate) {
    const auto position = std::ranges::find_if(list, [&](const Candidate& other) {
      return other.box < 0 || other.score < candidate.score;
    });
    if (position == list.end()) return;
    std::shift_right(position, list.end(), 1);
    *position = candidate;
  }

  // This and detect_by_best_class return the number of detections.
  int64_t detect_by_class(const Image& image) const {
    int64_t count = 0;
    for (int64_t label = 0; label < classes; ++label) {
      const auto score_of = [&](const float* scores) { return scores[label]; };
      for (const Candidate& chosen :
           choose_by(image, std::min(detections_per_class, max_detections), score_of)) {
        rank(image.results.first(max_detections), {chosen.score, chosen.box, label});
        ++count;
      }
    }
    return std::min(count, max_detections);
  }

  int64_t detect_by_best_class(const Image& image) const {
    const auto chosen = choose_by(image, max_detections, [&](const float* scores) {
      return *std::max_element(scores, scores + classes);
    });
    for (int64_t i = 0; i < std::ssize(chosen); ++i)
      for (int64_t label = 0; label < classes; ++label)
        rank(image.results.subspan(i * classes_per_detection, classes_per_detection),
             {scores_of(image, chosen[i].box)[label], chosen[i].box, label});
    return std::ssize(chosen);
  }
};

Detector detector_of(Node node) {
  const auto scales = node.reals("scales");
  return {.box_count = node.input(0).dims()[1],
          .box_width = node.input(0).dims()[2],
          .score_width = node.input(1).dims()[2],
          .classes = node.integer("classes"),
          .max_detections = node.integer("max_detections"),
          .classes_per_detection = node.integer("classes_per_detection"),
          .detections_per_class = node.integer("detections_per_class"),
          .min_score = node.real("score_threshold"),
          .max_overlap = node.real("iou_threshold"),
          .scales = {scales[0], scales[1], scales[2], scales[3]}};
}

Result<Executable> post_process(const KernelArgs& args) {
  const Detector detector = detector_of(args.node());
  const bool by_class = args.node().integer("by_class") != 0;
  const int64_t batch = args.node().output().dims()[0];
  const int64_t rows = args.node().output().dims()[1];
  const int64_t count = detector.box_count;
  TENON_TRY_ASSIGN(const auto boxes, Scratch<Box>::add(args, count));
  TENON_TRY_ASSIGN(const auto candidates, Scratch<Candidate>::add(args, count));
  TENON_TRY_ASSIGN(const auto results, Scratch<Candidate>::add(args, rows));
  return [=](const RunArgs& run) {
    for (int64_t n = 0; n < batch; ++n) {
      const int64_t first_score = n * count * detector.score_width;
      const Detector::Image image{run.input<float>(1) + first_score,
                                  boxes.in(run),
                                  candidates.in(run),
                                  {results.in(run), static_cast<size_t>(rows)}};
      for (int64_t box = 0; box < count; ++box)
        image.boxes[box] =
            detector.decode(run.input<float>(0) + (n * count + box) * detector.box_width,
                            run.input<float>(2) + box * 4);
      std::ranges::fill(image.results, Detector::no_result);
      const int64_t found =
          by_class ? detector.detect_by_class(image) : detector.detect_by_best_class(image);
      for (int64_t row = 0; row < rows; ++row) {
        const Candidate& result = image.results[row];
        put(run, 0, n * rows + row, result.box < 0 ? Box{} : image.boxes[result.box]);
        put(run, 1, n * rows + row, static_cast<float>(result.label));
        put(run, 2, n * rows + row, result.score);
      }
      put(run, 3, n, static_cast<float>(found));
    }
    return Status();
  };
}

}  // namespace

KernelTable detection_kernels() {
  return {{"DetectionPostProcess", post_process}, {"SoftNonMaxSuppression", soft_suppression}};
}

}  // namespace tenon::reference
