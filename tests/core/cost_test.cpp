#include "costs/cost_file.hpp"
#include "costs/kernel_kinds.hpp"
#include "placement/rules.hpp"
#include "sketch.hpp"

namespace tenon::core::test {
namespace {

std::string table_with(std::string_view backend) {
  return formatted(R"({{"costs_version": 1, "backends": {{"b": {}}}}})", backend);
}

// Such as "Conv+Relu float32 3x3: 100".
std::string kind_of_all(const Graph& graph) {
  std::vector<NodeId> nodes;
  for (const NodeId id : graph.nodes.ids()) nodes.push_back(id);
  const auto [kind, size] = classify(graph, nodes);
  return formatted("{}{} {} {}: {}", kind.op, kind.fused, kind.type, kind.variant, size);
}

TEST_CASE("A cost curve is linear between its points, and proportional outside them") {
  const Curve curve{{100, 10}, {300, 50}};
  CHECK(interpolate(curve, 100, 0) == 10);
  CHECK(interpolate(curve, 150, 0) == 20);
  CHECK(interpolate(curve, 300, 0) == 50);
  CHECK(interpolate(curve, 900, 0) == 150);
  CHECK(interpolate(curve, 50, 2) == 5);
  CHECK(interpolate(curve, 10, 2) == 2);
}

TEST_CASE("A kernel's cost comes from its exact kind, or else its operator with other fusions") {
  const BackendCosts costs = must(parse_costs(table_with(R"({"kernels": [
      {"ops": "Conv+Relu", "type": "float32", "class": "3x3", "us": [[10, 1]]},
      {"ops": "Conv+Add", "type": "float32", "class": "3x3", "us": [[10, 2]]},
      {"ops": "Conv+Clip", "type": "float32", "class": "1x1", "us": [[10, 3]]},
      {"ops": "Conv", "type": "int8", "us": [[10, 4]]}]})")))
                                 .at("b");
  CHECK(costs.kernel_us({"Conv", "float32", "3x3", "+Relu"}, 10) == 1);
  CHECK(costs.kernel_us({"Conv", "float32", "3x3", "+Add"}, 10) == 2);
  CHECK(costs.kernel_us({"Conv", "float32", "1x1", ""}, 10) == 3);
  CHECK(costs.kernel_us({"Conv", "int8", "5x5", "+Relu"}, 10) == 4);
  CHECK(costs.kernel_us({"Conv", "int8", "", ""}, 1) == 1);  // The shortest time of any kernel.
  CHECK(costs.kernel_us({"Conv", "float32", "5x5", ""}, 10) == never);
  CHECK(costs.kernel_us({"Relu", "float32", "", ""}, 10) == never);
}

TEST_CASE("A cost curve is not extrapolated far beyond its largest point") {
  const BackendCosts costs = must(parse_costs(table_with(R"({"kernels": [
      {"ops": "Conv", "type": "float32", "us": [[10, 1]]},
      {"ops": "Conv+Add", "type": "float32", "us": [[100, 2]]}]})")))
                                 .at("b");
  CHECK(costs.kernel_us({"Conv", "float32"}, 160) == 16);
  CHECK(costs.kernel_us({"Conv", "float32"}, 200) == 4);
  CHECK(costs.kernel_us({"Conv", "float32"}, 1601) == never);
}

TEST_CASE("A cost table survives printing and parsing, even with special characters in names") {
  CostTable table;
  table["a \"b\""] = {.version = "1\n2",
                      .device = "\\",
                      .threads = 3,
                      .host_cores = 0.25,
                      .copy_in = {{1, 0.5}},
                      .copy_out = {{4e12, 7}},
                      .kernels = {{{"Conv", "int8", "3x3", "+Relu"}, {{5, 1.25}, {9, 2}}}}};
  table["idle"] = {};
  const CostTable read = must(parse_costs(print_costs(table)));
  REQUIRE(read.size() == 2);
  const BackendCosts& costs = read.at("a \"b\"");
  CHECK((costs.version == "1\n2" && costs.device == "\\" && costs.threads == 3U));
  CHECK(costs.host_cores == 0.25);
  CHECK((costs.copy_in == Curve{{1, 0.5}} && costs.copy_out == Curve{{4e12, 7}}));
  CHECK((costs.kernels == table["a \"b\""].kernels));
}

TEST_CASE("A malformed cost table is rejected with the location of the error") {
  const auto cause = [](const std::string& text) { return failure(parse_costs(text)); };
  CHECK(cause("").starts_with("it is not JSON"));
  CHECK(cause(std::string(100'000, '[') + std::string(100'000, ']')).starts_with("it is no cost"));
  CHECK(cause(R"({"costs_version": 2})") == "it has version 2, but this tenon reads version 1");
  CHECK(cause(R"({"costs_version": 1})") == R"(it needs an object of "backends")");
  CHECK(cause(table_with("3")) == R"(backend 'b': it needs a list of "kernels")");
  CHECK(cause(table_with(R"({"kernels": [], "threads": -1})")) ==
        R"(backend 'b': "threads" must be a whole number)");
  CHECK(cause(table_with(R"({"kernels": [], "copy_in": [[1, 1]]})"))
            .starts_with(R"(backend 'b': "copy_out" must list pairs)"));
  for (const char* points : {"[]", "[[0, 1]]", "[[1, -1]]", "[[1, 1e300]]", "[[1]]", "[1]", "null"})
    CHECK(cause(table_with(
                    formatted(R"({{"kernels": [{{"ops": "", "type": "", "us": {}}}]}})", points)))
              .starts_with(R"(backend 'b': kernel 0: "us" must list pairs)"));
}

TEST_CASE("A kernel is classified by its heaviest operator, and sized by arithmetic or bytes") {
  Sketch s;
  const ValueId image = s.input({1, 4, 10, 10});
  SUBCASE("64 pixels use 8 x 4 x 9 weights each") {
    const ValueId convolved = s.op("Conv", {s.op("Neg", {image}), s.zeros({8, 4, 3, 3})});
    CHECK(kind_of_all(s.finish(s.op("Relu", {convolved}))) == "Conv+Neg+Relu float32 3x3: 18432");
  }
  SUBCASE("16 pixels use 4 x 9 weights each") {
    const Attributes attributes{{"group", int64_t{4}}, {"strides", Dims{2, 2}}};
    CHECK(kind_of_all(s.finish(s.op("Conv", {image, s.zeros({4, 1, 3, 3})}, attributes))) ==
          "Conv float32 depthwise 3x3 strided: 576");
  }
  SUBCASE("40 x 7 results sum 10 products each") {
    CHECK(kind_of_all(s.finish(s.op("MatMul", {image, s.zeros({10, 7})}))) ==
          "MatMul float32 many rows: 2800");
  }
  SUBCASE("400 numbers are read and written") {
    CHECK(kind_of_all(s.finish(s.op("Add", {image, s.zeros({10})}))) == "Add float32 : 3200");
  }
}

TEST_CASE("A pattern matches a whole name") {
  CHECK(matches_pattern("head/*", "head/"));
  CHECK(matches_pattern("*/conv?", "a/conv/conv1"));
  CHECK(matches_pattern("caf?", "caf\xc3\xa9"));
  CHECK(matches_pattern("a*b**c", "abbbcbc"));
  CHECK_FALSE(matches_pattern("head", "head/conv"));
  CHECK_FALSE(matches_pattern("conv?", "conv"));
  CHECK_FALSE(matches_pattern("*a*a*a*a*a*a*a*a*a*a*b", std::string(1000, 'a')));
}

}  // namespace
}  // namespace tenon::core::test
