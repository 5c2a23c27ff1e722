// Gather, GatherElements, GatherND, ScatterElements and ScatterND.
#include <atomic>
#include <cmath>
#include <cstring>
#include <tenon/cpp/data_movement.hpp>

#include "ops/indexing/index_reader.hpp"

namespace tenon::cpu {
namespace {

// Splits a gather into tiles of some picks by some outer positions. Only Gather has those.
class Gathering {
 public:
  /// The picks of one tile. Offsets and strides count elements.
  struct Tile {
    const IndexReader::Block& slices;
    size_t count, rows, slice_size, from, from_stride, to, to_stride;
  };

  explicit Gathering(const Request& request) : machine_(request.machine), indices_(request) {
    const Node node = request.head();
    if (node.is("Gather")) {
      const DimsView data = node.input(0).dims();
      outer_ = element_count(data.first(node.integer("axis")));
      outer_stride_ = element_count(data.subspan(node.integer("axis")));
    }
    constexpr size_t tile_elements = 4096;
    tile_picks_ = std::min({divide_up(tile_elements, indices_.slice_size()), indices_.count(),
                            IndexReader::block_size});
    tile_rows_ = std::min(divide_up(tile_elements, tile_picks_ * indices_.slice_size()), outer_);
    across_ = divide_up(indices_.count(), tile_picks_);
    tiles_ = across_ * divide_up(outer_, tile_rows_);
  }

  template <class Copy>
  Status run(const RunArgs& args, size_t cycles_each, const Copy& copy) const {
    const size_t size = indices_.slice_size();
    const size_t cycles = tile_rows_ * tile_picks_ * (2 + size * cycles_each / 8);
    std::atomic<bool> is_valid = true;
    machine_.for_each(tiles_, cycles, [&](size_t tile) {
      const size_t first = tile % across_ * tile_picks_;
      const size_t row = tile / across_ * tile_rows_;
      const size_t count = std::min(tile_picks_, indices_.count() - first);
      IndexReader::Block slices;
      if (indices_.read(args, first, count, slices)) {
        copy(Tile{slices, count, std::min(tile_rows_, outer_ - row), size, row * outer_stride_,
                  outer_stride_, (row * indices_.count() + first) * size, indices_.count() * size});
      } else {
        is_valid = false;
      }
    });
    return is_valid ? Status() : indices_.failure(args);
  }

