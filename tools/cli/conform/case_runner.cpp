#include "conform/case_runner.hpp"

#include "conform/proxy.hpp"
#include "reports/json.hpp"

namespace tenon::cli::conform {
namespace {

// A fault that the proxy recorded takes priority, as it is more specific than the error.
std::optional<Outcome> fault_or_error(const Status& status) {
  Proxy& proxy = Proxy::get();
  const std::scoped_lock lock(proxy.mutex);
  if (proxy.fault) return failure(proxy.fault->kind, proxy.fault->detail);
  return status ? std::nullopt : std::optional(failure("error", status.error().message()));
}

Result<Bindings> create_bindings(const Model& model, const SessionOptions& options) {
  TENON_TRY_ASSIGN(const Session session, Session::create(model, options));
  return Bindings::create(session);
}

Status bind_all(Bindings& bindings, const Tensors& inputs) {
  for (uint32_t index = 0; const Tensor& input : inputs) {
    const auto [format, dims, bytes] = input.view();
    TENON_TRY(bindings.set_input(index++, format->element, dims, bytes.data(), bytes.size()));
  }
  return {};
}

std::string_view without_layout_suffix(std::string_view op) {
  return op.substr(0, op.find("ChannelsLast"));
}

}  // namespace

OrOutcome<CaseRunner> CaseRunner::prepare(const TestContext& context, const Runtime& runtime,
                                          const std::string& text, uint32_t seed, bool is_dynamic) {
  Result<CaseSpec> spec = CaseSpec::parse(text);
  Result<CaseGraph> graph = spec ? CaseGraph::build(*spec, seed, is_dynamic) : spec.error();
  Result<Model> model = graph ? Model::create(runtime, graph->builder()) : graph.error();
  if (!model) return Outcome{State::invalid, "", model.error().message()};
  CaseRunner runner(context, *std::move(spec), *std::move(graph), *std::move(model));

  const Result<bool> claimed = runner.is_claimed();
  const bool is_refused = !claimed && claimed.error().code() == TENON_UNSUPPORTED;
  if (auto fault = fault_or_error(claimed || is_refused ? Status() : claimed.error()))
    return *fault;
  if (is_refused || !*claimed) return Outcome{State::declined};
  if (auto ended = runner.change_inputs()) return *ended;
  return runner;
}

Result<Bindings> CaseRunner::start_tested() const {
  SessionOptions options{{context_->backend}};
  if (context_->backend != "reference") options.backends.emplace_back("reference");
  return create_bindings(model_, options);
}

// Whether the backend runs one of the case's operators, or every node that they decompose into.
Result<bool> CaseRunner::is_claimed() {
  TENON_TRY_ASSIGN(tested_, start_tested());
  TENON_TRY_ASSIGN(inputs_, graph_.inputs());
  TENON_TRY(bind_all(*tested_, inputs_));
  TENON_TRY_ASSIGN(const std::string plan, tested_->explain());
  bool has_any = false;
  bool has_all = true;
  const Json report = Json::parse(plan);
  // The backend declined a 16-bit case if it gets the nodes only as `reference` widens them.
  const auto is_foreign_cast = [&](const Json& node) {
    return text_at(node, "op") == "Cast" && text_at(node, "backend") != context_->backend &&
           text_at(node, "backend") != "core";
  };
  const tenon_element element = spec_.variant->element;
  if ((element == TENON_FLOAT16 || element == TENON_BFLOAT16) &&
      std::ranges::any_of(report.at("nodes"), is_foreign_cast))
    return false;
  for (const Json& node : report.at("nodes")) {
    const std::string backend = text_at(node, "backend");
    if (backend != context_->backend) {
      has_all = has_all && backend == "core";
      continue;
    }
    has_any = true;
    for (const Step& step : spec_.steps)
      if (without_layout_suffix(step.node.op) == without_layout_suffix(text_at(node, "op")))
        return true;
  }
  return has_any && has_all;
}

Status CaseRunner::run_on(Bindings& bindings) const {
  TENON_TRY(bind_all(bindings, inputs_));
  return bindings.run();
}

// Only the backend can run its custom operators, so it is compared with a new session of itself.
Status CaseRunner::find_expected() {
  const bool is_custom = spec_.has_custom_operator();
  if (!oracle_ || is_custom) {
    TENON_TRY_ASSIGN(const Model model, Model::create(context_->plain, graph_.builder()));
    SessionOptions options{.backends = {"reference"}, .unoptimized = true};
    if (is_custom) options.backends.push_back(context_->backend);
    // With fixed shapes, an operator is checked before it is decomposed into more lenient ones.
    for (size_t i = 0; i < inputs_.size(); ++i)
      options.shapes.push_back(
          {std::string(model.signature().inputs()[i].name()), inputs_[i].view().dims.to_vector()});
    TENON_TRY_ASSIGN(oracle_, create_bindings(model, options));
  }
  return run_on(*oracle_);
}

std::optional<Outcome> CaseRunner::change_inputs(DynamicDims dynamic_dims) {
  Result<Tensors> fresh = graph_.inputs(dynamic_dims);
  if (!fresh) return Outcome{State::invalid, "", fresh.error().message()};
  inputs_.swap(*fresh);
  for (size_t i = 0; i < fresh->size(); ++i) {
    if (Tensor& old = (*fresh)[i]; std::ranges::equal(old.view().dims, inputs_[i].view().dims)) {
      std::ranges::copy(inputs_[i].view().bytes, old.bytes().begin());
      std::swap(old, inputs_[i]);
    } else {
      oracle_.reset();
    }
  }
  if (const Status found = find_expected(); !found)
    return Outcome{State::skipped, "", "there is no expected result: " + found.error().message()};
  return std::nullopt;
}

std::optional<Outcome> CaseRunner::check(Bindings& bindings) const {
  if (auto fault = fault_or_error(run_on(bindings))) return fault;
  Tolerance tolerance = context_->tolerance;
  tolerance.steps *= spec_.steps.size();
  // The operator's definition lets a backend round its activations to int8.
  const double rounding = spec_.steps.front().node.op == "MatMulNBits" ? 100 : 1;
  for (uint32_t index = 0; index < model_.signature().outputs().size(); ++index) {
    const OutputView expected = *oracle_->output(index);
    // An output computed from 16-bit floats gets their tolerance, even if its own type is wider.
    tolerance.relative = context_->tolerance.relative * rounding *
                         std::max(1.0, tolerance_factor(spec_.variant->element) /
                                           tolerance_factor(expected.type().element()));
    const Difference found =
        difference(*TensorView::of(*bindings.output(index)), *TensorView::of(expected),
                   expected.type().quantization() != nullptr, tolerance);
    if (found.is_too_large())
      return failure("wrong value", concat("in output ", index, ", ", found.text));
  }
  return std::nullopt;
}

std::optional<Outcome> CaseRunner::run() { return check(*tested_); }

std::optional<Outcome> CaseRunner::run_in_new_session() {
  Result<Bindings> bindings = start_tested();
  return bindings ? check(*bindings) : fault_or_error(bindings.error());
}

uint64_t CaseRunner::input_size() const {
  uint64_t size = 0;
  for (const Tensor& input : inputs_) size += input.view().bytes.size();
  return size;
}

}  // namespace tenon::cli::conform
