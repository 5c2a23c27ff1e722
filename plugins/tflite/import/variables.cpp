#include "import/variables.hpp"

namespace tenon::tflite {

Result<ValueId> Variables::read(const Variable& variable) {
  if (const auto found = current_.find(variable.name); found != current_.end())
    return found->second;
  TENON_TRY_ASSIGN(const ValueId value, outer_ ? capture(variable) : add_state(variable));
  return current_[variable.name] = value;
}

Status Variables::assign(const Variable& variable, ValueId value) {
  // Capture the old value too: the other branch, or a loop with no iterations, must return it.
  if (outer_) TENON_TRY(read(variable));
  current_[variable.name] = value;
  return {};
}

void Variables::start_from_assigned() {
  for (const auto& [name, value] : current_)
    if (builder_.describe(value).has_data() && !states_.contains(name)) initial_[name] = value;
  for (const auto& [name, value] : initial_) current_.erase(name);
}

Result<ValueId> Variables::add_state(const Variable& variable) {
  TensorType type = variable.type;
  Span<const std::byte> contents;
  if (const auto found = initial_.find(variable.name); found != initial_.end()) {
    const Value initial = builder_.describe(found->second);
    contents = initial.bytes();
    type.dims = initial.dims().to_vector();
  }
  TENON_TRY_ASSIGN(const ValueId state, builder_.add_state(variable.name, type, contents));
  return states_[variable.name] = state;
}

Result<ValueId> Variables::capture(const Variable& variable) {
  TENON_TRY_ASSIGN(const ValueId outside, outer_->read(variable));
  captured_.push_back(variable);
  return builder_.add_input(variable.name, type_of(outer_->builder_.describe(outside)));
}

Status Variables::finish() {
  for (const auto& [name, state] : states_) {
    Emitter emitter(builder_, name);
    const ValueId next = emitter.requantized(current_.at(name), emitter.type(state));
    TENON_TRY(emitter.status());
    TENON_TRY(builder_.set_state(state, next));
  }
  return {};
}

}  // namespace tenon::tflite
