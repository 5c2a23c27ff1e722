#include "conform/guarded_run.hpp"

#include <algorithm>

namespace tenon::cli::conform {
namespace {

// This is NaN in every float type, so an output element that is never written fails the check.
constexpr std::byte unwritten{0xff};

bool has_same_bytes(const tenon_tensor& a, const tenon_tensor& b) {
  return a.buffer->size > 0 && a.buffer->size == b.buffer->size &&
         a.buffer->space == b.buffer->space && a.buffer->handle == b.buffer->handle &&
         a.buffer->offset == b.buffer->offset;
}

}  // namespace

Result<GuardedRun> GuardedRun::prepare(const DeviceMemory& memory, const Operands& operands,
                                       const tenon_run_args& args, bool works_in_place) {
  GuardedRun run(memory, args);
  for (size_t i = 0; i < args.input_count; ++i) {
    // A tensor that is passed twice must meet the needs of both operands.
    tenon_operand_needs needs = operands.inputs[i];
    for (size_t other = 0; other < args.input_count; ++other) {
      if (args.inputs[other] != args.inputs[i]) continue;
      needs.alignment = std::max(needs.alignment, operands.inputs[other].alignment);
      needs.readable_tail = std::max(needs.readable_tail, operands.inputs[other].readable_tail);
    }
    TENON_TRY(run.add_input(i, needs));
  }
  for (size_t i = 0; i < args.output_count; ++i)
    TENON_TRY(run.add_output(i, operands.outputs[i],
                             works_in_place ? run.inplace_input_for(i, operands) : nullptr));
  for (size_t i = 0; i < args.scratch_count; ++i) TENON_TRY(run.add_scratch(i));
  return run;
}

tenon_run_args GuardedRun::args() const {
  tenon_run_args guarded = args_;
  guarded.inputs = inputs_.data();
  guarded.outputs = outputs_.data();
  guarded.scratch = scratch_.data();
  return guarded;
}

GuardedRun::Operand* GuardedRun::sharing_bytes(const tenon_tensor& tensor) {
  const auto found = std::ranges::find_if(
      operands_, [&](const Operand& other) { return has_same_bytes(other.original, tensor); });
  return found == operands_.end() ? nullptr : &*found;
}

const tenon_tensor* GuardedRun::inplace_input_for(size_t output, const Operands& operands) const {
  const tenon_operand_needs& needs = operands.outputs[output];
  const size_t index = needs.input_index;
  if ((needs.flags & TENON_OPERAND_MAY_OVERWRITE_INPUT) == 0 || index >= args_.input_count)
    return nullptr;
  const tenon_tensor* input = args_.inputs[index];
  const tenon_tensor* result = args_.outputs[output];
  const bool suits = input && result && !operands.is_constant[index] &&
                     std::count(args_.inputs, args_.inputs + args_.input_count, input) == 1 &&
                     input->buffer->size == result->buffer->size &&
                     input->buffer->space == result->buffer->space &&
                     needs.alignment <= operands.inputs[index].alignment &&
                     needs.readable_tail <= operands.inputs[index].readable_tail;
  return suits ? input : nullptr;
}

Result<const tenon_tensor*> GuardedRun::add(Operand operand, const tenon_operand_needs& needs,
                                            const Bytes& contents) {
  if (!operand.guard) {
    TENON_TRY_ASSIGN(auto guard, GuardedBuffer::around(*memory_, operand.original, needs,
                                                       operand.name, contents));
    operand.guard = guards_.emplace_back(std::move(guard)).get();
  }
  const Operand& added = operands_.emplace_back(std::move(operand));
  return added.guard->tensor(added.original.type);
}

Status GuardedRun::add_input(size_t index, const tenon_operand_needs& needs) {
  const tenon_tensor*& passed = inputs_.emplace_back(args_.inputs[index]);
  if (!passed) return {};
  TENON_TRY_ASSIGN(const Bytes contents, memory_->read(*passed));
  Operand operand{concat("input ", index), *passed, nullptr, contents};
  if (!memory_->can_guard(*passed)) {
    operands_.push_back(std::move(operand));
    return {};
  }
  if (const Operand* twin = sharing_bytes(*passed)) operand.guard = twin->guard;
  TENON_TRY_ASSIGN(passed, add(std::move(operand), needs, contents));
  return {};
}

Status GuardedRun::add_output(size_t index, const tenon_operand_needs& needs,
                              const tenon_tensor* inplace_input) {
  const tenon_tensor*& passed = outputs_.emplace_back(args_.outputs[index]);
  if (!passed) return {};
  Operand operand{.name = concat("output ", index), .original = *passed, .is_result = true};
  const bool can_guard = memory_->can_guard(*passed);
  const bool is_in_place = sharing_bytes(*passed) != nullptr;
  for (Operand& input : operands_) {
    if (!input.expected_contents ||
        !has_same_bytes(input.original,
                        inplace_input && can_guard && !is_in_place ? *inplace_input : *passed))
      continue;
    input.expected_contents.reset();
    operand.guard = input.guard;
  }
  if (!can_guard) return {};
  TENON_TRY_ASSIGN(passed, add(std::move(operand), needs, Bytes(passed->buffer->size, unwritten)));
  return {};
}

// Preserves the scratch contents, which a forward kernel may be passing to its gradient kernel.
Status GuardedRun::add_scratch(size_t index) {
  const tenon_buffer*& passed = scratch_.emplace_back(args_.scratch[index]);
  if (passed->space != TENON_SPACE_HOST || !passed->handle) return {};
  const int64_t& size = scratch_sizes_.emplace_back(passed->size);
  const tenon_tensor_type& type = scratch_types_.emplace_back(
      tenon_tensor_type{sizeof(tenon_tensor_type), TENON_UINT8, 1, &size});
  const tenon_tensor bytes{sizeof bytes, TENON_LAYOUT_DENSE, &type, nullptr, passed};
  TENON_TRY_ASSIGN(const Bytes contents, memory_->read(bytes));
  TENON_TRY_ASSIGN(const tenon_tensor* guarded,
                   add({.name = concat("scratch ", index), .original = bytes, .is_result = true},
                       {.alignment = 64}, contents));
  passed = guarded->buffer;
  return {};
}

std::optional<Fault> GuardedRun::finish() {
  for (const auto& [name, original, guard, expected_contents, is_result] : operands_) {
    const Result<Bytes> contents = guard ? guard->contents() : memory_->read(original);
    if (!contents) return Fault{guard ? "overrun" : "error", contents.error().message()};
    if (expected_contents && *contents != *expected_contents)
      return Fault{"changed input", concat("it changes ", name)};
    if (const Status written = is_result ? memory_->write(original, *contents) : Status(); !written)
      return Fault{"error", written.error().message()};
  }
  return std::nullopt;
}

}  // namespace tenon::cli::conform