 private:
  Machine machine_;
  IndexReader indices_;
  size_t outer_ = 1;
  size_t outer_stride_ = 0;
  size_t tile_picks_;
  size_t tile_rows_;
  size_t across_;
  size_t tiles_;
};

bool gathers_unchanged(Node node) { return same_representation(node.input(0), node.output()); }

// A loop's body takes one time step like this, so it should cost little more than the copy.
Executable gather_one_slice(const Request& request) {
  const Node node = request.head();
  const GatherShape shape(node.input(0).dims(), node.integer("axis"), node.input(1));
  return [shape, size = shape.inner * element_size(node.output()),
          copy = request.machine.simd->indexing->copy_slices](const RunArgs& args) -> Status {
    const auto* index = args.input<void>(1);
    TENON_TRY(shape.check(index));
    copy({args.input<std::byte>(0) + shape.picked(index, 0, 0) * size, args.output<std::byte>(),
          size, shape.outer, shape.length * size, size});
    return {};
  };
}

Result<Executable> gather_unchanged(const Request& request) {
  if (request.head().is("Gather") && request.head().input(1).type().count() == 1 &&
      request.head().output().type().byte_size() <= 16 * size_t{1024})
    return gather_one_slice(request);
  return [gathering = Gathering(request), size = element_size(request.head().output()),
          copy = request.machine.simd->indexing->copy_slices](const RunArgs& args) {
    return gathering.run(args, 1, [&](const Gathering::Tile& tile) {
      copy({args.input<std::byte>(0) + tile.from * size, args.output<std::byte>() + tile.to * size,
            tile.slice_size * size, tile.rows, tile.from_stride * size, tile.to_stride * size,
            tile.slices.data(), tile.count});
    });
  };
}

bool gathers_reals(Node node) { return is_real(node.input(0)) && is_plain_float(node.output()); }

Result<Executable> gather_dequantized(const Request& request) {
  return [gathering = Gathering(request)](const RunArgs& args) {
    const StoredNumbers table(args.inputs()[0].type(), args.input<std::byte>(0));
    return gathering.run(args, 32, [&](const Gathering::Tile& tile) {
      for (size_t row = 0; row < tile.rows; ++row)
        for (size_t i = 0; i < tile.count; ++i)
          table.read_reals(
              tile.from + row * tile.from_stride + tile.slices[i] * tile.slice_size,
              {args.output<float>() + tile.to + row * tile.to_stride + i * tile.slice_size,
               tile.slice_size});
    });
  };
}

using ScatterKernel = void (*)(const SliceCopy&);

template <class T, class Combine>
void scatter_combining(const SliceCopy& job) {
  const size_t size = job.size / sizeof(T);
  const auto* updates = reinterpret_cast<const T*>(job.from);
  auto* out = reinterpret_cast<T*>(job.to);
  for (size_t i = 0; size == 1 && i < job.count; ++i)
    out[job.indices[i]] = Combine()(out[job.indices[i]], updates[i]);
  for (size_t i = 0; size > 1 && i < job.count; ++i) {
    T* slice = out + job.indices[i] * size;
    std::transform(slice, slice + size, updates + i * size, slice, Combine());
  }
}

// The larger under `Compare`. It keeps NaN from either side.
template <class Compare>
struct ScatterExtreme {
  template <class T>
  T operator()(T kept, T update) const {
    if (std::isnan(update)) [[unlikely]]
      return update;
    return std::max(kept, update, Compare());
  }
};

// `Wrapping` is the type for sums and products, which must not overflow.
template <class T, class Wrapping>
ScatterKernel scatter_kernel_for(std::string_view reduction) {
  if (reduction == "add") return scatter_combining<Wrapping, std::plus<>>;
  if (reduction == "mul") return scatter_combining<Wrapping, std::multiplies<>>;
  return reduction == "max" ? scatter_combining<T, ScatterExtreme<std::less<>>>
                            : scatter_combining<T, ScatterExtreme<std::greater<>>>;
}

// Null if the reduction does not support the element type.
ScatterKernel reducing_scatter(Node node) {
  const std::string_view reduction = node.text("reduction");
  if (node.output().type().quantization()) return nullptr;
  switch (node.output().element()) {
    case TENON_FLOAT32:
      return scatter_kernel_for<float, float>(reduction);
    case TENON_INT32:
      return scatter_kernel_for<int32_t, uint32_t>(reduction);
    case TENON_INT64:
      return scatter_kernel_for<int64_t, uint64_t>(reduction);
    default:
      return nullptr;
  }
}

bool scatter_takes(Node node) {
  return gathers_unchanged(node) && same_representation(node.input(2), node.output()) &&
         (node.text("reduction") == "none" || reducing_scatter(node));
}

// Updates apply in order, on one thread, because indices may repeat.
Result<Executable> scatter_updates(const Request& request) {
  const Node node = request.head();
  const IndexReader indices(request);
  const ScatterKernel apply = node.text("reduction") == "none"
                                  ? request.machine.simd->indexing->copy_slices
                                  : reducing_scatter(node);
  return [=, total = node.output().type().byte_size(), machine = request.machine,
          size = indices.slice_size() * element_size(node.output())](const RunArgs& args) {
    const auto* data = args.input<std::byte>(0);
    auto* out = args.output<std::byte>();
    if (constexpr size_t line = 64; data != out)
      machine.for_ranges(divide_up(total, line), 3, [&](size_t begin, size_t end) {
        std::memcpy(out + begin * line, data + begin * line,
                    std::min(end * line, total) - begin * line);
      });
    IndexReader::Block slices;
    for (size_t first = 0; first < indices.count(); first += slices.size()) {
      const size_t count = std::min(slices.size(), indices.count() - first);
      if (!indices.read(args, first, count, slices)) return indices.failure(args);
      apply({.from = args.input<std::byte>(2) + first * size,
             .to = out,
             .size = size,
             .indices = slices.data(),
             .count = count,
             .scatters = true});
    }
    return Status();
  };
}

constexpr Operators gathers_table() {
  const auto table = [](Node gather) { return gather.input(0); };
  const TypeConstraint unchanged{types::any, gathers_unchanged};
  Operators operators{
      {.name = "Gather",
       .specialize = gather_unchanged,
       .takes = unchanged,
       .reads_in_place = table},
      {.name = "Gather",
       .specialize = gather_dequantized,
       .takes = {types::tables, gathers_reals},
       .reads_in_place = table},
      {.name = "GatherElements", .specialize = gather_unchanged, .takes = unchanged},
      {.name = "GatherND", .specialize = gather_unchanged, .takes = unchanged}};
  for (const char* name : {"ScatterElements", "ScatterND"})
    operators.push_back(
        {.name = name,
         .specialize = scatter_updates,
         .takes = {"any of 8 bits or more; with a reduction, float32, int32, int64", scatter_takes},
         .inplace_input = [](Node node, size_t) { return node.input(0); }});
  return operators;
}

}  // namespace

Operators gathers() { return kept<gathers_table>(); }

}  // namespace tenon::cpu
