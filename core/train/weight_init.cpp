#include "train/weight_init.hpp"

#include <cmath>
#include <random>

#include "ops/inference_context.hpp"

namespace tenon::core::train {
namespace {

// Avoids the standard distributions, whose results differ between C++ libraries.
std::vector<float> uniform(size_t count, float bound, uint64_t seed, std::string_view name) {
  std::vector<uint32_t> words{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32U)};
  for (const char letter : name) words.push_back(static_cast<uint8_t>(letter));
  std::seed_seq sequence(words.begin(), words.end());
  std::mt19937 random(sequence);
  std::vector<float> items(count);
  for (float& item : items) item = bound * (static_cast<float>(random() >> 8U) * 0x1p-23F - 1);
  return items;
}

// BatchNormalization's statistics stay frozen, so this scale (input 1) or bias cancels them.
std::optional<std::vector<float>> undo_statistics(const NodeReader& node, size_t input) {
  auto items = node.floats(input == 1 ? 4 : 3);
  if (items && input == 1)
    for (float& item : *items) item = std::sqrt(item + node.attribute<float>("epsilon"));
  return items;
}

}  // namespace

std::vector<float> initial_weights(const Graph& graph, const ParameterUse& use, bool is_last,
                                   uint64_t seed) {
  const Value& value = graph.values[use.parameter];
  const Node& node = graph.nodes[use.node];
  const std::string& op = node.op.name;
  const auto count = static_cast<size_t>(element_count(value.type.dims).value_or(0));
  if (const auto axes = WeightAxes::of(graph, use)) {
    // He initialisation for a convolution, which is assumed to feed a ReLU.
    const float gain = is_last ? 1.0F : op.starts_with("Conv") ? 6.0F : 3.0F;
    return uniform(count, std::sqrt(gain / static_cast<float>(axes->fan_in)), seed, value.name);
  }
  constexpr float embedding_bound = 0.035F;  // A standard deviation of 0.02.
  if (op.starts_with("Gather") || op == "Concat" || op == "Einsum")
    return uniform(count, embedding_bound, seed, value.name);
  if (op == "BatchNormalization")
    if (auto items = undo_statistics({graph, node}, use.input); items && items->size() == count)
      return std::move(*items);
  const bool is_gain = op == "Mul" || (op.ends_with("Normalization") && use.input == 1);
  std::vector<float> items(count, is_gain ? 1.0F : op == "PRelu" ? 0.25F : 0.0F);
  return items;
}

}  // namespace tenon::core::train
