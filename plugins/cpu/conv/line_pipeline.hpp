// Depth-first execution of consecutive layers on channels-last images. A few lines at a time pass
// through all the layers, so the tensors between them never leave the cache.
//
// A line is a row of a 2-D image, or one pixel of a 1-D image.
#pragma once

#include "fusion/operators.hpp"

namespace tenon::cpu {

struct Lines {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t count() const { return end - begin; }
};

/// The part of one image that a step is to compute. Each pointer is to the first line concerned.
struct LineJob {
  const RunArgs& args;
  size_t worker;
  size_t image;
  Lines inputs;  ///< Those that the windows of `outputs` reach.
  Lines outputs;
  const float* in;
  const float* residual;  ///< Null, except perhaps in the last step.
  float* out;
};

struct LineStep {
  using Function = std::function<void(const LineJob&)>;

  Lines inputs_of(Lines outputs) const;

  WindowAxis axis;     ///< How output lines depend on input lines.
  size_t in_line = 0;  ///< The distance between lines, in floats.
  size_t out_line = 0;
  size_t line_cycles = 0;
  int64_t least_lines = 1;  ///< Fewer at a time would be inefficient.
  /// Returns the step's function, which will be given at most this many output lines.
  std::function<Result<Function>(int64_t most_lines)> make;
};

class LinePipeline {
 public:
  static constexpr size_t max_steps = 12;
  /// How many floats past the end of its input lines any step but the first may read.
  static constexpr size_t slack = max_panel_width;

  static Result<LinePipeline> create(const Request& request, std::vector<LineStep> steps);

  void run(const RunArgs& args, const float* in, const float* residual, float* out) const;

 private:
  /// One task's progress: the lines that each step has in its buffer.
  struct Progress {
    const RunArgs& args;
    size_t worker;
    size_t image;
    const float* in;
    std::array<Lines, max_steps> held{};
  };

  LinePipeline(const Request& request, std::vector<LineStep> steps);

  std::vector<int64_t> buffer_lines(int64_t lines) const;
  int64_t choose_lines_at_once() const;
  void compute(Progress& progress, size_t step, Lines lines, const float* residual,
               float* out) const;
  const float* fill_buffer(Progress& progress, size_t step, Lines wanted) const;

  Machine machine_;
  std::vector<LineStep> steps_;
  std::vector<LineStep::Function> functions_;
  size_t images_;
  size_t in_image_;
  size_t out_image_;
  size_t bands_ = 1;  ///< Per image. A band is the range of lines that one task computes.
  size_t band_cycles_ = 0;
  int64_t lines_at_once_ = 1;
  std::vector<size_t> buffers_;  ///< Where each step's buffer starts, and then their total size.
  size_t scratch_ = 0;
};

}  // namespace tenon::cpu
