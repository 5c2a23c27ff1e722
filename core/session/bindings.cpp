#include "session/bindings.hpp"

#include "host/foreign.hpp"
#include "session/reports.hpp"

namespace tenon::core {
namespace {

Result<> check_index(std::string_view what, size_t index, size_t count) {
  if (index < count) return {};
  return invalid("there is no {} {}: the model has {}", what, index, count);
}

Result<> check_aligned(const void* data, tenon_element element) {
  const size_t alignment = (tenon_element_bits(element) + 7) / 8;
  if (reinterpret_cast<uintptr_t>(data) % alignment == 0) return {};
  return invalid("its buffer is not aligned to {} bytes", alignment);
}

// Rebinding is on the path of a steady-state run, so this allocates only to report an error.
Result<> read_input(const tenon_host_tensor& tensor, const TensorType& declared,
                    BoundInput& bound) {
  const tenon_tensor_type type = read_struct(tensor.type);
  TRY_ASSIGN(const DimsView dims, read_array(type.dims, std::max(type.rank, 0), "dims"));
  const auto fits = [](int64_t wanted, int64_t given) {
    return given >= 0 && (wanted == given || wanted == open_dim);
  };
  if (type.element != declared.element || !std::ranges::equal(declared.dims, dims, fits))
    return invalid("it takes {}, not {}{}", to_string(declared), tenon_element_name(type.element),
                   to_string(dims));
  TRY(check_dims(dims));
  TRY_ASSIGN(const Bytes bytes,
             read_array(static_cast<const std::byte*>(tensor.data), tensor.size, "data"));
  if (const uint64_t size = byte_size(type.element, dims); size != bytes.size())
    return invalid("{}{} takes {} bytes, but the buffer has {}", tenon_element_name(type.element),
                   to_string(dims), size, bytes.size());
  TRY(check_aligned(tensor.data, type.element));
  bound.dims.assign(dims.begin(), dims.end());
  bound.bytes = bytes;
  return {};
}

bool overlap(Bytes a, Bytes b) {
  const std::less<> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

}  // namespace

Result<std::unique_ptr<Bindings>> Bindings::create(std::shared_ptr<Session> session) {
  auto bindings = std::make_unique<Bindings>();
  const Graph& graph = session->graph();
  for (const GraphInput& input : graph.inputs) {
    const bool needs_default = input.default_data && !session->is_frozen(bindings->inputs_.size());
    BoundInput& bound =
        bindings->inputs_.emplace_back(BoundInput{graph.values[input.value].type.dims});
    bindings->is_bound_.push_back(input.default_data.has_value());
    if (!needs_default) continue;
    TRY_ASSIGN(AlignedBytes aligned, AlignedBytes::copy_of(input.default_data->bytes));
    bound.bytes = bindings->defaults_.emplace_back(std::move(aligned)).bytes();
  }
  bindings->outputs_.resize(graph.outputs.size());
  bindings->output_addresses_.resize(graph.outputs.size());
  bindings->session_ = std::move(session);
  return bindings;
}

const Value& Bindings::input_value(size_t index) const {
  return session_->graph().values[session_->graph().inputs[index].value];
}

Result<> Bindings::set_input(size_t index, const tenon_host_tensor& tensor) {
  TRY(check_index("input", index, inputs_.size()));
  const Value& value = input_value(index);
  if (session_->is_frozen(index))
    return invalid(
        "input '{}' was fixed to its default; to bind it, list it in the session's shapes",
        value.name);
  TRY(with_context(read_input(tensor, value.type, inputs_[index]),
                   [&] { return formatted("input '{}'", value.name); }));
  is_bound_[index] = true;
  return {};
}

Result<> Bindings::set_output(size_t index, const tenon_host_tensor& tensor) {
  TRY(check_index("output", index, outputs_.size()));
  const GraphOutput& output = session_->graph().outputs[index];
  TRY(with_context(check_aligned(tensor.data, session_->graph().values[output.value].type.element),
                   [&] { return formatted("output '{}'", output.name); }));
  outputs_[index].bound = {static_cast<std::byte*>(tensor.data),
                           tensor.data ? static_cast<size_t>(tensor.size) : 0};
  return {};
}

Result<const tenon_host_tensor*> Bindings::get_output(size_t index) const {
  TRY(check_index("output", index, outputs_.size()));
  if (!has_results_) return invalid("there are no outputs until a run has succeeded");
  return &outputs_[index].tensor;
}

Result<> Bindings::check_bound(bool fixed_shapes_will_do) const {
  for (size_t i = 0; i < inputs_.size(); ++i)
    if (!is_bound_[i] && !(fixed_shapes_will_do && is_fixed(inputs_[i].dims)))
      return invalid("input '{}' is not bound", input_value(i).name);
  return {};
}

Result<> Bindings::prepare_output(size_t index, const SlotTensor& planned) {
  Output& output = outputs_[index];
  const uint64_t size = planned.size();
  if (output.bound.data() && output.bound.size() < size)
    return invalid("output '{}' takes {} bytes, but its buffer has {}",
                   session_->graph().outputs[index].name, size, output.bound.size());
  if (!output.bound.data() && (!output.own.data() || output.own.size() < size)) {
    for (size_t i = 0; i < inputs_.size(); ++i)
      if (overlap(inputs_[i].bytes, output.own.bytes()))
        return invalid("input '{}' lies in an output of the same bindings", input_value(i).name);
    TRY_ASSIGN(output.own, AlignedBytes::allocate(size));
  }
  output_addresses_[index] = output.bound.data() ? output.bound.data() : output.own.data();

  // The plan may be gone by the time that the caller reads the type, so nothing points into it.
  const tenon_tensor_type& type = *planned.get().type;
  output.dims.assign(type.dims, type.dims + type.rank);
  output.type = *session_->signature().get()->outputs[index]->type;
  output.type.rank = type.rank;
  output.type.dims = output.dims.data();
  output.tensor = {TENON_SIZED(tenon_host_tensor), .type = &output.type,
                   .data = output_addresses_[index], .size = size};
  return {};
}

Result<> Bindings::check_overlaps() const {
  const auto written = [this](size_t index) {
    return Bytes(output_addresses_[index], outputs_[index].tensor.size);
  };
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const std::string& name = session_->graph().outputs[index].name;
    for (size_t i = 0; i < inputs_.size(); ++i)
      if (overlap(written(index), inputs_[i].bytes))
        return invalid("output '{}' overlaps input '{}'", name, input_value(i).name);
    for (size_t i = 0; i < index; ++i)
      if (overlap(written(index), written(i)))
        return invalid("output '{}' overlaps output '{}'", name, session_->graph().outputs[i].name);
  }
  return {};
}

Result<> Bindings::run() {
  has_results_ = false;
  TRY(check_bound(false));
  TRY(session_->model().named(
      session_->with_plan(inputs_, [this](Engine& engine, Plan& plan) -> Result<> {
        for (size_t i = 0; i < outputs_.size(); ++i) TRY(prepare_output(i, plan.output(i)));
        TRY(check_overlaps());
        return engine.run(plan, inputs_, output_addresses_);
      })));
  has_results_ = true;
  return {};
}

Result<std::string> Bindings::explain() {
  TRY(check_bound(true));
  std::string report;
  TRY(session_->model().named(
      session_->with_plan(inputs_, [&](const Engine& engine, const Plan& plan) {
        report = explain_plan(engine, plan);
        return Result<>();
      })));
  return report;
}

}  // namespace tenon::core
