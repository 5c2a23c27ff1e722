#include "session/bindings.hpp"

#include <algorithm>
#include <utility>

#include "diagnostics/events.hpp"
#include "ir/views.hpp"
#include "session/caller_tensor.hpp"

namespace tenon::core {
namespace {

Result<> check_index(std::string_view what, size_t index, size_t count) {
  if (index < count) return {};
  return invalid("there is no {} {}: the model has {}", what, index, count);
}

}  // namespace

Bindings::Bindings(std::shared_ptr<Session> session)
    : session_(std::move(session)),
      own_inputs_(session_->ports().inputs.size()),
      outputs_(session_->ports().outputs.size()),
      device_inputs_(*session_, session_->bound_ports().inputs, session_->planned_ports().inputs),
      device_outputs_(*session_, session_->bound_ports().outputs,
                      session_->planned_ports().outputs) {
  for (Output& output : outputs_) results_.push_back(&output.contents);
  extents_.reserve(own_inputs_.size() + outputs_.size());
}

Result<std::unique_ptr<Bindings>> Bindings::create(std::shared_ptr<Session> session) {
  auto bindings = std::make_unique<Bindings>(std::move(session));
  const Session& owner = bindings->session();
  for (const GraphInput& input : owner.ports().inputs) {
    const size_t index = bindings->inputs_.size();
    BoundInput& bound =
        bindings->inputs_.emplace_back(BoundInput{bindings->input_value(index).type});
    const bool needs_nothing = owner.is_state_input(index) || owner.is_frozen(index);
    const bool has_default = input.default_data && !bindings->device_inputs_.is_port(index);
    bindings->is_bound_.push_back(needs_nothing || has_default);
    if (needs_nothing || !has_default) continue;
    const Bytes bytes = input.default_data->bytes;
    HostTensor& aligned = bindings->own_inputs_[index];
    TRY(aligned.assign({TensorType{TENON_UINT8, {std::ssize(bytes)}}, bytes}));
    bound.bytes = aligned.view().bytes;
  }
  return bindings;
}

const Value& Bindings::input_value(size_t index) const {
  return session_->ports().values[session_->ports().inputs[index].value];
}

// `bind(element, dims)` returns the input's host memory, which is empty for a device buffer.
template <class Bind>
Result<> Bindings::bind_input(size_t index, const tenon_tensor_type* type, const Bind& bind) {
  is_checked_ = false;
  TRY(check_index("input", index, session_->signature().get()->input_count));
  const Value& value = input_value(index);
  if (session_->is_frozen(index))
    return invalid(
        "input '{}' was fixed to its default; to bind it, list it in the session's shapes",
        value.name);
  const auto naming = [&] { return formatted("input '{}'", value.name); };
  TRY_ASSIGN(const DimsView dims, with_context(given_dims(type, value.type), naming));
  BoundInput& bound = inputs_[index];
  TRY_ASSIGN(bound.bytes, with_context(bind(value.type.element, dims), naming));
  bound.type.dims.assign(dims.begin(), dims.end());
  bound.type.has_rank = true;
  is_bound_[index] = true;
  return {};
}

Result<> Bindings::set_input(size_t index, const tenon_host_tensor& tensor) {
  return bind_input(index, tensor.type, [&](tenon_element element, DimsView dims) -> Result<Bytes> {
    TRY(device_inputs_.check_on_host(index));
    return given_bytes(tensor, element, dims);
  });
}

Result<> Bindings::set_input(size_t index, const tenon_tensor_type* type,
                             std::shared_ptr<DeviceBuffer> buffer) {
  return bind_input(index, type, [&](tenon_element element, DimsView dims) -> Result<Bytes> {
    TRY(buffer->check_holds(element, dims));
    TRY(device_inputs_.bind(index, std::move(buffer)));
    return Bytes();
  });
}

template <class Bind>
Result<> Bindings::bind_output(size_t index, const Bind& bind) {
  is_checked_ = false;
  TRY(check_index("output", index, session_->signature().get()->output_count));
  const GraphOutput& output = session_->ports().outputs[index];
  return with_context(bind(output), "output '{}'", output.name);
}

Result<> Bindings::set_output(size_t index, const tenon_host_tensor& tensor) {
  return bind_output(index, [&](const GraphOutput& output) -> Result<> {
    TRY(device_outputs_.check_on_host(index));
    TRY(check_aligned(tensor.data, session_->ports().values[output.value].type.element));
    outputs_[index].contents.borrow(
        {static_cast<std::byte*>(tensor.data), tensor.data ? static_cast<size_t>(tensor.size) : 0},
        &output.name);
    return {};
  });
}

Result<> Bindings::set_output(size_t index, std::shared_ptr<DeviceBuffer> buffer) {
  return bind_output(
      index, [&](const GraphOutput&) { return device_outputs_.bind(index, std::move(buffer)); });
}

void Bindings::set_observer(const tenon_observer& observer) {
  observer_ =
      observer.on_event ? observer_for(observer, session_->compile_context().backends) : nullptr;
}

Result<const tenon_host_tensor*> Bindings::get_output(size_t index) {
  TRY(check_index("output", index, session_->signature().get()->output_count));
  if (!has_results_) return invalid("there are no outputs until a run has succeeded");
  Output& output = outputs_[index];
  if (session_->is_state_output(index) && !output.contents.is_borrowed())
    TRY(session_->read_state(index, output.contents));
  const TensorType& type = output.contents.view().type;
  if (type.element == TENON_UNDEFINED) return invalid("output {} has been taken", index);
  const Bytes bytes = device_outputs_.is_port(index) ? Bytes() : output.contents.view().bytes;
  output.type = {TENON_SIZED(tenon_tensor_type), .element = type.element,
                 .rank = static_cast<int32_t>(type.rank()), .dims = type.dims.data()};
  if (type.quantization) {
    output.quantization = view_of(*type.quantization);
    output.type.quantization = &output.quantization;
  }
  output.tensor = {TENON_SIZED(tenon_host_tensor), .type = &output.type,
                   .data = const_cast<std::byte*>(bytes.data()), .size = bytes.size()};
  return &output.tensor;
}

Result<HostTensor> Bindings::take_output(size_t index) {
  TRY(check_index("output", index, session_->signature().get()->output_count));
  HostTensor& contents = outputs_[index].contents;
  if (contents.is_borrowed()) return invalid("output {} is bound to the caller's memory", index);
  return std::exchange(contents, {});
}

Result<> Bindings::check_bound(bool fixed_shapes_will_do) const {
  for (size_t i = 0; i < inputs_.size(); ++i)
    if (!is_bound_[i] && !(fixed_shapes_will_do && inputs_[i].type.is_fixed()))
      return invalid("input '{}' is not bound", input_value(i).name);
  return {};
}

Failure Bindings::overlap_error(const Extent& a, const Extent& b) const {
  if (std::pair(a.is_output, a.index) < std::pair(b.is_output, b.index)) return overlap_error(b, a);
  const std::vector<GraphOutput>& ports = session_->ports().outputs;
  return invalid("output '{}' overlaps {} '{}'", ports[a.index].name,
                 b.is_output ? "output" : "input",
                 b.is_output ? ports[b.index].name : input_value(b.index).name);
}

// Inputs may overlap each other, but an output may overlap nothing.
Result<> Bindings::check_outputs() {
  extents_.clear();
  const auto add = [this](const DeviceBuffer* buffer, Bytes bytes, bool is_output, size_t index) {
    if (buffer) bytes = std::as_bytes(std::span(buffer, 1));  // Its handle stands for its memory.
    const auto begin = reinterpret_cast<uintptr_t>(bytes.data());
    if (!bytes.empty()) extents_.push_back({begin, begin + bytes.size(), is_output, index});
  };
  for (size_t i = 0; i < inputs_.size(); ++i)
    add(device_inputs_.buffer(i), inputs_[i].bytes, false, i);
  for (size_t i = 0; i < results_.size(); ++i) {
    if (device_outputs_.is_port(i) && !device_outputs_.buffer(i))
      return invalid("output '{}' is a device port, and is not bound",
                     session_->ports().outputs[i].name);
    add(device_outputs_.buffer(i), results_[i]->memory(), true, i);
  }
  std::ranges::sort(extents_, {}, &Extent::begin);
  Extent furthest;
  for (const Extent& next : extents_) {
    if (next.begin < furthest.end && (next.is_output || furthest.is_output))
      return overlap_error(next, furthest);
    if (next.end > furthest.end) furthest = next;
  }
  return {};
}

// Copies device inputs to the host: all of them, or only those that the plans read from the host.
Result<> Bindings::fetch_inputs(bool all) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    DeviceBuffer* buffer = device_inputs_.buffer(i);
    if (!buffer || !(all || device_inputs_.passes_through_host(i))) continue;
    HostTensor& copy = own_inputs_[i];
    TRY(copy.resize(inputs_[i].type));
    inputs_[i].bytes = copy.view().bytes;
    TRY(with_context(buffer->read(inputs_[i].type, {copy.data(), inputs_[i].bytes.size()}),
                     "input '{}'", input_value(i).name));
  }
  return {};
}

