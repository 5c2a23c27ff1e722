// The Attention operator where positions alone decide which keys a query sees, as in a decoder. It
// reads only those keys, so a cache's capacity costs nothing.
#include <bit>
#include <cmath>

#include "fusion/operators.hpp"
#include "ukernels/transformer/kernels.hpp"

namespace tenon::cpu {
namespace {

enum AttentionPort : size_t {
  queries,
  keys,
  values,
  score_mask,
  past_keys,
  past_values,
  valid_lengths
};

constexpr size_t most_queries = 3 * max_panel_width / 2;

// How far a query sees to one side. The limit keeps positions from overflowing.
int64_t window_of(Node node, std::string_view side) {
  constexpr int64_t unbounded = int64_t{1} << 40;
  const int64_t size = node.attribute(side) ? node.integer(side) : -1;
  return size < 0 ? unbounded : std::min(size, unbounded);
}

bool swaps_heads_and_positions(Node node) {
  return node && node.is("Transpose") && is_float32(node) &&
         std::ranges::equal(node.integers("perm"), Dims{0, 2, 1, 3});
}

bool widens_halves(Node node) {
  return node && node.is("Cast") && node.input(0).element() == TENON_FLOAT16;
}

// Fuses the Transposes round the node, and the Casts of a float16 cache.
void take_attention_views(Pattern& pattern, const PatternSearch& search) {
  FusionChain chain(pattern.nodes, search.is_available);
  const auto producer = [&](size_t port) {
    return chain.fusable_producer(pattern.head.input(port));
  };
  const bool are_halves = widens_halves(producer(keys)) && widens_halves(producer(values));
  for (const size_t port : {queries, keys, values})
    if (swaps_heads_and_positions(producer(port)) || (are_halves && port != queries))
      pattern.nodes.push_back(producer(port));
  if (const Node next = chain.single_consumer(); swaps_heads_and_positions(next)) {
    chain.take(next);
    pattern.output_transpose = next;
    pattern.output = chain.tail();
  }
}

// An operand or the result, seen as [batch, head, position, size].
struct HeadTensor {
  HeadTensor(DimsView dims, int64_t given_heads, bool is_transposed)
      : heads(dims.size() == 3 ? given_heads : dims[1]),
        positions(dims[dims.size() - 2]),
        size(dims.size() == 3 ? dims[2] / given_heads : dims[3]),
        head_stride(dims.size() == 3 || is_transposed ? size : positions * size),
        stride(dims.size() == 3 || is_transposed ? heads * size : size) {}

  size_t offset(size_t batch, size_t head, size_t position = 0) const {
    return batch * heads * positions * size + head * head_stride + position * stride;
  }

  size_t heads, positions, size, head_stride, stride;
  size_t input = 0;
  size_t element_size = sizeof(float);
};

HeadTensor attention_operand(const Request& request, AttentionPort port) {
  const Value value = request.head().input(port);
  const bool is_fused = std::ranges::count(request.pattern.nodes, value.producer()) > 0;
  const Value source = is_fused ? value.producer().input(0) : value;
  HeadTensor tensor(value.dims(),
                    request.head().integer(port == queries ? "q_num_heads" : "kv_num_heads"),
                    is_fused && value.producer().is("Transpose"));
  tensor.input = request.index_of(source);
  tensor.element_size = element_size(source);
  return tensor;
}

// The queries of all heads that share a key-value head are taken together, position by position.
// They are split into blocks. For one position, as in decoding, the keys are split into segments
// instead, whose results are merged in order. Neither depends on the number of threads.
class CausalAttention {
 public:
  explicit CausalAttention(const Request& request)
      : machine_(request.machine),
        kernels_(machine_.simd->transformer),
        q_(attention_operand(request, queries)),
        k_(attention_operand(request, keys)),
        v_(attention_operand(request, values)),
        out_(request.head().output().dims(), static_cast<int64_t>(q_.heads),
             static_cast<bool>(request.pattern.output_transpose)),
        lengths_(request.index_of(request.head().input(valid_lengths))),
        batch_(request.head().output().dims()[0]),
        sharing_(q_.heads / k_.heads),
        count_(sharing_ * q_.positions),
        left_(window_of(request.head(), "left_window_size")),
        right_(request.head().integer("is_causal") != 0
                   ? 0
                   : window_of(request.head(), "right_window_size")),
        softcap_(request.head().real("softcap")),
        scale_(request.head().attribute("scale") ? request.head().real("scale")
                                                 : 1 / std::sqrt(static_cast<float>(q_.size))),
        splits_keys_(q_.positions == 1 && count_ <= kernels_->query_block &&
                     k_.size % machine_.lanes() == 0 && v_.size % machine_.lanes() == 0) {
    if (softcap_ > 0) scale_ /= softcap_;
  }

