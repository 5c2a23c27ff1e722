#include "decoding/sampler.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace tenon::generate {
namespace {

/// Skips NaN. The independent lanes let the compiler use vector instructions.
float largest_of(std::span<const float> values) {
  std::array<float, 16> lanes{};
  lanes.fill(-INFINITY);
  size_t at = 0;
  for (; at + lanes.size() <= values.size(); at += lanes.size())
    for (size_t lane = 0; lane < lanes.size(); ++lane)
      lanes[lane] = std::max(lanes[lane], values[at + lane]);
  for (; at < values.size(); ++at) lanes[0] = std::max(lanes[0], values[at]);
  return std::ranges::max(lanes);
}

/// The first largest value. Only the block that holds it is searched for its position.
const float& first_largest(std::span<const float> values) {
  constexpr size_t block_size = 512;
  float largest = -INFINITY;
  std::span<const float> best = values.first(1);
  for (size_t at = 0; at < values.size(); at += block_size) {
    const auto block = values.subspan(at, std::min(block_size, values.size() - at));
    if (const float candidate = largest_of(block); candidate > largest) {
      largest = candidate;
      best = block;
    }
  }
  const auto found = std::ranges::find(best, largest);
  return found == best.end() ? best.front() : *found;
}

/// A total order, so that a seed gives the same tokens with any sorting algorithm.
constexpr auto is_likelier = [](const auto& a, const auto& b) {
  return a.weight > b.weight || (a.weight == b.weight && a.id < b.id);
};

Status check_range(const char* name, double value, double most) {
  if (value >= 0 && value <= most) return {};
  return invalid("the ", name, " must be from 0 to ", static_cast<int64_t>(most), ", not ", value);
}

}  // namespace

Status Sampler::configure(const tenon_generation_options& options) {
  TENON_TRY(check_range("repetition penalty", options.repetition_penalty, 1e6));
  // Dividing by less could overflow a logit.
  if (options.repetition_penalty > 0 && options.repetition_penalty < 1e-6)
    return invalid("the repetition penalty must be at least 0.000001; 1 is off");
  TENON_TRY(check_range("temperature", options.temperature, 1e6));
  TENON_TRY(check_range("top-p", options.top_p, 1));
  options_ = options;
  random_.seed(options.seed);
  return {};
}

Result<TokenId> Sampler::sample(std::span<const float> logits, std::span<const TokenId> sequence) {
  if (options_.repetition_penalty != 0 && options_.repetition_penalty != 1)
    logits = penalize(logits, sequence);
  const float& largest = first_largest(logits);
  if (!std::isfinite(largest)) return fail(TENON_FAILED, "the model's logits are not finite");
  if (options_.temperature == 0) return static_cast<TokenId>(&largest - logits.data());

  // Tokens below this have under a millionth of the probability together.
  constexpr double least_exponent = -30;
  const double least_logit = largest + least_exponent * options_.temperature;
  candidates_.clear();
  candidates_.reserve(logits.size());
  for (size_t id = 0; id < logits.size(); ++id)
    if (logits[id] >= least_logit) candidates_.push_back({logits[id], static_cast<TokenId>(id)});
  keep_top_k();
  for (Candidate& candidate : candidates_)
    candidate.weight =
        std::exp(static_cast<float>((candidate.weight - largest) / options_.temperature));
  keep_top_p();
  return draw();
}

std::span<const float> Sampler::penalize(std::span<const float> logits,
                                         std::span<const TokenId> sequence) {
  const auto penalty = static_cast<float>(options_.repetition_penalty);
  penalized_.assign(logits.begin(), logits.end());
  for (const TokenId token : sequence)
    if (const auto id = static_cast<size_t>(token); id < logits.size())
      penalized_[id] = logits[id] < 0 ? logits[id] * penalty : logits[id] / penalty;
  return penalized_;
}

double Sampler::total_weight() const {
  double total = 0;
  for (const Candidate& candidate : candidates_) total += candidate.weight;
  return total;
}

void Sampler::keep_top_k() {
  if (options_.top_k == 0 || options_.top_k >= candidates_.size()) return;
  std::ranges::partial_sort(
      candidates_, candidates_.begin() + static_cast<ptrdiff_t>(options_.top_k), is_likelier);
  candidates_.resize(options_.top_k);
}

void Sampler::keep_top_p() {
  if (options_.top_p == 0 || options_.top_p == 1) return;
  const double total = total_weight();
  // All the tokens below this weight would be cut, so they need no sorting.
  const double least = total * (1 - options_.top_p) / static_cast<double>(candidates_.size());
  std::erase_if(candidates_, [least](const Candidate& it) { return it.weight < least; });
  std::ranges::sort(candidates_, is_likelier);
  size_t kept = 0;
  for (double sum = 0; kept < candidates_.size() && (kept == 0 || sum < total * options_.top_p);
       ++kept)
    sum += candidates_[kept].weight;
  candidates_.resize(kept);
}

TokenId Sampler::draw() {
  // Not a standard distribution, whose results differ between libraries.
  double rest = std::ldexp(static_cast<double>(random_() >> 11U), -53) * total_weight();
  for (const Candidate& candidate : candidates_) {
    rest -= candidate.weight;
    if (rest < 0) return candidate.id;
  }
  return candidates_.back().id;
}

float log_probability(std::span<const float> logits, TokenId id) {
  const float largest = largest_of(logits);
  double total = 0;
  for (const float logit : logits) total += std::exp(logit - largest);
  return static_cast<float>(logits[static_cast<size_t>(id)] - largest - std::log(total));
}

}  // namespace tenon::generate
