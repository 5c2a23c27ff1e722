#include "ops/attention.hpp"

#include <cmath>

#include <memory>

#include "gemm/panel_copier.hpp"
#include "ukernels/gemm/kernels.hpp"

namespace tenon::cpu {
namespace {

constexpr size_t query_block_rows = 24;  // A whole number of tiles on every instruction set.

// A strided batch of matrices (Q, K, V or the mask), broadcast to the batch shape `stack`.
struct AttentionOperand {
  AttentionOperand(const Request& request, const Operand& operand, DimsView stack)
      : input(request.index_of(operand.source)) {
    const Dims strides = operand.view().broadcast_strides(stack.size() + 2);
    starts = offsets_of(stack, strides);
    row_stride = strides[stack.size()];
    column_stride = strides.back();
  }

  static std::vector<size_t> offsets(size_t count, size_t stride) {
    return offsets_of(Dims{static_cast<int64_t>(count)}, Dims{static_cast<int64_t>(stride)});
  }
  MatrixStack as_right_operand(size_t depth, size_t columns) const {
    return {starts, offsets(depth, row_stride), column_stride, columns};
  }
  bool suits_gemv() const { return row_stride == 1 || column_stride == 1; }

  size_t input;
  std::vector<size_t> starts;
  size_t row_stride = 0;
  size_t column_stride = 0;
};

// Each task computes some blocks of queries for one attention head.
class Attention {
 public:
  Attention(const Request& request, const AttentionScores& scores, DimsView stack)
      : machine_(request.machine),
        queries_(request, scores.operands[0], stack),
        keys_(request, scores.operands[1], stack),
        values_(request, request.pattern.operands[1], stack),
        mask_(request, {scores.mask}, stack),
        rows_(request.head().output().dims()[stack.size()]),
        depth_(scores.matmul.input(0).dims().back()),
        length_(request.head().input(0).dims().back()),
        columns_(request.head().output().dims().back()),
        score_stride_(round_up(length_, machine_.simd->panel_width)),
        zeroes_nan_(scores.zeroes_nan) {
    for (const auto* scalars :
         {&scores.operands[0].scalars, &scores.operands[1].scalars, &scores.scalars})
      for (const auto& [scalar, divides] : *scalars)
        scalars_.emplace_back(request.index_of(scalar), divides);
    // With so few queries, packing K and V would cost more than it saves, so use GEMV.
    if (rows_ <= 4 && queries_.column_stride == 1 && keys_.suits_gemv() && values_.suits_gemv())
      return;
    packed_keys_ =
        std::make_shared<const PanelCopier>(machine_, keys_.as_right_operand(depth_, length_));
    packed_values_ =
        std::make_shared<const PanelCopier>(machine_, values_.as_right_operand(length_, columns_));
    query_runs_ = queries_.column_stride == 1
                      ? std::vector<size_t>{0}
                      : AttentionOperand::offsets(depth_, queries_.column_stride);
  }

  size_t worker_floats() const {
    const size_t packed = packed_keys_ ? key_floats() + value_floats() : 0;
    return std::min(rows_, query_block_rows) * score_stride_ + packed;
  }

  void run(const RunArgs& args, float* scratch) const {
    float scale = 1;
    for (const auto& [input, divides] : scalars_)
      scale = divides ? scale / *args.input<float>(input) : scale * *args.input<float>(input);
    const size_t blocks = divide_up(rows_, query_block_rows);
    const size_t cycles =
        std::min(rows_, query_block_rows) * length_ * (depth_ + columns_ + 16) / 12;
    // Split a head only if there are too few for the threads, since each part packs K and V again.
    const size_t heads = queries_.starts.size();
    const size_t parts = std::min(blocks, divide_up(4 * machine_.host.worker_count(), heads));
    machine_.for_ranges(heads * parts, cycles * blocks / parts,
                        [&](size_t begin, size_t end, size_t worker) {
                          float* scores = scratch + worker * worker_floats();
                          for (size_t task = begin; task < end; ++task) {
                            const size_t head = task / parts;
                            if (packed_keys_ && (task == begin || task % parts == 0))
                              pack(args, head, panels_after(scores));
                            const WorkRange share(blocks, parts, task % parts);
                            for (size_t block = share.begin; block < share.end; ++block)
                              attend(args, head, WorkRange(rows_, blocks, block), scale, scores);
                          }
                        });
  }

 private:
  size_t key_floats() const { return (depth_ + 1) * score_stride_; }
  size_t value_floats() const {
    return (length_ + 1) * round_up(columns_, machine_.simd->panel_width);
  }
  float* panels_after(float* scores) const {
    return scores + std::min(rows_, query_block_rows) * score_stride_;
  }

  void pack(const RunArgs& args, size_t head, float* panel) const {
    const size_t width = machine_.simd->panel_width;
    for (const auto& [copier, input] : {std::pair(packed_keys_.get(), keys_.input),
                                        std::pair(packed_values_.get(), values_.input)}) {
      const size_t across = divide_up(copier->stack().columns, width);
      for (size_t i = 0; i < across; ++i, panel += copier->panel_size()) {
        std::fill_n(panel, width, 0.F);
        copier->pack(head * across + i, args.input<float>(input), panel);
      }
    }
  }

