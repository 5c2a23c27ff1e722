#include "base/tile_builder.hpp"

#include <cstring>
#include <numeric>

namespace tenon::cpu {
namespace {

constexpr size_t byte_values = 256;
// Each buffer has this many bytes more, which `repeat` may overwrite.
constexpr size_t buffer_slack = 64;

size_t bytes_in(tenon_element element) { return tenon_element_bits(element) / 8; }

tenon_element signed_integer_of(size_t size) {
  if (size <= 2) return size == 1 ? TENON_INT8 : TENON_INT16;
  return size == 4 ? TENON_INT32 : TENON_INT64;
}

// The type that a cast with no kernel of its own goes through.
tenon_element intermediate_type(tenon_element from, tenon_element to) {
  if (from == TENON_BOOL) return TENON_UINT8;
  if (from == TENON_FLOAT32) return TENON_FLOAT64;
  if (from == TENON_FLOAT64) return TENON_INT64;
  if (is_floating(from)) return TENON_FLOAT32;
  if (bytes_in(from) < 4) return TENON_INT32;
  if (is_floating(to))
    return from == TENON_UINT32 || to == TENON_FLOAT64 ? TENON_INT64 : TENON_FLOAT32;
  if (!is_signed_integer(to)) return signed_integer_of(bytes_in(to));
  return is_signed_integer(from) ? TENON_INT32 : signed_integer_of(bytes_in(from));
}

// Buffers of each element size, which are reused once their values are dead.
class BufferPool {
 public:
  size_t take(size_t element_size) {
    for (Buffer& buffer : buffers_)
      if (buffer.element_size == element_size && std::exchange(buffer.is_free, false))
        return &buffer - buffers_.data();
    buffers_.push_back({element_size});
    return buffers_.size() - 1;
  }
  void release(size_t buffer) { buffers_[buffer].is_free = true; }

  size_t count() const { return buffers_.size(); }
  size_t offset_of(size_t buffer, size_t capacity) const {
    size_t offset = 0;
    for (size_t i = 0; i < buffer; ++i)
      offset += buffers_[i].element_size * capacity + buffer_slack;
    return offset;
  }

