// CrossEntropy, and GradientScale, which computes the factor for clipping by global norm.
#include <cmath>
#include <numeric>

#include "ops/training/common.hpp"

namespace tenon::cpu {
namespace {

size_t first_largest(const float* row, size_t size) {
  return std::max_element(row, row + size) - row;
}

class CrossEntropy {
 public:
  static Result<Executable> create(const Request& request) {
    const DimsView dims = request.head().input(0).dims();
    if (dims[1] > INT32_MAX) return unsupported("its ", dims[1], " classes do not fit in int32");
    CrossEntropy kernel(request.machine, dims[0], dims[1]);
    kernel.has_labels_ = request.head().input(1).element() == TENON_INT64;
    TENON_TRY_ASSIGN(kernel.tallies_, request.args.add_scratch(kernel.blocks_ * sizeof(Tally)));
    return kernel;
  }

  Status operator()(const RunArgs& args) const {
    if (has_labels_)
      for (const int64_t label : Span(args.input<int64_t>(1), rows_))
        if (label < 0 || std::cmp_greater_equal(label, classes_))
          return invalid("class ", label, " is outside [0, ", classes_ - 1, "]");
    auto* tallies = args.scratch<Tally>(tallies_);
    machine_.for_each(blocks_, rows_ / blocks_ * (150 + 4 * classes_), [&](size_t block) {
      tallies[block] = tally(args, WorkRange(rows_, blocks_, block));
    });
    Tally sum;
    for (const Tally& part : Span(tallies, blocks_))
      sum = {sum.loss + part.loss, sum.hits + part.hits};
    *args.output<float>(0) = static_cast<float>(sum.loss * *args.input<float>(2));
    if (auto* hits = args.output<int64_t>(1)) *hits = sum.hits;
    return {};
  }

 private:
  struct Tally {
    double loss = 0;
    int64_t hits = 0;
  };

  CrossEntropy(const Machine& machine, size_t rows, size_t classes)
      : machine_(machine),
        rows_(rows),
        classes_(classes),
        blocks_(std::clamp<size_t>(rows, 1, 64)) {}

  Tally tally(const RunArgs& args, WorkRange share) const {
    Tally sum;
    auto* gradient = args.output<float>(2);
    for (size_t row = share.begin; row < share.end; ++row) {
      const size_t at = row * classes_;
      const float* logits = args.input<float>(0) + at;
      const float* targets = has_labels_ ? nullptr : args.input<float>(1) + at;
      const size_t label = targets ? first_largest(targets, classes_) : args.input<int64_t>(1)[row];
      const size_t guess = first_largest(logits, classes_);
      sum.hits += guess == label;
      sum.loss += machine_.simd->training->cross_entropy({logits, logits[guess], targets, label,
                                                          classes_, *args.input<float>(2),
                                                          gradient ? gradient + at : nullptr});
    }
    return sum;
  }

  Machine machine_;
  size_t rows_;
  size_t classes_;
  size_t blocks_;  // Independent of the thread count, so that the sum is too.
  bool has_labels_ = false;
  size_t tallies_ = 0;
};

Value logits_for_gradient(Node head, size_t output) {
  return output == 2 ? head.input(0) : Value();
}

float scale_for(float loss, double norm, float limit) {
  if (!std::isfinite(loss) || !std::isfinite(norm)) return std::numeric_limits<float>::quiet_NaN();
  return limit > 0 ? static_cast<float>(std::min(1.0, limit / (norm + 1e-6))) : 1;
}

Result<Executable> gradient_scale(const Request& request) {
  struct Piece {
    size_t input;
    size_t start;
    size_t size;
  };
  constexpr size_t longest = 16'384;
  const Node node = request.head();
  std::vector<Piece> pieces;
  size_t elements = 0;
  for (size_t input = 1; input < node.inputs().size(); ++input) {
    const size_t size = node.input(input).type().count();
    for (size_t start = 0; start < size; start += longest)
      pieces.push_back({input, start, std::min(longest, size - start)});
    elements += size;
  }
  TENON_TRY_ASSIGN(const size_t scratch,
                   add_backward_scratch(request, pieces.size() * sizeof(double)));
  return [=, limit = node.real("clip_norm"), machine = request.machine](const RunArgs& args) {
    auto* squares = args.scratch<double>(scratch);
    machine.for_each(pieces.size(), elements / (4 * pieces.size() + 1), [&](size_t i) {
      squares[i] = machine.simd->training->sum_of_squares(
          args.input<float>(pieces[i].input) + pieces[i].start, pieces[i].size);
    });
    const double norm = std::sqrt(std::accumulate(squares, squares + pieces.size(), 0.0));
    *args.output<float>() = scale_for(*args.input<float>(0), norm, limit);
    return Status();
  };
}

constexpr Operators losses_table() {
  return {{.name = "CrossEntropy",
           .specialize = CrossEntropy::create,
           .inplace_input = logits_for_gradient},
          {.name = "GradientScale", .specialize = gradient_scale}};
}

}  // namespace

Operators losses() { return kept<losses_table>(); }

}  // namespace tenon::cpu
