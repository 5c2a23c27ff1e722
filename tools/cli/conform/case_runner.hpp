// Runs a test case on the backend under test, and compares it with the reference backend.
#pragma once

#include "conform/case_graph.hpp"
#include "conform/job.hpp"
#include "tensors/difference.hpp"

namespace tenon::cli::conform {

/// What all the checks of a process share.
struct TestContext {
  std::string backend;
  Tolerance tolerance;
  RuntimeOptions options;  ///< Options for a runtime in which the proxy replaces the backend.
  Runtime tested;
  Runtime plain;
};

/// A value, or the outcome that ends the check.
template <class T>
using OrOutcome = std::variant<T, Outcome>;

inline Outcome failure(std::string fault, std::string detail) {
  return {Outcome::State::failed, std::move(fault), std::move(detail)};
}

class CaseRunner {
 public:
  static OrOutcome<CaseRunner> prepare(const TestContext& context, const Runtime& runtime,
                                       const std::string& text, uint32_t seed,
                                       bool is_dynamic = false);

  /// Generates new inputs, in the same buffers if possible, and computes the expected outputs.
  std::optional<Outcome> change_inputs(DynamicDims dynamic_dims = {});
  /// Returns nullopt if the backend's outputs match the expected ones.
  std::optional<Outcome> run();
  /// Like `run`, but in a new session.
  std::optional<Outcome> run_in_new_session();
  uint64_t input_size() const;

 private:
  CaseRunner(const TestContext& context, CaseSpec spec, CaseGraph graph, Model model)
      : context_(&context),
        spec_(std::move(spec)),
        graph_(std::move(graph)),
        model_(std::move(model)) {}

  Result<Bindings> start_tested() const;
  Status run_on(Bindings& bindings) const;
  Status find_expected();
  Result<bool> is_claimed();
  std::optional<Outcome> check(Bindings& bindings) const;

  const TestContext* context_;
  CaseSpec spec_;
  CaseGraph graph_;
  Model model_;
  std::optional<Bindings> tested_;
  std::optional<Bindings> oracle_;  ///< Holds the expected outputs.
  Tensors inputs_;
};

}  // namespace tenon::cli::conform
