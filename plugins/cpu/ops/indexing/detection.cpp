// DetectionPostProcess. Only the boxes that suppression looks at are decoded.
#include <cmath>

#include "ops/indexing/suppressor.hpp"

namespace tenon::cpu {
namespace {

struct Detection {
  float score = 0;
  int32_t box = -1;  ///< Negative in an unused row.
  int32_t label = 0;
};

// Stable insertion into a list sorted by descending score. A full list drops its last entry.
void insert_detection(Span<Detection> list, const Detection& detection) {
  Detection* position = std::ranges::find_if(
      list, [&](const Detection& other) { return other.box < 0 || other.score < detection.score; });
  if (position == list.end()) return;
  std::shift_right(position, list.end(), 1);
  *position = detection;
}

class PostProcessor {
 public:
  static Result<Executable> specialize(const Request& request) {
    PostProcessor kernel(request.machine, request.head());
    if (std::max(kernel.boxes_, kernel.classes_) > INT32_MAX)
      return unsupported("it has over 2^31 boxes or classes");
    TENON_TRY_ASSIGN(
        kernel.scratch_,
        request.args.add_scratch(Suppressor::bytes_for(kernel.boxes_) +
                                 kernel.boxes_ * sizeof(float) + kernel.rows_ * sizeof(Detection)));
    return [kernel, batch = request.head().output().dims()[0]](const RunArgs& args) {
      for (int64_t image = 0; image < batch; ++image) kernel.run_image(args, image);
      return Status();
    };
  }

 private:
  struct Image {
    const float* codes;
    const float* anchors;
    const float* scores;  ///< Starts after the first box's background classes.
    Suppressor suppressor;
    float* box_scores;
    Span<Detection> results;
  };

  PostProcessor(const Machine& machine, Node node)
      : machine_(machine),
        boxes_(node.input(0).dims()[1]),
        code_width_(node.input(0).dims()[2]),
        score_width_(node.input(1).dims()[2]),
        classes_(node.integer("classes")),
        rows_(node.output().dims()[1]),
        max_detections_(node.integer("max_detections")),
        classes_per_detection_(node.integer("classes_per_detection")),
        detections_per_class_(node.integer("detections_per_class")),
        is_by_class_(node.integer("by_class") != 0),
        min_score_(node.real("score_threshold")),
        max_overlap_(node.real("iou_threshold")) {
    std::ranges::copy(node.reals("scales"), scales_.begin());
  }

  // A code and an anchor are both [centre y, centre x, height, width].
  BoundingBox decode(const Image& image, size_t box) const {
    const float* code = image.codes + box * code_width_;
    const float* anchor = image.anchors + box * 4;
    std::array<float, 2> centre{};
    std::array<float, 2> half{};
    for (const size_t axis : {0, 1}) {
      const float size = anchor[2 + axis];
      centre[axis] = static_cast<float>(code[axis] / scales_[axis] * size + anchor[axis]);
      half[axis] = static_cast<float>(std::exp(code[2 + axis] / scales_[2 + axis]) * size / 2);
    }
    return {centre[0] - half[0], centre[1] - half[1], centre[0] + half[0], centre[1] + half[1]};
  }

  Span<const Ranked> choose(Image& image, size_t most) const {
    return image.suppressor.choose(most, {max_overlap_},
                                   [&](size_t box) { return decode(image, box); });
  }

  Detection detection_of(const Image& image, size_t box, size_t label) const {
    return {image.scores[box * score_width_ + label], static_cast<int32_t>(box),
            static_cast<int32_t>(label)};
  }

  // This and detect_by_best_class return the number of detections.
  size_t detect_by_class(Image& image) const {
    const Span<Detection> best = image.results.first(max_detections_);
    size_t count = 0;
    for (size_t label = 0; label < classes_ && !best.empty(); ++label) {
      for (size_t box = 0; box < boxes_; ++box)
        image.box_scores[box] = image.scores[box * score_width_ + label];
      // Once the list is full, only a score above its last can enter it.
      const bool is_full = best.back().box >= 0;
      image.suppressor.admit(image.box_scores, is_full ? best.back().score : min_score_, !is_full);
      for (const Ranked chosen : choose(image, std::min(detections_per_class_, max_detections_))) {
        insert_detection(best, detection_of(image, index_in(chosen), label));
        ++count;
      }
    }
    return std::min(count, max_detections_);
  }

  size_t detect_by_best_class(Image& image) const {
    machine_.for_ranges(boxes_, 8 + classes_ / 8, [&](size_t begin, size_t end) {
      machine_.simd->indexing->row_maxima({image.scores + begin * score_width_,
                                           image.box_scores + begin, end - begin, score_width_},
                                          classes_);
    });
    image.suppressor.admit(image.box_scores, min_score_, true);
    const auto chosen = choose(image, max_detections_);
    for (size_t i = 0; i < chosen.size(); ++i)
      for (size_t label = 0; label < classes_; ++label)
        insert_detection(image.results.subspan(i * classes_per_detection_, classes_per_detection_),
                         detection_of(image, index_in(chosen[i]), label));
    return chosen.size();
  }

  void run_image(const RunArgs& args, size_t index) const {
    auto* memory = args.scratch<std::byte>(scratch_);
    auto* box_scores = reinterpret_cast<float*>(memory + Suppressor::bytes_for(boxes_));
    const size_t background = boxes_ == 0 ? 0 : score_width_ - classes_;
    Image image{args.input<float>(0) + index * boxes_ * code_width_,
                args.input<float>(2),
                args.input<float>(1) + index * boxes_ * score_width_ + background,
                Suppressor(machine_, boxes_, memory),
                box_scores,
                {reinterpret_cast<Detection*>(box_scores + boxes_), rows_}};
    std::ranges::fill(image.results, Detection());
    const size_t found = is_by_class_ ? detect_by_class(image) : detect_by_best_class(image);
    const auto put = [&]<class T>(size_t output, size_t at, T item) {
      if (T* items = args.output<T>(output)) items[at] = item;
    };
    for (size_t row = 0; row < rows_; ++row) {
      const auto [score, box, label] = image.results[row];
      put(0, index * rows_ + row, box < 0 ? BoundingBox{} : decode(image, box));
      put(1, index * rows_ + row, static_cast<float>(label));
      put(2, index * rows_ + row, score);
    }
    put(3, index, static_cast<float>(found));
  }

  Machine machine_;
  size_t boxes_, code_width_, score_width_, classes_, rows_;
  size_t max_detections_, classes_per_detection_, detections_per_class_;
  bool is_by_class_;
  float min_score_, max_overlap_;
  std::array<double, 4> scales_{};
  size_t scratch_ = 0;
};

bool detection_takes(Node node) {
  return is_float32(node) &&
         std::ranges::all_of(node.outputs(), [](Value out) { return !out || is_plain_float(out); });
}

constexpr Operators detections_table() {
  return {{.name = "DetectionPostProcess",
           .specialize = PostProcessor::specialize,
           .takes = {types::float32, detection_takes}}};
}

}  // namespace

Operators detections() { return kept<detections_table>(); }

}  // namespace tenon::cpu