 private:
  struct Buffer {
    size_t element_size;
    bool is_free = false;
  };
  std::vector<Buffer> buffers_;
};

}  // namespace

bool is_floating(tenon_element element) {
  return element == TENON_FLOAT32 || element == TENON_FLOAT64 || element == TENON_FLOAT16 ||
         element == TENON_BFLOAT16;
}

bool is_signed_integer(tenon_element element) {
  return element == signed_integer_of(bytes_in(element));
}

bool can_cast(tenon_element from, tenon_element to) {
  if (bytes_in(from) == 0 || bytes_in(to) == 0) return false;
  if (from == TENON_UINT64 || to == TENON_UINT64) return !is_floating(from) && !is_floating(to);
  if (to == TENON_BFLOAT16) return from == TENON_FLOAT32 || bytes_in(from) <= 2;
  return from != TENON_FLOAT64 || to != TENON_FLOAT16;
}

tenon_element widened(tenon_element element) {
  return bytes_in(element) < 4 ? TENON_INT32 : TENON_INT64;
}

TileBuilder::TileBuilder(const SimdKernels& simd, DimsView dims)
    : simd_(&simd), dims_(dims.to_vector()) {
  slots_.reserve(8);
  program_.kernels_ = simd.elementwise;
}

Slot TileBuilder::define(Definition definition, tenon_element element) {
  slots_.push_back(std::move(definition));
  return {slots_.size() - 1, element};
}

Slot TileBuilder::input(tenon_element element, DimsView dims) {
  strides_.push_back(broadcast_strides(dims, dims_.size()));
  program_.inputs_.push_back({bytes_in(element)});
  return define({.element_size = bytes_in(element), .input = strides_.size() - 1}, element);
}

Slot TileBuilder::scalar(tenon_element element, const void* bytes) {
  std::vector<uint64_t> copies(Tile::scalar_copies);
  simd_->elementwise->repeat(bytes, 1, bytes_in(element), Tile::scalar_copies, copies.data());
  return define(
      {.element_size = bytes_in(element), .is_constant = true, .known = std::move(copies)},
      element);
}

Slot TileBuilder::constant(tenon_element element, double number) {
  if (element == TENON_FLOAT64) return scalar(element, &number);
  if (element == TENON_FLOAT32) {
    const auto real = static_cast<float>(number);
    return scalar(element, &real);
  }
  const auto integer = static_cast<int64_t>(number);
  return scalar(element, &integer);  // Its low bytes come first.
}

// Runs the step now, if its operands are constants or functions of one byte.
void TileBuilder::evaluate(Definition& step) const {
  Tile tile{};
  std::optional<size_t> source;
  for (size_t i = 0; i < step.operands.size(); ++i) {
    const Definition& operand = slots_[step.operands[i]];
    if (!operand.is_constant &&
        (!operand.source || source.value_or(*operand.source) != operand.source))
      return;
    if (operand.source) source = operand.source;
    tile.in[i] = operand.known.data();
    tile.masks[i] = operand.is_constant ? Tile::scalar_copies - 1 : SIZE_MAX;
  }
  step.source = source;
  step.is_constant = !source;
  tile.size = source ? byte_values : Tile::scalar_copies;
  step.known.resize(tile.size);
  tile.out = step.known.data();
  step.kernel(tile);
  if (step.is_constant) step.operands.clear();
}

Slot TileBuilder::apply(TileProgram::Kernel kernel, tenon_element result,
                        Span<const Slot> operands) {
  Definition step{bytes_in(result), std::move(kernel)};
  for (const Slot operand : operands) step.operands.push_back(operand.index);
  evaluate(step);
  return define(std::move(step), result);
}

Slot TileBuilder::apply(Function function, std::initializer_list<Slot> operands) {
  const bool compares = function >= Function::equal && function <= Function::less_equal;
  const tenon_element element = std::rbegin(operands)->element;
  const auto& kernels = simd_->elementwise->functions.of(function);
  if (element == TENON_FLOAT32 && function == Function::add) {
    // The product's own step is dropped, unless something else reads it.
    for (const auto& [product, addend] : {std::pair(operands.begin(), operands.begin() + 1),
                                          {operands.begin() + 1, operands.begin()}})
      if (const Definition& step = slots_[product->index];
          step.is_float_product && !step.is_constant)
        return apply(Function::multiply_add,
                     {{step.operands[0], element}, {step.operands[1], element}, *addend});
  }
  if (kernels[element]) {
    const Slot result = apply(kernels[element], compares ? TENON_BOOL : element,
                              {operands.begin(), operands.size()});
    slots_[result.index].is_float_product =
        element == TENON_FLOAT32 && function == Function::multiply;
    return result;
  }
  const tenon_element wide = widened(element);
  std::vector<Slot> widened_operands;
  for (const Slot operand : operands) widened_operands.push_back(cast(operand, wide));
  const Slot result = apply(kernels[wide], compares ? TENON_BOOL : wide, widened_operands);
  return compares ? result : cast(result, element);
}

Slot TileBuilder::apply(const Activation& activation, Slot x) {
  return apply(
      [activation, simd = simd_](const Tile& tile) {
        activation.apply(*simd, tile.at<float>(0, 0), static_cast<float*>(tile.out), tile.size);
      },
      TENON_FLOAT32, {&x, 1});
}

Slot TileBuilder::cast(Slot x, tenon_element to) {
  const tenon_element from = x.element;
  if (from == to) return x;
  if (const TileKernel kernel = simd_->elementwise->casts[from][to])
    return apply(kernel, to, {&x, 1});
  const bool is_small_float = is_floating(from) && bytes_in(from) == 2;
  if (to == TENON_BOOL && !is_small_float)
    return apply(Function::not_equal, {x, constant(from, 0)});
  if (from != TENON_BOOL && !is_floating(from) && !is_floating(to) &&
      bytes_in(from) == bytes_in(to))
    return {x.index, to};
  const Slot next = cast(
      x, from == TENON_UINT32 && to == TENON_UINT64 ? TENON_INT64 : intermediate_type(from, to));
  return from == TENON_FLOAT64 ? saturate(next, to) : cast(next, to);
}

Slot TileBuilder::saturate(Slot x, tenon_element to) {
  if (bytes_in(to) >= bytes_in(x.element)) return cast(x, to);
  const auto count = static_cast<double>(uint64_t{1} << tenon_element_bits(to));
  const double low = is_signed_integer(to) ? -count / 2 : 0;
  x = apply(Function::maximum, {x, constant(x.element, low)});
  return cast(apply(Function::minimum, {x, constant(x.element, low + count - 1)}), to);
}

Slot TileBuilder::dequantize(Slot x, const Encoding& encoding) {
  if (Definition& stored = slots_[x.index];
      stored.element_size == 1 && stored.known.empty() && pays_to_tabulate()) {
    stored.source = x.index;
    stored.known.resize(byte_values / sizeof(uint64_t));
    auto* bytes = reinterpret_cast<uint8_t*>(stored.known.data());
    std::iota(bytes, bytes + byte_values, 0);
  }
  return apply(
      [encoding, kernel = simd_->integers->dequantize.of(encoding.storage)](const Tile& tile) {
        kernel(tile.in[0], encoding, static_cast<float*>(tile.out), tile.size);
      },
      TENON_FLOAT32, {&x, 1});
}

Slot TileBuilder::quantize(Slot x, const Encoding& encoding, tenon_element to) {
  x = cast(x, TENON_FLOAT32);
  const Slot result =
      apply([encoding, kernel = simd_->integers->quantize.of(encoding.storage)](
                const Tile& tile) { kernel(tile.at<float>(0, 0), encoding, tile.out, tile.size); },
            to, {&x, 1});
  if (Definition& step = slots_[result.index]; step.source && step.element_size == 1) {
    std::array<uint8_t, byte_values> table;
    std::memcpy(table.data(), step.known.data(), table.size());
    step.operands = {*step.source};
    step.kernel = [table, look_up = simd_->elementwise->look_up](const Tile& tile) {
      look_up(tile.at<uint8_t>(0, 0), table.data(), static_cast<uint8_t*>(tile.out), tile.size);
    };
  }
  return result;
}

bool TileBuilder::can_tabulate(Slot a, Slot b) const {
  const auto source = [&](Slot x) { return slots_[x.index].source.value_or(x.index); };
  return pays_to_tabulate() &&
         (slots_[a.index].is_constant || slots_[b.index].is_constant || source(a) == source(b));
}

// For each slot, the last step that reads it on the way to the result, or 0 if none does.
std::vector<size_t> TileBuilder::last_uses(size_t result) const {
  std::vector<size_t> last_use(result + 1);
  last_use[result] = SIZE_MAX;
  for (size_t step = result; step > 0; --step)
    if (last_use[step] != 0)
      for (const size_t operand : slots_[step].operands)
        last_use[operand] = std::max(last_use[operand], step);
  return last_use;
}

void TileBuilder::choose_tiles(size_t capacity) {
  TileProgram& p = program_;
  p.capacity_ = capacity;
  p.outer_ = merge_axes<TileProgram::max_inputs>(dims_, strides_);
  for (TileProgram::Axis* inner : {&p.columns_, &p.rows_}) {
    if (p.outer_.empty()) break;
    *inner = p.outer_.back();
    p.outer_.pop_back();
  }
  if (element_count(dims_) == 0) return;
  const size_t rows = p.rows_.extent;
  const size_t columns = p.columns_.extent;
  // Where they can, tiles are a whole number of vectors. A long row needs no copy to be broadcast.
  const size_t unit = Tile::scalar_copies / std::gcd(columns, Tile::scalar_copies);
  const size_t fitting = columns >= 384 ? 1 : std::max<size_t>(capacity / columns, 1);
  p.tile_rows_ = std::min(rows, fitting < unit ? fitting : fitting / unit * unit);
  p.tile_columns_ = std::min(
      columns, round_up(divide_up(columns, divide_up(columns, capacity)), Tile::scalar_copies));
  p.tiles_across_ = divide_up(columns, p.tile_columns_);
  p.tiles_down_ = divide_up(rows, p.tile_rows_);
  p.tile_count_ = element_count(dims_) / (rows * columns) * p.tiles_down_ * p.tiles_across_;
}

// Gives a buffer to each input that is broadcast within a tile.
void TileBuilder::place_inputs(const std::vector<size_t>& last_use, size_t first_offset) {
  TileProgram& p = program_;
  const auto is_repeated = [](const TileProgram::Axis& axis, size_t tile_extent, size_t input) {
    return tile_extent > 1 && axis.strides[input] == 0;
  };
  for (size_t i = 0; i < p.inputs_.size(); ++i) {
    const bool along_rows = is_repeated(p.columns_, p.tile_columns_, i);
    const bool across_rows = is_repeated(p.rows_, p.tile_rows_, i);
    if (!along_rows && !across_rows) continue;
    p.inputs_[i].is_scalar = along_rows && (across_rows || p.tile_rows_ == 1);
    p.inputs_[i].buffer = first_offset;
    first_offset += p.inputs_[i].element_size * p.capacity_ + buffer_slack;
  }
  for (size_t step = 0; step < last_use.size(); ++step)
    if (const auto& operands = slots_[step].operands; last_use[step] != 0 && operands.size() == 1)
      if (const auto input = slots_[operands[0]].input) p.inputs_[*input].is_scalar = false;
}

// A step that is never folded, for a result that no other step computes.
Slot TileBuilder::copy_of(Slot x) {
  Definition copy{bytes_in(x.element),
                  simd_->elementwise->functions.of(Function::select)[x.element]};
  copy.operands = {constant(TENON_BOOL, 1).index, x.index, x.index};
  return define(std::move(copy), x.element);
}

TileProgram TileBuilder::finish(Slot result) && {
  if (slots_[result.index].operands.empty()) result = copy_of(result);
  TileProgram& p = program_;
  p.output_element_size_ = bytes_in(result.element);
  const std::vector<size_t> last_use = last_uses(result.index);

  // The offsets of buffers are their numbers until the size of a tile is known.
  std::vector<TileProgram::Place> places(last_use.size());
  BufferPool pool;
  size_t widest = 1;
  for (size_t i = 0; i < places.size(); ++i) {
    if (last_use[i] == 0) continue;
    Definition& slot = slots_[i];
    widest = std::max(widest, slot.element_size);
    if (slot.input) {
      places[i] = {TileProgram::first_input + *slot.input};
    } else if (slot.is_constant) {
      places[i] = {TileProgram::scalars, p.scalars_.size() * sizeof(TileProgram::Scalar)};
      std::memcpy(&p.scalars_.emplace_back(), slot.known.data(), sizeof(TileProgram::Scalar));
    } else {
      TileProgram::Step& step = p.steps_.emplace_back(TileProgram::Step{std::move(slot.kernel)});
      for (size_t k = 0; k < slot.operands.size(); ++k) {
        step.in[k] = places[slot.operands[k]];
        if (last_use[slot.operands[k]] == i && step.in[k].region == TileProgram::buffers)
          pool.release(step.in[k].offset);
      }
      step.out = places[i] = i == result.index ? TileProgram::Place{TileProgram::output}
                                               : TileProgram::Place{TileProgram::buffers,
                                                                    pool.take(slot.element_size)};
    }
  }

  // Any input might need a buffer too.
  size_t per_element = pool.offset_of(pool.count(), 1) - pool.offset_of(pool.count(), 0);
  for (const TileProgram::Input& input : p.inputs_) per_element += input.element_size;
  const size_t room = TileProgram::buffer_bytes - (pool.count() + p.inputs_.size()) * buffer_slack;
  const size_t wanted = (p.steps_.size() == 1 ? 8192 : 4096) / widest;
  choose_tiles(std::min(wanted, room / std::max<size_t>(per_element, 1)) / Tile::scalar_copies *
               Tile::scalar_copies);
  place_inputs(last_use, pool.offset_of(pool.count(), p.capacity_));
  const auto locate = [&](TileProgram::Place& place) {
    if (place.region == TileProgram::buffers)
      place.offset = pool.offset_of(place.offset, p.capacity_);
  };
  for (TileProgram::Step& step : p.steps_) {
    std::ranges::for_each(step.in, locate);
    locate(step.out);
  }
  return std::move(p);
}

}  // namespace tenon::cpu