  size_t scratch_floats() const {
    const size_t segments =
        splits_keys_ ? batch_ * k_.heads * divide_up(k_.positions, key_segment) : 0;
    return machine_.host.worker_count() * worker_floats() + segments * count_ * result_floats();
  }

  void run(const RunArgs& args, float* scratch) const {
    if (!splits_keys_) {
      run_by_queries(args, scratch);
      return;
    }
    for (size_t batch = 0; batch < batch_; ++batch) run_by_keys(args, batch, scratch);
  }

 private:
  // Some consecutive queries of one key-value head.
  struct Queries {
    size_t batch, head, first, count;
  };

  size_t result_floats() const { return v_.size + 2; }
  size_t worker_floats() const {
    const size_t block = kernels_->query_block;
    return round_up(AttentionTask::scratch_size(block, k_.size, v_.size) + block * result_floats(),
                    16);
  }

  // The queries end with the valid keys, or without lengths start with the first key.
  KeyRange visible_to(const RunArgs& args, size_t batch, size_t position) const {
    auto end = static_cast<int64_t>(k_.positions);
    auto own = static_cast<int64_t>(position);
    if (const auto* lengths = args.input<int64_t>(lengths_)) {
      const int64_t length = std::clamp<int64_t>(lengths[batch], 0, int64_t{1} << 39);
      own += length - static_cast<int64_t>(q_.positions);
      end = std::min(end, length);
    }
    return {std::clamp<int64_t>(own - left_, 0, end),
            std::clamp<int64_t>(own + right_ + 1, 0, end)};
  }
  KeyRange seen_by(const RunArgs& args, const Queries& some) const {
    return {visible_to(args, some.batch, some.first / sharing_).begin,
            visible_to(args, some.batch, (some.first + some.count - 1) / sharing_).end};
  }

  size_t offset_in(const HeadTensor& tensor, const Queries& some, size_t index) const {
    const size_t query = some.first + index;
    return tensor.offset(some.batch, some.head * sharing_ + query % sharing_, query / sharing_);
  }
  static const std::byte* row_of(const RunArgs& args, const HeadTensor& tensor, const Queries& some,
                                 size_t position = 0) {
    return args.input<std::byte>(tensor.input) +
           tensor.offset(some.batch, some.head, position) * tensor.element_size;
  }

  void attend(const RunArgs& args, const Queries& some, KeyRange range, const void* ahead,
              float* scratch, float* results) const {
    const float* rows[most_queries];
    KeyRange visible[most_queries];
    for (size_t i = 0; i < some.count; ++i) {
      rows[i] = args.input<float>(q_.input) + offset_in(q_, some, i);
      visible[i] = visible_to(args, some.batch, (some.first + i) / sharing_);
    }
    (splits_keys_ ? kernels_->attend_by_keys : kernels_->attend_by_queries)(
        {.queries = rows,
         .visible = visible,
         .count = some.count,
         .keys_seen = range,
         .keys = row_of(args, k_, some),
         .values = row_of(args, v_, some),
         .are_halves = k_.element_size == sizeof(uint16_t),
         .key_stride = k_.stride,
         .value_stride = v_.stride,
         .depth = k_.size,
         .width = v_.size,
         .scale = scale_,
         .largest_weight = 1 / static_cast<float>(std::bit_ceil(k_.positions)),
         .softcap = softcap_,
         .tanh = machine_.simd->unary.of(Unary::tanh),
         .ahead = ahead,
         .scratch = scratch,
         .results = results});
  }

  // Merges the results of the segments, and normalises them. A query with no key gives zeros.
  void finish(const RunArgs& args, const Queries& some, const float* results,
              size_t segments) const {
    const size_t width = v_.size;
    const size_t step = some.count * result_floats();
    for (size_t i = 0; i < some.count; ++i, results += result_floats()) {
      float largest = std::numeric_limits<float>::lowest();
      for (size_t s = 0; s < segments; ++s) largest = std::max(largest, results[s * step + width]);
      float* out = args.output<float>() + offset_in(out_, some, i);
      std::fill_n(out, width, 0.F);
      float total = 0;
      for (size_t s = 0; s < segments; ++s) {
        const float* sums = results + s * step;
        const float factor = sums[width] == largest ? 1 : std::exp(sums[width] - largest);
        total += factor * sums[width + 1];
        for (size_t d = 0; d < width; ++d) out[d] += factor * sums[d];
      }
      const float inverse = total == 0 ? 0 : 1 / total;
      for (size_t d = 0; d < width; ++d) out[d] *= inverse;
    }
  }

