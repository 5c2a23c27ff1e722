// The operators that depend on a token's position: RotaryEmbedding, and TensorScatter, which writes
// its keys or values into a cache.
#include "fusion/operators.hpp"

namespace tenon::cpu {
namespace {

// Pair i is elements i * Step and i * Step + `distance`.
template <size_t Step>
void rotate_pairs(const float* __restrict in, const float* cos, const float* sin, size_t pairs,
                  size_t distance, float* __restrict out) {
  for (size_t i = 0; i < pairs; ++i) {
    out[i * Step] = in[i * Step] * cos[i] - in[i * Step + distance] * sin[i];
    out[i * Step + distance] = in[i * Step] * sin[i] + in[i * Step + distance] * cos[i];
  }
}

class RotaryEmbedding {
 public:
  explicit RotaryEmbedding(const Request& request)
      : machine_(request.machine), is_interleaved_(request.head().integer("interleaved") != 0) {
    const Node node = request.head();
    const DimsView x = node.input(0).dims();
    const bool is_flat = x.size() == 3;
    heads_ = is_flat ? node.integer("num_heads") : x[1];
    length_ = x[x.size() - 2];
    size_ = is_flat ? x[2] / heads_ : x[3];
    tokens_ = x[0] * length_;
    head_stride_ = is_flat ? size_ : length_ * size_;
    token_stride_ = is_flat ? heads_ * size_ : size_;
    const DimsView table = node.input(1).dims();
    pairs_ = table.back();
    table_rows_ = table[0];
    const Value ids = node.input(3);
    row_strides_ = broadcast_strides(ids ? ids.dims() : table.first(2), 2);
    are_ids_wide_ = ids && ids.element() == TENON_INT64;
  }

  Status operator()(const RunArgs& args) const {
    if (args.input<void>(3))
      for (size_t token = 0; token < tokens_; ++token)
        if (const int64_t id = id_of(args, token); id < -table_rows_ || id >= table_rows_)
          return invalid("position ", id, " is outside a table of ", table_rows_, " positions");
    machine_.for_each(tokens_, heads_ * size_ / 2, [&](size_t token) { rotate(args, token); });
    return {};
  }

 private:
  // The row of the tables that a token uses. A negative one counts from the end.
  int64_t id_of(const RunArgs& args, size_t token) const {
    const auto index =
        static_cast<int64_t>(token / length_ * row_strides_[0] + token % length_ * row_strides_[1]);
    if (!args.input<void>(3)) return index;
    return are_ids_wide_ ? args.input<int64_t>(3)[index] : args.input<int32_t>(3)[index];
  }

  void rotate(const RunArgs& args, size_t token) const {
    const int64_t id = id_of(args, token);
    const size_t row = (id < 0 ? id + table_rows_ : id) * pairs_;
    const float* cos = args.input<float>(1) + row;
    const float* sin = args.input<float>(2) + row;
    const size_t first =
        token / length_ * heads_ * length_ * size_ + token % length_ * token_stride_;
    for (size_t head = 0; head < heads_; ++head) {
      const float* in = args.input<float>(0) + first + head * head_stride_;
      float* out = args.output<float>() + first + head * head_stride_;
      if (is_interleaved_) {
        rotate_pairs<2>(in, cos, sin, pairs_, 1, out);
      } else {
        rotate_pairs<1>(in, cos, sin, pairs_, pairs_, out);
      }
      std::copy(in + 2 * pairs_, in + size_, out + 2 * pairs_);
    }
  }

  Machine machine_;
  bool is_interleaved_;
  bool are_ids_wide_;
  size_t heads_, length_, size_, tokens_, head_stride_, token_stride_, pairs_;
  int64_t table_rows_;
  Dims row_strides_;
};

Result<Executable> tensor_scatter(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.input(0).dims();
  const size_t axis = node.integer("axis");
  const size_t row = element_count(dims.subspan(axis + 1)) * element_size(node.output());
  const size_t lines = element_count(dims.first(axis));
  return [=, per_sample = lines / dims[0], capacity = dims[axis],
          count = node.input(1).dims()[axis]](const RunArgs& args) -> Status {
    auto* cache = args.output<std::byte>();
    if (const auto* before = args.input<std::byte>(0); before != cache)
      std::memcpy(cache, before, lines * capacity * row);
    const auto* starts = args.input<int64_t>(2);
    for (size_t line = 0; line < lines; ++line) {
      const int64_t start = starts ? starts[line / per_sample] : 0;
      if (start < 0 || start > capacity - count)
        return invalid("an update of ", count, " at index ", start, " is outside an axis of ",
                       capacity, " elements");
      std::copy_n(args.input<std::byte>(1) + line * count * row, count * row,
                  cache + (line * capacity + start) * row);
    }
    return {};
  };
}

bool scatters_plain_rows(Node node) {
  const auto is_plain = [](Value value) { return !value.type().quantization(); };
  return element_size(node.output()) > 0 && is_plain(node.output()) && is_plain(node.input(0)) &&
         is_plain(node.input(1)) && (!node.input(2) || node.input(2).element() == TENON_INT64);
}

constexpr Operators position_operators_table() {
  return {{.name = "RotaryEmbedding",
           .specialize = [](const Request& request) -> Result<Executable> {
             return RotaryEmbedding(request);
           }},
          {.name = "TensorScatter",
           .unsupported_reason =
               [](Node node) { return node.text("mode") == "linear" ? nullptr : "it wraps round"; },
           .specialize = tensor_scatter,
           .takes = {types::plain, scatters_plain_rows},
           .inplace_input = [](Node node, size_t) { return node.input(0); }}};
}

}  // namespace

Operators position_operators() { return kept<position_operators_table>(); }

}  // namespace tenon::cpu