  void score(const RunArgs& args, size_t head, WorkRange rows, float* scores) const {
    const float* first = args.input<float>(queries_.input) + queries_.starts[head] +
                         rows.begin * queries_.row_stride;
    size_t offsets[query_block_rows];
    for (size_t r = 0; r < rows.end - rows.begin; ++r) {
      offsets[r] = r * queries_.row_stride;
      if (!packed_keys_)
        machine_.simd->products->gemv(
            {first + offsets[r], args.input<float>(keys_.input) + keys_.starts[head], depth_,
             length_, keys_.row_stride, keys_.column_stride, scores + r * score_stride_});
    }
    if (!packed_keys_) return;
    machine_.simd->products->gemm({.a = first,
                                   .row_offsets = offsets,
                                   .rows = rows.end - rows.begin,
                                   .run_offsets = query_runs_.data(),
                                   .run_count = query_runs_.size(),
                                   .run_length = queries_.column_stride == 1 ? depth_ : 1,
                                   .panels = panels_after(scores),
                                   .columns = round_up(length_, machine_.simd->panel_width / 2),
                                   .out = scores,
                                   .out_stride = score_stride_});
  }

  // Computes a row's softmax numerators, and returns the factor that normalises its output.
  float exponentiate(const RunArgs& args, size_t head, size_t row, float scale,
                     float* scores) const {
    ScoreRow job{.scores = scores, .size = length_, .scale = scale};
    if (const auto* mask = args.input<float>(mask_.input); mask && length_ > 0) {
      mask += mask_.starts[head] + row * mask_.row_stride;
      job.mask = mask_.column_stride == 0 ? nullptr : mask;
      job.shift = *mask;
    }
    const float total = machine_.simd->exp_scores(job);
    // A fully masked row sums to NaN, or to 0 on targets where Highway's maximum is always finite.
    if (length_ > 0 && (total > 0 || !zeroes_nan_)) return 1 / total;
    std::fill_n(scores, length_, 0.F);
    return 1;
  }

  void attend(const RunArgs& args, size_t head, WorkRange rows, float scale, float* scores) const {
    const size_t count = rows.end - rows.begin;
    float* out = args.output<float>() + (head * rows_ + rows.begin) * columns_;
    score(args, head, rows, scores);
    float factors[query_block_rows];
    for (size_t r = 0; r < count; ++r)
      factors[r] = exponentiate(args, head, rows.begin + r, scale, scores + r * score_stride_);
    // Normalising the outputs is cheaper than normalising the scores, but their sums can overflow.
    weigh_values(args, head, count, scores, out);
    if (std::isfinite(machine_.simd->magnitudes(out, count * columns_).mean)) {
      scale_rows(out, count, columns_, columns_, factors);
    } else {
      scale_rows(scores, count, length_, score_stride_, factors);
      weigh_values(args, head, count, scores, out);
    }
  }

  void weigh_values(const RunArgs& args, size_t head, size_t count, float* scores,
                    float* out) const {
    size_t offsets[query_block_rows];
    for (size_t r = 0; r < count; ++r) {
      offsets[r] = r * score_stride_;
      if (!packed_values_)
        machine_.simd->products->gemv(
            {scores + offsets[r], args.input<float>(values_.input) + values_.starts[head], length_,
             columns_, values_.row_stride, values_.column_stride, out + r * columns_});
    }
    const size_t one_run = 0;
    if (packed_values_)
      machine_.simd->products->gemm({.a = scores,
                                     .row_offsets = offsets,
                                     .rows = count,
                                     .run_offsets = &one_run,
                                     .run_count = 1,
                                     .run_length = length_,
                                     .panels = panels_after(scores) + key_floats(),
                                     .columns = columns_,
                                     .out = out,
                                     .out_stride = columns_});
  }

  void scale_rows(float* rows, size_t count, size_t columns, size_t stride,
                  const float* factors) const {
    const auto step = static_cast<ptrdiff_t>(stride);
    machine_.simd->binary.of(Binary::multiply)(
        {{rows, step, false}, {factors, 1, true}, rows, step, count, columns});
  }

  Machine machine_;
  AttentionOperand queries_;
  AttentionOperand keys_;
  AttentionOperand values_;
  AttentionOperand mask_;
  size_t rows_;
  size_t depth_;
  size_t length_;  // The number of keys.
  size_t columns_;
  size_t score_stride_;
  bool zeroes_nan_;
  std::vector<std::pair<size_t, bool>> scalars_;
  std::shared_ptr<const PanelCopier> packed_keys_;
  std::shared_ptr<const PanelCopier> packed_values_;
  std::vector<size_t> query_runs_;
};

}  // namespace

Result<Executable> specialize_attention(const Request& request) {
  const DimsView out = request.head().output().dims();
  const Attention attention(request, *request.pattern.scores, out.first(out.size() - 2));
  TENON_TRY_ASSIGN(const size_t scratch,
                   request.args.add_scratch(request.machine.host.worker_count() *
                                            attention.worker_floats() * sizeof(float)));
  return [attention, scratch](const RunArgs& args) {
    attention.run(args, args.scratch<float>(scratch));
    return Status();
  };
}

}  // namespace tenon::cpu