  void run_by_queries(const RunArgs& args, float* scratch) const {
    const size_t block = kernels_->query_block;
    const size_t blocks = divide_up(count_, block);
    const KeyRange seen = seen_by(args, {0, 0, 0, count_});
    const size_t cycles = (std::max<int64_t>(seen.end - seen.begin, 0) + 64) * (k_.size + v_.size);
    machine_.for_ranges(
        batch_ * k_.heads * blocks, cycles, [&](size_t begin, size_t end, size_t worker) {
          float* own = scratch + worker * worker_floats();
          float* results = own + AttentionTask::scratch_size(block, k_.size, v_.size);
          for (size_t task = begin; task < end; ++task) {
            const size_t first = task % blocks * block;
            const Queries some{task / blocks / k_.heads, task / blocks % k_.heads, first,
                               std::min(block, count_ - first)};
            const KeyRange range = seen_by(args, some);
            attend(args, some, {range.begin, std::max(range.begin, range.end)}, nullptr, own,
                   results);
            finish(args, some, results, 1);
          }
        });
  }

  void run_by_keys(const RunArgs& args, size_t batch, float* scratch) const {
    const KeyRange seen = seen_by(args, {batch, 0, 0, count_});
    const size_t length = seen.empty() ? 0 : seen.end - seen.begin;
    const size_t segments = divide_up(length, key_segment);
    const size_t tasks = k_.heads * segments;
    const auto queries_of = [&](size_t task) { return Queries{batch, task / segments, 0, count_}; };
    const auto keys_of = [&](size_t task) {
      const int64_t begin = seen.begin + static_cast<int64_t>(task % segments * key_segment);
      return KeyRange{begin, std::min(begin + int64_t{key_segment}, seen.end)};
    };
    float* results = scratch + machine_.host.worker_count() * worker_floats();
    const size_t step = count_ * result_floats();
    const size_t cycles = std::min(length, key_segment) * count_ * (k_.size + v_.size) / 8;
    machine_.for_ranges(tasks, cycles, [&](size_t begin, size_t end, size_t worker) {
      for (size_t task = begin; task < end; ++task) {
        const size_t next = std::min(task + 1, tasks - 1);
        attend(args, queries_of(task), keys_of(task),
               row_of(args, k_, queries_of(next), keys_of(next).begin),
               scratch + worker * worker_floats(), results + task * step);
      }
    });
    for (size_t head = 0; head < k_.heads; ++head)
      finish(args, {batch, head, 0, count_}, results + head * segments * step, segments);
  }

  Machine machine_;
  const TransformerKernels* kernels_;
  HeadTensor q_, k_, v_, out_;
  size_t lengths_;
  size_t batch_;
  size_t sharing_;  // How many query heads share a key-value head.
  size_t count_;    // How many queries a key-value head has.
  int64_t left_, right_;
  float softcap_;
  float scale_;
  bool splits_keys_;
};

// The other forms are decomposed, into a pattern that ops/attention.cpp fuses.
const char* attention_unsupported_reason(Node node) {
  for (size_t i = 1; i < node.outputs().size(); ++i)
    if (node.output(i)) return "it has more than one output";
  if (node.input(score_mask) || node.input(past_keys)) return "it has a mask or a past";
  if (node.integer("softmax_precision") == TENON_FLOAT64) return "its softmax is in float64";
  return node.integer("is_causal") != 0 || node.input(valid_lengths) ? nullptr : "it is not causal";
}

Result<Executable> specialize_causal_attention(const Request& request) {
  const CausalAttention attention(request);
  TENON_TRY_ASSIGN(const size_t scratch,
                   request.args.add_scratch(attention.scratch_floats() * sizeof(float)));
  return [attention, scratch](const RunArgs& args) {
    attention.run(args, args.scratch<float>(scratch));
    return Status();
  };
}

constexpr Operators causal_attention_table() {
  return {
      {.name = "Attention",
       .unsupported_reason = attention_unsupported_reason,
       .pack = [](const Request&) -> Result<Specializer> { return specialize_causal_attention; },
       .flushes_subnormals = true,
       .takes = {types::float32,
                 [](Node node) { return is_float32(node) && is_plain_float(node.input(values)); }},
       .extend = take_attention_views}};
}

}  // namespace

Operators causal_attention() { return kept<causal_attention_table>(); }

}  // namespace tenon::cpu
