#include "session/bindings.hpp"

#include "host/foreign.hpp"

namespace tenon::core {
namespace {

Result<> check_index(std::string_view what, size_t index, size_t count) {
  if (index < count) return {};
  return invalid("there is no {} {}: the model has {}", what, index, count);
}

Result<> check_aligned(const void* data, tenon_element element) {
  const size_t alignment = std::max<size_t>(tenon_element_bits(element) / 8, 1);
  if (reinterpret_cast<uintptr_t>(data) % alignment == 0) return {};
  return invalid("its buffer is not aligned to {} bytes", alignment);
}

// Rebinding is on the path of a steady-state run, so this allocates only to report an error.
Result<> read_input(const tenon_host_tensor& tensor, const TensorType& declared,
                    BoundInput& bound) {
  const tenon_tensor_type type = read_struct(tensor.type);
  TRY_ASSIGN(const DimsView dims, read_array(type.dims, std::max(type.rank, 0), "dims"));
  if (type.element != declared.element || !is_fixed(dims) ||
      (declared.has_rank && !fits(declared.dims, dims)))
    return invalid("it takes {}, not {}{}", to_string(declared), tenon_element_name(type.element),
                   to_string(dims));
  TRY(check_dims(dims));
  TRY_ASSIGN(const Bytes bytes,
             read_array(static_cast<const std::byte*>(tensor.data), tensor.size, "data"));
  if (const uint64_t size = byte_size(type.element, dims); size != bytes.size())
    return invalid("{}{} takes {} bytes, but the buffer has {}", tenon_element_name(type.element),
                   to_string(dims), size, bytes.size());
  TRY(check_aligned(tensor.data, type.element));
  bound.type.dims.assign(dims.begin(), dims.end());
  bound.type.has_rank = true;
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
  const Graph& ports = session->ports();
  for (const GraphInput& input : ports.inputs) {
    const size_t index = bindings->inputs_.size();
    const bool is_state = session->is_state_input(index);
    BoundInput& bound = bindings->inputs_.emplace_back(BoundInput{ports.values[input.value].type});
    bindings->is_bound_.push_back(input.default_data || is_state);
    if (!input.default_data || is_state || session->is_frozen(index)) continue;
    TRY_ASSIGN(AlignedBytes aligned, AlignedBytes::copy_of(input.default_data->bytes));
    bound.bytes = bindings->defaults_.emplace_back(std::move(aligned)).bytes();
  }
  bindings->outputs_.resize(ports.outputs.size());
  for (Output& output : bindings->outputs_) bindings->results_.push_back(&output.contents);
  bindings->session_ = std::move(session);
  return bindings;
}

const Value& Bindings::input_value(size_t index) const {
  return session_->ports().values[session_->ports().inputs[index].value];
}

Result<> Bindings::set_input(size_t index, const tenon_host_tensor& tensor) {
  TRY(check_index("input", index, session_->signature().get()->input_count));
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
  TRY(check_index("output", index, session_->signature().get()->output_count));
  const GraphOutput& output = session_->ports().outputs[index];
  TRY(with_context(check_aligned(tensor.data, session_->ports().values[output.value].type.element),
                   [&] { return formatted("output '{}'", output.name); }));
  outputs_[index].contents.borrow(
      {static_cast<std::byte*>(tensor.data), tensor.data ? static_cast<size_t>(tensor.size) : 0},
      &output.name);
  return {};
}

Result<const tenon_host_tensor*> Bindings::get_output(size_t index) {
  TRY(check_index("output", index, session_->signature().get()->output_count));
  if (!has_results_) return invalid("there are no outputs until a run has succeeded");
  Output& output = outputs_[index];
  if (session_->is_state_output(index) && !output.contents.is_borrowed())
    TRY(session_->read_state(index, output.contents));
  const auto& [type, bytes] = output.contents.view();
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

Result<> Bindings::check_bound(bool fixed_shapes_will_do) const {
  for (size_t i = 0; i < inputs_.size(); ++i)
    if (!is_bound_[i] && !(fixed_shapes_will_do && inputs_[i].type.is_fixed()))
      return invalid("input '{}' is not bound", input_value(i).name);
  return {};
}

Result<> Bindings::check_overlaps() const {
  const std::vector<GraphOutput>& ports = session_->ports().outputs;
  for (size_t index = 0; index < results_.size(); ++index) {
    const Bytes written = results_[index]->memory();
    for (size_t i = 0; i < inputs_.size(); ++i)
      if (overlap(written, inputs_[i].bytes))
        return invalid("output '{}' overlaps input '{}'", ports[index].name, input_value(i).name);
    for (size_t i = 0; i < index; ++i)
      if (overlap(written, results_[i]->memory()))
        return invalid("output '{}' overlaps output '{}'", ports[index].name, ports[i].name);
  }
  return {};
}

Result<> Bindings::run() {
  has_results_ = false;
  TRY(check_bound(false));
  TRY(check_overlaps());
  TRY(session_->run(inputs_, results_));
  has_results_ = true;
  return {};
}

Result<std::string> Bindings::explain() {
  TRY(check_bound(true));
  return session_->explain(inputs_);
}

}  // namespace tenon::core
