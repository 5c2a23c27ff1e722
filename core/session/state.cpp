#include "session/state.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

size_t total_elements(DimsView dims) {
  return static_cast<size_t>(element_count(dims).value_or(0));
}

// Exchanges the two leading axes of [rows, columns, ...].
void swap_leading_axes(Bytes from, size_t rows, size_t columns, std::byte* to) {
  if (from.empty()) return;
  const size_t size = from.size() / (rows * columns);
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < columns; ++column)
      std::memcpy(to + (column * rows + row) * size, &from[(row * columns + column) * size], size);
}

// Fills the tensor with zeros, or with its zero points if it is quantised.
void fill_with_zero(HostTensor& tensor) {
  const auto& [type, bytes] = tensor.view();
  std::fill_n(tensor.data(), bytes.size(), std::byte{0});
  const size_t size = tenon_element_bits(type.element) / 8;
  if (!type.quantization || size == 0 || bytes.empty()) return;
  const std::span<const int32_t> zeros = type.quantization->zero_points;
  const size_t run = zeros.size() == 1
                         ? 1
                         : total_elements(DimsView(type.dims).subspan(type.quantization->axis + 1));
  for (size_t i = 0; i < bytes.size() / size; ++i) {
    const int64_t zero = zeros[i / run % zeros.size()];
    std::memcpy(tensor.data() + i * size, &zero, size);
  }
}

}  // namespace

State::State(std::vector<StateSpec> specs) {
  for (StateSpec& spec : specs) {
    TensorType stored = spec.type;
    if (spec.pair.appended_axis)
      stored.dims = with_axis_first(stored.dims, *spec.pair.appended_axis);
    cells_.push_back({std::move(spec), std::move(stored)});
  }
}

bool State::takes_input(size_t input) const {
  return std::ranges::any_of(cells_,
                             [&](const Cell& cell) { return cell.spec.pair.input == input; });
}

bool State::takes_output(size_t output) const {
  return std::ranges::any_of(cells_,
                             [&](const Cell& cell) { return cell.spec.pair.output == output; });
}

Dims State::dims_of(size_t input) const {
  const Cell& cell =
      *std::ranges::find(cells_, input, [](const Cell& it) { return it.spec.pair.input; });
  const Dims& dims = cell.current.view().type.dims;
  return dims.empty() ? dims : with_axis_restored(dims, cell.spec.pair.appended_axis.value_or(0));
}

Result<> State::start(Cell& cell, const BoundInput& given) {
  const StateSpec& spec = cell.spec;
  const bool is_given = given.bytes.data() || (given.type.is_fixed() && byte_size(given.type) == 0);
  const Dims& dims = is_given ? given.type.dims : spec.start_dims;
  const size_t axis = spec.pair.appended_axis.value_or(0);
  reordered_ = spec.type;
  reordered_.dims = dims;
  if (axis > 0) reordered_.dims = with_axis_first(std::move(reordered_.dims), axis);
  TRY(cell.current.resize(reordered_));
  const Bytes bytes = is_given ? given.bytes : spec.initial ? spec.initial->bytes : Bytes();
  if (bytes.empty()) {
    fill_with_zero(cell.current);
  } else {
    swap_leading_axes(bytes, total_elements(DimsView(dims).first(axis)), axis > 0 ? dims[axis] : 1,
                      cell.current.data());
  }
  return {};
}

Result<> State::bind(std::span<BoundInput> inputs, std::span<HostTensor*> outputs) {
  for (Cell& cell : cells_) {
    const StatePair& pair = cell.spec.pair;
    if (is_fresh_) TRY(start(cell, inputs[pair.input]));
    if (pair.appended_axis) cell.next.share_memory_of(cell.current);
    inputs[pair.input] = cell.current.view();
    outputs[pair.output] = &cell.next;
  }
  return {};
}

Result<> State::commit(HostOutputs outputs) {
  for (const Cell& cell : cells_) {
    const TensorType& next = cell.next.view().type;
    if (!admits(cell.stored_type, next))
      return invalid("output '{}' is {}, so it cannot be fed to input '{}', which takes {}",
                     cell.spec.output_name, to_string(next), cell.spec.input_name,
                     to_string(cell.stored_type));
    if (HostTensor& output = *outputs[cell.spec.pair.output]; output.is_borrowed())
      TRY(copy_out(cell, cell.next, output));
  }
  for (Cell& cell : cells_) std::swap(cell.current, cell.next);
  is_fresh_ = false;
  return {};
}

Result<> State::read(size_t output, HostTensor& into) {
  if (is_fresh_)
    return invalid("the session has been reset, so a fed output has no value until it runs");
  for (const Cell& cell : cells_)
    if (cell.spec.pair.output == output) TRY(copy_out(cell, cell.current, into));
  return {};
}

Result<> State::copy_out(const Cell& cell, const HostTensor& from, HostTensor& into) {
  const size_t axis = cell.spec.pair.appended_axis.value_or(0);
  if (axis == 0) return into.assign(from.view());
  reordered_ = from.view().type;
  reordered_.dims = with_axis_restored(std::move(reordered_.dims), axis);
  TRY(into.resize(reordered_));
  swap_leading_axes(from.view().bytes, reordered_.dims[axis],
                    total_elements(DimsView(reordered_.dims).first(axis)), into.data());
  return {};
}

}  // namespace tenon::core
