#include "conv/line_pipeline.hpp"

#include <cstring>

namespace tenon::cpu {

Lines LineStep::inputs_of(Lines outputs) const {
  const int64_t first = outputs.begin * axis.stride - axis.pad_before;
  return {std::clamp<int64_t>(first, 0, axis.input),
          std::clamp<int64_t>(first + axis.reach(outputs.count()), 0, axis.input)};
}

LinePipeline::LinePipeline(const Request& request, std::vector<LineStep> steps)
    : machine_(request.machine),
      steps_(std::move(steps)),
      images_(request.pattern.input().dims()[0]),
      in_image_(element_count(request.pattern.input().dims().subspan(1))),
      out_image_(element_count(request.pattern.last().head.output().dims().subspan(1))) {
  size_t cycles = 0;
  for (const LineStep& step : steps_) cycles += step.axis.output * step.line_cycles;
  const auto lines = static_cast<size_t>(steps_.back().axis.output);
  size_t tasks = machine_.task_count(cycles * images_);
  // Neighbouring bands both compute the lines that they share, so bands must be tall.
  if (steps_.size() > 1)
    tasks = std::min(tasks, machine_.host.worker_count() * std::clamp<size_t>(lines / 96, 1, 4));
  bands_ = std::min(divide_up(tasks, images_), lines);
  band_cycles_ = divide_up(cycles, bands_);
  lines_at_once_ = choose_lines_at_once();
}

// How many lines each step must hold, for the last one to compute `lines`.
std::vector<int64_t> LinePipeline::buffer_lines(int64_t lines) const {
  std::vector<int64_t> counts(steps_.size(), lines);
  for (size_t i = steps_.size(); i-- > 1;)
    counts[i - 1] = std::min(steps_[i].axis.reach(counts[i]), steps_[i].axis.input);
  return counts;
}

// As many as keep the buffers in a quarter of L2, which leaves room for weights, inputs and
// results.
int64_t LinePipeline::choose_lines_at_once() const {
  const auto band = static_cast<int64_t>(divide_up(steps_.back().axis.output, bands_));
  size_t line_floats = 0;
  int64_t least = 1;
  int64_t ratio = 1;  // The lines of a step for each line of the last.
  for (size_t i = steps_.size(); i-- > 0; ratio *= steps_[i].axis.stride) {
    if (i + 1 < steps_.size()) line_floats += ratio * steps_[i].out_line;
    least = std::max(least, steps_[i].least_lines / ratio);
  }
  if (line_floats == 0) return band;
  const size_t fitting = machine_.caches.second / 4 / sizeof(float) / line_floats;
  return static_cast<int64_t>(divide_up(band, divide_up(band, std::max<size_t>(fitting, least))));
}

Result<LinePipeline> LinePipeline::create(const Request& request, std::vector<LineStep> steps) {
  LinePipeline pipeline(request, std::move(steps));
  const std::vector<int64_t> lines = pipeline.buffer_lines(pipeline.lines_at_once_);
  pipeline.buffers_ = {0};
  for (size_t i = 0; i < lines.size(); ++i) {
    LineStep& step = pipeline.steps_[i];
    TENON_TRY_ASSIGN(LineStep::Function function, std::exchange(step.make, {})(lines[i]));
    pipeline.functions_.push_back(std::move(function));
    if (i + 1 == lines.size()) break;
    if (static_cast<double>(lines[i]) * static_cast<double>(step.out_line) > 0x1p44)
      return unsupported("its padded input is too large");
    pipeline.buffers_.push_back(pipeline.buffers_.back() +
                                round_up(lines[i] * step.out_line + slack, max_panel_width));
  }
  if (lines.size() > 1) {
    TENON_TRY_ASSIGN(pipeline.scratch_,
                     request.args.add_scratch(request.machine.host.worker_count() *
                                              pipeline.buffers_.back() * sizeof(float)));
  }
  return pipeline;
}

// Makes the step's buffer start with the `wanted` lines. It keeps those that it already holds.
const float* LinePipeline::fill_buffer(Progress& progress, size_t step, Lines wanted) const {
  float* buffer =
      progress.args.scratch<float>(scratch_) + progress.worker * buffers_.back() + buffers_[step];
  const size_t line = steps_[step].out_line;
  const Lines held = std::exchange(progress.held[step], wanted);
  const int64_t kept = std::max<int64_t>(held.end - wanted.begin, 0);
  if (kept > 0)
    std::memmove(buffer, buffer + (wanted.begin - held.begin) * line, kept * line * sizeof(float));
  if (kept < wanted.count())
    compute(progress, step, {wanted.begin + kept, wanted.end}, nullptr, buffer + kept * line);
  return buffer;
}

void LinePipeline::compute(Progress& progress, size_t step, Lines lines, const float* residual,
                           float* out) const {
  const Lines inputs = steps_[step].inputs_of(lines);
  const float* in = step == 0 ? progress.in + inputs.begin * steps_[0].in_line
                              : fill_buffer(progress, step - 1, inputs);
  functions_[step](
      {progress.args, progress.worker, progress.image, inputs, lines, in, residual, out});
}

void LinePipeline::run(const RunArgs& args, const float* in, const float* residual,
                       float* out) const {
  const LineStep& last = steps_.back();
  machine_.for_ranges(images_ * bands_, band_cycles_, [&](size_t begin, size_t end, size_t worker) {
    for (size_t task = begin; task < end; ++task) {
      const size_t image = task / bands_;
      Progress progress{args, worker, image, in + image * in_image_};
      const WorkRange band(last.axis.output, bands_, task % bands_);
      for (size_t line = band.begin; line < band.end; line += lines_at_once_) {
        const size_t at = image * out_image_ + line * last.out_line;
        compute(progress, steps_.size() - 1,
                {static_cast<int64_t>(line),
                 static_cast<int64_t>(std::min(line + lines_at_once_, band.end))},
                residual ? residual + at : nullptr, out + at);
      }
    }
  });
}

}  // namespace tenon::cpu
