// A case made ready to run on the backend under test, and on the one that it is compared with.
#pragma once

#include "conform/job.hpp"
#include "conform/case_graph.hpp"
#include "tensors/difference.hpp"

namespace tenon::cli::conform {

/// What all the checks of a process share.
struct Bench {
  std::string backend;
  Tolerance tolerance;
  RuntimeOptions options;  ///< For a runtime in which the proxy stands for the backend.
  Runtime tested;
  Runtime plain;
};

/// A value, or the outcome that ends the check.
template <class T>
using OrOutcome = std::variant<T, Outcome>;

inline Outcome failure(std::string fault, std::string detail) {
  return {Outcome::State::failed, std::move(fault), std::move(detail)};
}

class Specimen {
 public:
  static OrOutcome<Specimen> prepare(const Bench& bench, const Runtime& runtime,
                                     const std::string& text, uint32_t seed, bool is_open = false);

  /// Draws new inputs into the same memory, if they fit, and works out what to expect.
  std::optional<Outcome> change_inputs(OpenExtents extents = {});
  /// Nothing if the backend gives what is expected.
  std::optional<Outcome> run();
  /// The same, in a session that has never run.
  std::optional<Outcome> run_afresh();
  uint64_t input_size() const;

 private:
  Specimen(const Bench& bench, Recipe recipe, Sketch sketch, Model model)
      : bench_(&bench),
        recipe_(std::move(recipe)),
        sketch_(std::move(sketch)),
        model_(std::move(model)) {}

  Result<Bindings> start_tested() const;
  Status run_on(Bindings& bindings) const;
  Status find_expected();
  Result<bool> is_claimed();
  std::optional<Outcome> check(Bindings& bindings) const;

  const Bench* bench_;
  Recipe recipe_;
  Sketch sketch_;
  Model model_;
  std::optional<Bindings> tested_;
  std::optional<Bindings> oracle_;  ///< Holds the expected outputs.
  Tensors inputs_;
};

}  // namespace tenon::cli::conform
