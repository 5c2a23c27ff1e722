#include "conform/case_runner.hpp"

#include "reports/json.hpp"
#include "conform/proxy.hpp"

namespace tenon::cli::conform {
namespace {

using State = Outcome::State;

// What the proxy has seen explains an error better than the error does.
std::optional<Outcome> seen_or(const Status& status) {
  Proxy& proxy = Proxy::get();
  const std::scoped_lock lock(proxy.mutex);
  if (proxy.fault) return failure(proxy.fault->kind, proxy.fault->detail);
  return status ? std::nullopt : std::optional(failure("error", status.error().message()));
}

Result<Bindings> start(const Model& model, const SessionOptions& options) {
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

std::string_view plain_name(std::string_view op) { return op.substr(0, op.find("ChannelsLast")); }

}  // namespace

OrOutcome<Specimen> Specimen::prepare(const Bench& bench, const Runtime& runtime,
                                      const std::string& text, uint32_t seed, bool is_open) {
  Result<Recipe> recipe = Recipe::parse(text);
  Result<Sketch> sketch = recipe ? Sketch::draw(*recipe, seed, is_open) : recipe.error();
  Result<Model> model = sketch ? Model::create(runtime, sketch->builder()) : sketch.error();
  if (!model) return Outcome{State::invalid, "", model.error().message()};
  Specimen specimen(bench, *std::move(recipe), *std::move(sketch), *std::move(model));

  const Result<bool> claimed = specimen.is_claimed();
  const bool is_refused = !claimed && claimed.error().code() == TENON_UNSUPPORTED;
  if (auto fault = seen_or(claimed || is_refused ? Status() : claimed.error())) return *fault;
  if (is_refused || !*claimed) return Outcome{State::declined};
  if (auto ended = specimen.change_inputs()) return *ended;
  return specimen;
}

Result<Bindings> Specimen::start_tested() const {
  SessionOptions options{{bench_->backend}};
  if (bench_->backend != "reference") options.backends.emplace_back("reference");
  return start(model_, options);
}

// Whether it takes the operator, or all its parts, or else some of a pattern.
Result<bool> Specimen::is_claimed() {
  TENON_TRY_ASSIGN(tested_, start_tested());
  TENON_TRY_ASSIGN(inputs_, sketch_.inputs());
  TENON_TRY(bind_all(*tested_, inputs_));
  TENON_TRY_ASSIGN(const std::string plan, tested_->explain());
  bool has_any = false;
  bool has_all = true;
  const Json report = Json::parse(plan);
  for (const Json& node : report.at("nodes")) {
    const std::string backend = text_at(node, "backend");
    if (backend != bench_->backend) {
      has_all = has_all && backend == "core";
      continue;
    }
    has_any = true;
    for (const Step& step : recipe_.steps)
      if (plain_name(step.node.op) == plain_name(text_at(node, "op"))) return true;
  }
  return has_any && has_all;
}

Status Specimen::run_on(Bindings& bindings) const {
  TENON_TRY(bind_all(bindings, inputs_));
  return bindings.run();
}

// For an operator of the backend's own there is only its first answer to compare with.
Status Specimen::find_expected() {
  const bool is_custom = recipe_.has_custom_operator();
  if (!oracle_ || is_custom) {
    TENON_TRY_ASSIGN(const Model model, Model::create(bench_->plain, sketch_.builder()));
    SessionOptions options{.backends = {"reference"}, .unoptimized = true};
    if (is_custom) options.backends.push_back(bench_->backend);
    TENON_TRY_ASSIGN(oracle_, start(model, options));
  }
  return run_on(*oracle_);
}

std::optional<Outcome> Specimen::change_inputs(OpenExtents extents) {
  Result<Tensors> fresh = sketch_.inputs(extents);
  if (!fresh) return Outcome{State::invalid, "", fresh.error().message()};
  inputs_.swap(*fresh);
  for (size_t i = 0; i < fresh->size(); ++i) {
    if (Tensor& old = (*fresh)[i]; std::ranges::equal(old.view().dims, inputs_[i].view().dims)) {
      std::ranges::copy(inputs_[i].view().bytes, old.bytes().begin());
      std::swap(old, inputs_[i]);
    }
  }
  if (const Status found = find_expected(); !found)
    return Outcome{State::skipped, "", "there is no expected result: " + found.error().message()};
  return std::nullopt;
}

std::optional<Outcome> Specimen::check(Bindings& bindings) const {
  if (auto fault = seen_or(run_on(bindings))) return fault;
  Tolerance tolerance = bench_->tolerance;
  tolerance.steps *= recipe_.steps.size();
  for (uint32_t index = 0; index < model_.signature().outputs().size(); ++index) {
    const OutputView expected = *oracle_->output(index);
    // What is made from narrow reals is no more exact than they are.
    tolerance.relative =
        bench_->tolerance.relative *
        std::max(1.0, leeway_of(recipe_.form->element) / leeway_of(expected.type().element()));
    const Difference found =
        difference(*TensorView::of(*bindings.output(index)), *TensorView::of(expected),
                   expected.type().quantization() != nullptr, tolerance);
    if (found.is_too_large())
      return failure("wrong value", concat("in output ", index, ", ", found.text));
  }
  return std::nullopt;
}

std::optional<Outcome> Specimen::run() { return check(*tested_); }

std::optional<Outcome> Specimen::run_afresh() {
  Result<Bindings> bindings = start_tested();
  return bindings ? check(*bindings) : seen_or(bindings.error());
}

uint64_t Specimen::input_size() const {
  uint64_t size = 0;
  for (const Tensor& input : inputs_) size += input.view().bytes.size();
  return size;
}

}  // namespace tenon::cli::conform
