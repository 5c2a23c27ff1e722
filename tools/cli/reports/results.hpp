// The results of `run` and `bench`, before they are formatted as text or JSON.
#pragma once

#include "tensors/tensor.hpp"

namespace tenon::cli {

/// Computed over the elements that are not NaN.
struct Statistics {
  Number least = 0;
  Number most = 0;
  Number mean = 0;
};

struct Output {
  std::string name;
  TensorView tensor;
  std::optional<Statistics> statistics{};
  size_t nan_count = 0;
  std::string file{};  ///< Empty unless the output was saved.
  std::optional<Quantization> quantization{};
};

struct RankedClass {
  size_t index = 0;
  std::string label;
  Number score = 0;
};

struct Classification {
  size_t output = 0;
  const ElementFormat* format = nullptr;  ///< Of the scores: float32 for a quantised output.
  std::vector<std::vector<RankedClass>> samples;  ///< The best class comes first.
};

struct RunResult {
  std::vector<Output> outputs;
  std::optional<Classification> classification;
};

/// A kernel or a transfer, as tenon_event describes it.
struct Step {
  bool is_transfer = false;
  std::string name;
  std::string detail;
  std::string backend;
  auto operator<=>(const Step&) const = default;
};

/// One call of a step: a slice of the trace's timeline.
struct Slice {
  const Step* step = nullptr;
  uint64_t bytes = 0;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  uint32_t thread = 0;
};

/// All the calls of a step in one run.
struct StepTime {
  Step step;
  size_t calls = 0;
  uint64_t bytes = 0;
  double ms = 0;     ///< The median over the observed runs.
  double share = 0;  ///< The fraction of the total time of all steps.
};

/// The part of a run's time that one operator takes.
struct OperatorShare {
  std::string op;
  double share = 0;
};

/// A language model's speeds, in tokens a second.
struct TokenRates {
  double prefill = 0;
  double decode = 0;
};

struct BenchResult {
  double load_ms = 0;
  double first_run_ms = 0;
  double min_ms = 0;
  double median_ms = 0;
  double p90_ms = 0;
  double max_ms = 0;
  size_t warmup_runs = 0;
  size_t runs = 0;
  uint64_t peak_rss_bytes = 0;
  size_t observed_runs = 0;
  std::vector<StepTime> steps{};  ///< The slowest comes first.
  double reference_share = 0;
  /// The operators on `reference`, slowest first. Empty unless they take over a tenth of the time.
  std::vector<OperatorShare> slow_operators{};
  std::optional<TokenRates> token_rates{};
};

}  // namespace tenon::cli