Result<> Bindings::deliver_outputs() {
  for (size_t i = 0; i < results_.size(); ++i) {
    if (!device_outputs_.passes_through_host(i)) continue;
    const auto& [type, bytes] = results_[i]->view();
    TRY(with_context(device_outputs_.buffer(i)->write(type, bytes), "output '{}'",
                     session_->ports().outputs[i].name));
  }
  return {};
}

Result<> Bindings::prepare() {
  has_results_ = false;
  is_cancelled_ = false;
  if (is_checked_) return {};
  TRY(check_bound(false));
  TRY(check_outputs());
  is_checked_ = true;
  return {};
}

Result<> Bindings::run_prepared() {
  const std::function<Result<>()> deliver = [this] { return deliver_outputs(); };
  const RunContext context{.observer = observer_ ? &observer_ : nullptr,
                           .is_cancelled = &is_cancelled_,
                           .blocks = {device_inputs_.blocks(), device_outputs_.blocks()},
                           .deliver = &deliver};
  TRY(context.check_cancelled());
  TRY(fetch_inputs(false));
  TRY(session_->run(inputs_, results_, context));
  has_results_ = true;
  return {};
}

Result<std::string> Bindings::explain() {
  TRY(check_bound(true));
  TRY(fetch_inputs(false));
  return session_->explain(inputs_);
}

Result<BoundInputs> Bindings::host_inputs() {
  TRY(check_bound(false));
  TRY(fetch_inputs(true));
  return inputs_;
}

}  // namespace tenon::core
