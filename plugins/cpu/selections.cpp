// Operators that pick elements: Gather and Where.
#include "loop_nest.hpp"
#include "operators.hpp"

namespace tenon::cpu {
namespace {

// The input is [outer, length, inner], and the output [outer, count, inner].
class Gathering {
 public:
  explicit Gathering(const Request& request) : machine_(request.machine) {
    const Node node = request.head();
    const DimsView dims = node.input(0).dims();
    const int64_t axis = node.integer("axis");
    outer_ = element_count(dims.first(axis));
    length_ = dims[axis];
    inner_ = element_count(dims.subspan(axis + 1));
    count_ = node.input(1).type().count();
    has_wide_indices_ = node.input(1).element() == TENON_INT64;
  }

  // Checks the indices, and then calls `copy(from, to, size)`, in elements, for each slice.
  template <class Copy>
  Status run(const RunArgs& args, size_t cycles_each, const Copy& copy) const {
    const auto* indices = args.input<void>(1);
    for (size_t i = 0; i < count_; ++i)
      if (const int64_t index = read(indices, i); index < -length_ || index >= length_)
        return invalid("index ", index, " is outside an axis of ", length_, " elements");
    machine_.for_ranges(outer_ * count_, 8 + inner_ * cycles_each / 8,
                        [&](size_t begin, size_t end) {
                          for (size_t slice = begin, outer = begin / count_, i = begin % count_;
                               slice < end; ++slice) {
                            const int64_t index = read(indices, i);
                            copy((outer * length_ + (index < 0 ? index + length_ : index)) * inner_,
                                 slice * inner_, inner_);
                            if (++i == count_) {
                              i = 0;
                              ++outer;
                            }
                          }
                        });
    return {};
  }

 private:
  int64_t read(const void* indices, size_t i) const {
    return has_wide_indices_ ? static_cast<const int64_t*>(indices)[i]
                             : static_cast<const int32_t*>(indices)[i];
  }

  Machine machine_;
  size_t outer_ = 0;
  int64_t length_ = 0;
  size_t inner_ = 0;
  size_t count_ = 0;
  bool has_wide_indices_ = false;
};

bool copies_slices(Node node) { return stores_alike(node.input(0), node.output()); }

Result<Executable> gather(const Request& request) {
  return [gathering = Gathering(request),
          size = element_size(request.head().output())](const RunArgs& args) {
    const auto* in = args.input<std::byte>(0);
    auto* out = args.output<std::byte>();
    return gathering.run(args, 1, [=](size_t from, size_t to, size_t count) {
      std::memcpy(out + to * size, in + from * size, count * size);
    });
  };
}

bool widens_slices(Node node) { return is_real(node.input(0)) && is_plain_float(node.output()); }

Result<Executable> gather_reals(const Request& request) {
  return [gathering = Gathering(request)](const RunArgs& args) {
    const StoredNumbers table(args.inputs()[0].type(), args.input<std::byte>(0));
    return gathering.run(args, 32, [&](size_t from, size_t to, size_t count) {
      table.read_reals(from, {args.output<float>() + to, count});
    });
  };
}

bool chooses_alike(Node node) {
  return stores_alike(node.input(1), node.output()) && stores_alike(node.input(2), node.output());
}

template <class T>
void choose(const Machine& machine, const LoopNest<4>& nest, const RunArgs& args) {
  nest.run(machine, [&](auto at, int64_t rows, int64_t columns) {
    const auto steps = nest.columns().strides;
    for (int64_t row = 0; row < rows; ++row) {
      const uint8_t* condition = args.input<uint8_t>(0) + at[0];
      const T* a = args.input<T>(1) + at[1];
      const T* b = args.input<T>(2) + at[2];
      T* out = args.output<T>() + at[3];
      for (int64_t c = 0; c < columns; ++c) {
        const T if_true = a[c * steps[1]];
        const T if_false = b[c * steps[2]];
        out[c] = condition[c * steps[0]] != 0 ? if_true : if_false;
      }
      for (size_t i = 0; i < at.size(); ++i) at[i] += nest.rows().strides[i];
    }
  });
}

Result<Executable> where(const Request& request) {
  const Node node = request.head();
  const DimsView dims = node.output().dims();
  const auto strides = [&](size_t i) {
    return broadcast_strides(node.input(i).dims(), dims.size());
  };
  return [nest = LoopNest<4>(dims, {strides(0), strides(1), strides(2), dense_strides(dims)}),
          size = element_size(node.output()), machine = request.machine](const RunArgs& args) {
    with_word_of(size, [&]<class T>(T /*word*/) { choose<T>(machine, nest, args); });
    return Status();
  };
}

}  // namespace

Operators selections() {
  return {{.name = "Gather", .specialize = gather, .takes = {types::any, copies_slices}},
          {.name = "Gather", .specialize = gather_reals, .takes = {types::tables, widens_slices}},
          {.name = "Where", .specialize = where, .takes = {types::any, chooses_alike}}};
}

}  // namespace tenon::cpu
