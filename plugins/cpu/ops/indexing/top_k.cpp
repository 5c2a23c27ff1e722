// TopK. Elements become integer keys of the same order, and only those that can be among the best
// are sorted.
#include "fusion/operators.hpp"
#include "ukernels/indexing/kernels.hpp"

namespace tenon::cpu {
namespace {

// The stored integers of a quantised type are in the order of its real values.
std::optional<Encoding> ranked_encoding(Value value) {
  if (is_plain_float(value)) return Encoding();
  if (value.type().quantization() && !integer_encoding_of(value)) return std::nullopt;
  return plain_encoding_of(value.element());
}

bool top_k_takes(Node node) {
  return ranked_encoding(node.input(0)) && node.output() &&
         same_representation(node.input(0), node.output());
}

// The input is [outer, length, inner], and the outputs are [outer, wanted, inner].
class TopK {
 public:
  static Result<Executable> specialize(const Request& request) {
    TopK top(request);
    if (top.length_ > INT32_MAX) return unsupported("its axis has over 2^31 elements");
    const size_t workers = top.lines_ == 1 ? 1 : request.machine.host.worker_count();
    TENON_TRY_ASSIGN(top.scratch_, request.args.add_scratch(workers * top.worker_bytes()));
    return [top](const RunArgs& args) {
      top.machine_.for_ranges(
          top.lines_, top.length_ + 32 * top.wanted_, [&](size_t begin, size_t end, size_t worker) {
            for (size_t line = begin; line < end; line += top.batch_)
              top.run_lines(args, line, std::min(top.batch_, end - line), worker);
          });
      return Status();
    };
  }

 private:
  explicit TopK(const Request& request)
      : machine_(request.machine),
        kernels_(machine_.simd->indexing),
        encoding_(*ranked_encoding(request.head().input(0))),
        flip_(request.head().integer("largest") != 0 ? 0 : -1) {
    const DimsView dims = request.head().input(0).dims();
    const size_t axis = request.head().integer("axis");
    length_ = dims[axis];
    wanted_ = request.head().output().dims()[axis];
    inner_ = element_count(dims.subspan(axis + 1));
    lines_ = element_count(dims) / length_;
    groups_ = round_up(std::max<size_t>(2 * wanted_, 16), kernels_->lanes);
    batch_ = inner_ == 1 ? divide_up(256, length_) : 1;
  }

  size_t worker_bytes() const {
    return round_up(batch_ * length_ * (sizeof(Ranked) + sizeof(int32_t)), 64);
  }

  // `spare` has room for two copies of the lines as floats.
  void find_keys(const std::byte* line, size_t count, std::byte* spare, int32_t* keys) const {
    const size_t size = size_of(encoding_.storage);
    if (inner_ > 1) {
      kernels_->copy_slices({line, spare, size, count, inner_ * size, size});
      line = spare;
    }
    if (encoding_.storage == Storage::int32) {
      const auto* items = reinterpret_cast<const int32_t*>(line);
      std::transform(items, items + count, keys, [flip = flip_](int32_t x) { return x ^ flip; });
      return;
    }
    const auto* reals = reinterpret_cast<const float*>(line);
    if (encoding_.storage != Storage::float32) {
      float* widened = reinterpret_cast<float*>(spare) + count;
      machine_.simd->integers->dequantize.of(encoding_.storage)(line, encoding_, widened, count);
      reals = widened;
    }
    kernels_->sort_keys(reals, count, flip_, keys);
  }

  // At least `wanted_` keys reach the `wanted_`-th largest of the groups' maxima, and few more do.
  int32_t lower_bound(const int32_t* keys, Ranked* entries) const {
    if (length_ < 4 * groups_) return INT32_MIN;
    auto* maxima = reinterpret_cast<int32_t*>(entries + groups_);
    kernels_->group_maxima(keys, length_, groups_, maxima);
    kernels_->collect(maxima, groups_, INT32_MIN, INT32_MAX, entries);
    kernels_->sort_best(entries, groups_, wanted_);
    return key_in(entries[wanted_ - 1]);
  }

  // Puts the best `wanted_` first in `entries`. A very short line is scanned once for each.
  void rank(const int32_t* keys, Ranked* entries) const {
    if (length_ * wanted_ > 64) {
      const size_t count =
          kernels_->collect(keys, length_, lower_bound(keys, entries), INT32_MAX, entries);
      kernels_->sort_best(entries, count, wanted_);
      return;
    }
    Ranked limit = INT64_MAX;
    for (Ranked& best : Span(entries, wanted_)) {
      Ranked most = INT64_MIN;
      for (size_t i = 0; i < length_; ++i) {
        const Ranked entry = ranked(keys[i], i);
        most = std::max(most, entry <= limit ? entry : INT64_MIN);
      }
      best = most;
      limit = most - 1;
    }
  }

  // There are several lines only if they are contiguous.
  void run_lines(const RunArgs& args, size_t line, size_t count, size_t worker) const {
    const size_t size = size_of(encoding_.storage);
    const size_t box = line / inner_;
    const std::byte* in =
        args.input<std::byte>(0) + (box * length_ * inner_ + line % inner_) * size;
    std::byte* memory = args.scratch<std::byte>(scratch_) + worker * worker_bytes();
    auto* entries = reinterpret_cast<Ranked*>(memory);
    auto* keys = reinterpret_cast<int32_t*>(entries + batch_ * length_);
    find_keys(in, count * length_, memory, keys);
    // Each line's results follow those of the line before.
    for (size_t i = 0; i < count; ++i) rank(keys + i * length_, entries + i * wanted_);

    const size_t first = box * wanted_ * inner_ + line % inner_;
    if (auto* indices = args.output<int64_t>(1))
      for (size_t i = 0; i < count * wanted_; ++i)
        indices[first + i * inner_] = static_cast<int64_t>(index_in(entries[i]));
    with_word_of(size, [&]<class T>(T /*word*/) {
      T* out = args.output<T>() + first;
      for (size_t i = 0; i < count; ++i)
        for (size_t at = i * wanted_; at < (i + 1) * wanted_; ++at)
          out[at * inner_] =
              reinterpret_cast<const T*>(in)[i * length_ + index_in(entries[at]) * inner_];
    });
  }

  Machine machine_;
  const IndexingKernels* kernels_;
  Encoding encoding_;
  int32_t flip_;
  size_t length_, wanted_, inner_, lines_, groups_;
  size_t batch_;  ///< How many short lines become keys at once.
  size_t scratch_ = 0;
};

constexpr Operators top_k_table() {
  return {{.name = "TopK",
           .specialize = TopK::specialize,
           .takes = {"float32, int32, 8- and 16-bit integers, quantised", top_k_takes}}};
}

}  // namespace

Operators top_k() { return kept<top_k_table>(); }

}  // namespace tenon::cpu
