// Data movement and indexing operators.
#include "gradients/cases.hpp"

namespace tenon::test {
namespace {

Case gather_case(const std::string& op, const Dims& data, const Dims& shape, const Dims& items,
                 const Attributes& attributes = {}) {
  return {concat(op, " ", data, " at ", shape),
          [=](Probe& p) { return p.op(op, {p.x(data), p.indices(shape, items)}, attributes); }};
}

Cases indexing_cases() {
  Cases cases{
      gather_case("Gather", {4, 3}, {2, 3}, {0, 3, -1, 1, 0, 0}),
      gather_case("Gather", {2, 4, 3}, {}, {-2}, {{"axis", 1}}),
      gather_case("Gather", {2, 4}, {3}, {2, 2, 0}, {{"axis", -1}}),
      gather_case("GatherElements", {3, 4}, {2, 3}, {0, 0, -1, 2, 1, 2}, {{"axis", 1}}),
      gather_case("GatherND", {3, 2, 2}, {3, 2}, {0, 1, -1, 0, 0, 1}),
      gather_case("GatherND", {2, 3, 2}, {2, 2, 1}, {2, 2, 0, 1}, {{"batch_dims", 1}}),
      {"Gather at indices that depend on the data",
       [](Probe& p) {
         const ValueId x = p.x({3, 4});
         return p.op("Gather", {x, p.op("ArgMax", {x})});
       }},
      {"GatherElements at indices that depend on the data",
       [](Probe& p) {
         const ValueId x = p.x({3, 4});
         return p.op("GatherElements", {x, p.op("ArgMin", {x})});
       }},
      {"TopK",
       [](Probe& p) { return p.op_with_outputs(2, "TopK", {p.x({3, 5}), p.list({2})})[0]; }},
  };
  for (const std::string reduction : {"none", "add"}) {
    cases.push_back({"ScatterElements " + reduction, [=](Probe& p) {
                       return p.op("ScatterElements",
                                   {p.x({2, 4}), p.indices({2, 2}, {3, 0, -2, 1}), p.x({2, 2})},
                                   {{"axis", 1}, {"reduction", reduction}});
                     }});
    cases.push_back({"ScatterND " + reduction, [=](Probe& p) {
                       return p.op("ScatterND",
                                   {p.x({4, 3}), p.indices({2, 1}, {2, 0}), p.x({2, 3})},
                                   {{"reduction", reduction}});
                     }});
  }
  return cases;
}

}  // namespace

Cases movement_cases() {
  Cases cases{
      of_variables("Concat", {{2, 1, 3}, {2, 3, 3}, {2, 2, 3}}, {{"axis", -2}}),
      of_variables("Concat", {{2, 3}, {1, 3}}, {{"axis", 0}}),
      of_variables("DepthToSpace", {{1, 8, 2, 3}}, {{"blocksize", 2}}),
      of_variables("DepthToSpace", {{1, 8, 2, 3}}, {{"blocksize", 2}, {"mode", "CRD"}}),
      of_variables("SpaceToDepth", {{1, 2, 4, 6}}, {{"blocksize", 2}}),
      of_variables("Flatten", {{2, 3, 2}}, {{"axis", 2}}),
      of_variables("Transpose", {{2, 3, 4}}, {{"perm", Dims{1, 2, 0}}}),
      of_variables("Transpose", {{2, 3, 4}}),
      of_variables("Trilu", {{2, 3, 4}}),
      of_lists("CenterCropPad", {5, 2}, {{3, 4}}),
      of_lists("Reshape", {2, 3, 2}, {{0, -1}}),
      of_lists("Squeeze", {1, 3, 1}, {{0}}),
      of_lists("Unsqueeze", {2, 3}, {{0, -1}}),
      of_lists("Tile", {2, 3}, {{2, 3}}),
      of_lists("ReverseSequence", {4, 2, 2}, {{3, 4}}),
      of_lists("Slice", {4, 5}, {{1, -4}, {3, 100}}),
      of_lists("Slice", {4, 5}, {{-1, 0}, {-100, 4}, {1, 0}, {-2, 3}}),
      of_lists("Slice", {3, 4}, {{1, 3}, {3, 0}, {0, 1}, {1, -1}}),
      of_lists("Pad", {3, 4}, {{1, 0, 2, 1}}),
      of_lists("Pad", {3, 4}, {{-1, 2, 1, -2}}),
      {"Pad with a variable",
       [](Probe& p) { return p.op("Pad", {p.x({2, 3}), p.list({1, -1, 0, 2}), p.x({})}); }},
      {"Trilu below a diagonal",
       [](Probe& p) { return p.op("Trilu", {p.x({4, 4}), p.indices({}, {-1})}, {{"upper", 0}}); }},
      {"Concat of a value, a constant and that value",
       [](Probe& p) {
         const ValueId x = p.x({2, 3});
         return p.op("Concat", {x, p.fixed({2, 1}), p.fixed({2, 0}), x}, {{"axis", 1}});
       }},
      {"Split with a part that nothing reads",
       [](Probe& p) {
         const auto parts =
             p.op_with_outputs(3, "Split", {p.x({2, 6}), p.list({2, 3, 1})}, {{"axis", 1}});
         return p.op("Mul", {parts[0], parts[2]});
       }},
      {"Split into uneven parts",
       [](Probe& p) {
         const auto parts = p.op_with_outputs(2, "Split", {p.x({5, 2})}, {{"num_outputs", 2}});
         return p.op("Concat", {parts[1], parts[0]}, {{"axis", 0}});
       }},
  };
  for (const char* mode : {"edge", "reflect", "wrap"}) {
    cases.push_back(of_lists("Pad", {1, 3, 4}, {{0, 2, 1, 0, 1, 3}}, {{"mode", mode}}));
    cases.push_back(of_lists("Pad", {3, 4}, {{1, -1, 0, 2}}, {{"mode", mode}}));
  }
  for (const Case& item : indexing_cases()) cases.push_back(item);
  return cases;
}

}  // namespace tenon::test
