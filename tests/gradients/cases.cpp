#include "gradients/cases.hpp"

namespace tenon::test {
namespace {

std::string describe(std::string text, const std::vector<Dims>& operands,
                     const Attributes& attributes) {
  for (const Dims& operand : operands) text += concat(" ", operand);
  for (const auto& [name, value] : attributes) {
    text += " " + name;
    if (const auto* word = std::get_if<std::string>(&value)) text += "=" + *word;
  }
  return text;
}

}  // namespace

Case of_variables(const std::string& op, const std::vector<Dims>& shapes,
                  const Attributes& attributes, Range range) {
  return {describe(op, shapes, attributes), [=](Probe& p) {
            std::vector<ValueId> inputs;
            inputs.reserve(shapes.size());
            for (const Dims& shape : shapes) inputs.push_back(p.x(shape, range));
            return p.op(op, inputs, attributes);
          }};
}

Case of_layer(const std::string& op, const std::vector<Dims>& shapes,
              const Attributes& attributes) {
  return {describe(op + " layer", shapes, attributes), [=](Probe& p) {
            std::vector<ValueId> inputs;
            inputs.reserve(shapes.size());
            for (const Dims& shape : shapes)
              inputs.push_back(inputs.empty() ? p.x(shape) : p.w(shape));
            return p.op(op, inputs, attributes);
          }};
}

Case of_lists(const std::string& op, const Dims& shape, const std::vector<Dims>& lists,
              const Attributes& attributes) {
  return {describe(concat(op, " ", shape, " by"), lists, attributes), [=](Probe& p) {
            std::vector<ValueId> inputs{p.x(shape)};
            for (const Dims& items : lists) inputs.push_back(p.list(items));
            return p.op(op, inputs, attributes);
          }};
}

}  // namespace tenon::test
