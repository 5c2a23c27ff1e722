#include "train/gradients/backward.hpp"

namespace tenon::core::train {

Backward::Backward(GraphBuilder& builder, const Node& node, const ValueSet& requires_grad,
                   GradientSums& sums)
    : NodeReader(builder.graph(), node),
      requires_grad_(&requires_grad),
      sums_(&sums),
      tape_(builder, node, Phase::backward),
      summing_(builder, node, Phase::gradient_sum) {}

Attributes Backward::attributes(std::initializer_list<std::string_view> names) const {
  Attributes found;
  for (const std::string_view name : names)
    if (const AttributeValue* value = find_attribute(node().attributes, name))
      set_attribute(found, name, *value);
  return found;
}

Term Backward::dy(size_t output) {
  ValueId& sum = (*sums_)[y(output)];
  sum = sum ? Term(tape_, sum).broadcast_to(y(output).dims()) : y(output).zeros();
  return {tape_, sum};
}

void Backward::add_grad(size_t input, Term partial) {
  ValueId& sum = (*sums_)[x(input)];
  sum = sum ? Term(summing_, sum) + partial : partial;
}

Result<> Backward::status() const {
  TRY(tape_.status());
  return summing_.status();
}

}  // namespace tenon::core::train
