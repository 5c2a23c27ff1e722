#pragma once

#include <random>

#include "support/network.hpp"

namespace tenon::test {

/// A random graph of 4-D tensors. Each node reads any earlier tensors, so some have several
/// consumers and some have none. Convolutions and pools are channels-first or channels-last.
class RandomGraph {
 public:
  enum class Numbers { floats, quantized };
  /// A branching graph also has forks that rejoin, and makes every unused tensor an output.
  enum class Form { plain, branching };

  RandomGraph(uint32_t seed, Numbers numbers, Form form = Form::plain)
      : RandomGraph(seed, numbers, form, nullptr) {}

  /// The same graph, with some dynamic dimensions in its input.
  RandomGraph with_dynamic_dims() const { return {seed_, numbers_, form_, this}; }

  Network net;

 private:
  RandomGraph(uint32_t seed, Numbers numbers, Form form, const RandomGraph* fixed);

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  ValueId any() { return values_[below(std::ssize(values_))]; }
  Dims dims(ValueId value) const;
  ValueId partner(ValueId x, int64_t free_axis) const;

  std::optional<TensorType> new_type();
  std::optional<TensorType> type_of(ValueId value) const;
  /// Adds a node, whose output usually has the first input's quantised type.
  ValueId op(const std::string& name, const std::vector<ValueId>& inputs,
             Attributes attributes = {});
  ValueId constant(const Dims& shape);
  ValueId weights(const Dims& shape, int32_t channel_axis);

  ValueId convolve(ValueId x);
  ValueId multiply(ValueId x);
  ValueId activate(ValueId x);
  ValueId combine(ValueId x);
  ValueId scale(ValueId x);
  ValueId pool(ValueId x);
  ValueId concat(ValueId x);
  ValueId crop(ValueId x);
  ValueId pad(ValueId x);
  ValueId transpose(ValueId x);
  ValueId reduce(ValueId x);
  ValueId resize(ValueId x);
  ValueId gather(ValueId x);
  ValueId recast(ValueId x);
  ValueId fork(ValueId x);

  uint32_t seed_;
  Numbers numbers_;
  Form form_;
  /// While a dynamic graph is being built, this fixed-shape twin supplies the sizes.
  const RandomGraph* fixed_;
  std::mt19937 random_;
  std::vector<ValueId> values_;
};

}  // namespace tenon::test
