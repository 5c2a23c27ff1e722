// Placement rules, which name the model's original nodes and must survive every graph pass.
#include <numbers>

#include "support/devices.hpp"

namespace tenon::test {
namespace {

PlacementRule for_op(std::string op, std::string backend) {
  return {.op = std::move(op), .backend = std::move(backend)};
}
PlacementRule for_nodes(std::string pattern, std::string backend) {
  return {.nodes = std::move(pattern), .backend = std::move(backend)};
}

// Checks the outputs against the reference backend, and returns the session's kernels.
std::string steps_of(const Network& net, const SessionOptions& options) {
  const Session session = net.session(options);
  check_close(run(session, net.inputs()), run_on_reference(net, net.inputs()));
  return Explanation(session).steps;
}

// Neg_0, Abs_1, Neg_2.
Network chain() { return chain_of({"Neg", "Abs", "Neg"}, {2, 2}); }

// Conv_0, Relu_1, Conv_2.
Network two_convolutions() {
  Network net;
  net.output(net.conv(net.op("Relu", {net.conv(net.input({1, 2, 4, 4}), 3, 3)}), 2, 1));
  return net;
}

TEST_CASE("A rule for nodes overrides one for an operator, and a later rule an earlier one") {
  CHECK(steps_of(chain(), {.rules = {for_op("Neg", "reference")}}) ==
        "reference:Neg cpu:Abs reference:Neg");
  CHECK(steps_of(chain(), {.rules = {for_nodes("Neg_2", "cpu"), for_op("Neg", "reference")}}) ==
        "reference:Neg cpu:Abs+Neg");
  CHECK(steps_of(chain(), {.rules = {for_nodes("Abs_1", "cpu"), for_nodes("*", "reference"),
                                     for_nodes("N?g*0", "opaque")}}) ==
        "opaque:Neg reference:Abs reference:Neg");
}

TEST_CASE("A node that its rule's backend declines falls back in order, unless that is forbidden") {
  const Model model = chain().model(make_runtime());
  SessionOptions options{.rules = {for_op("Abs", "opaque")}};
  const Explanation plan(must(Session::create(model, options)));
  CHECK(plan.steps == "cpu:Neg cpu:Abs cpu:Neg");
  CHECK(plan.reasons == "opaque: it only adds and negates");
  options.strict = true;
  check_mentions(failure(Session::create(model, options), TENON_UNSUPPORTED),
                 "Abs (node 'Abs_1'): opaque: it only adds and negates");
  options.rules = {for_op("Abs", "reference")};
  CHECK(Explanation(must(Session::create(model, options))).reasons.empty());
}

TEST_CASE("A node gets the channel order of its own backend") {
  CHECK(steps_of(two_convolutions(),
                 {.backends = {"reference"}, .rules = {for_nodes("Conv_2", "cpu")}}) ==
        "reference:Conv reference:Relu cpu:Transpose cpu:ConvChannelsLast cpu:Transpose");
  CHECK(steps_of(two_convolutions(), {.rules = {for_op("Conv", "reference")}}) ==
        "reference:Conv cpu:Relu reference:Conv");
  CHECK(steps_of(two_convolutions(), {.strict = true, .rules = {for_op("Conv", "npu")}}) ==
        "npu:Transpose+ConvChannelsLast cpu:Relu npu:ConvChannelsLast+Transpose");
}

TEST_CASE("A fused kernel does not absorb a node that a rule sends elsewhere") {
  check_mentions(steps_of(two_convolutions(), {}), "cpu:ConvChannelsLast+Relu");
  CHECK(steps_of(two_convolutions(), {.rules = {for_op("Relu", "reference")}}) ==
        "cpu:Transpose cpu:ConvChannelsLast reference:Relu cpu:ConvChannelsLast cpu:Transpose");
}

TEST_CASE("Operator fusion does not absorb a node that a rule sends elsewhere") {
  Network net;
  const ValueId x = net.input({8});
  const ValueId erf = net.op("Erf", {net.op("Div", {x, net.number(std::numbers::sqrt2_v<float>)})});
  net.output(
      net.op("Mul", {net.op("Mul", {x, net.op("Add", {erf, net.number(1)})}), net.number(0.5F)}));
  CHECK(steps_of(net, {}) == "cpu:Gelu");
  check_mentions(steps_of(net, {.rules = {for_op("Erf", "reference")}}), "cpu:Div reference:Erf");
}

TEST_CASE("The parts of a decomposed node follow its rule") {
  Network net;
  const ValueId x = net.input({2, 2});
  net.output(net.op("Abs", {net.op("Sum", {x, x, x})}));
  for (const PlacementRule& rule : {for_op("Sum", "opaque"), for_nodes("Sum_0", "opaque")})
    CHECK(steps_of(net, {.backends = {"cpu"}, .rules = {rule}}) == "opaque:Add+Add cpu:Abs");
}

TEST_CASE("A node is decomposed for its rule's backend, though another would take it whole") {
  const Network net = chain_of({"GlobalAveragePool"}, {1, 2, 3, 3});
  CHECK(steps_of(net, {.backends = {"npu", "cpu"},
                       .strict = true,
                       .rules = {for_op("GlobalAveragePool", "cpu")}}) == "cpu:ReduceMean");
  CHECK(steps_of(net, {.backends = {"npu"}, .rules = {for_nodes("*", "opaque")}}) ==
        "npu:GlobalAveragePool");
}

TEST_CASE("A view that the first backend declines becomes an alias, and does not fall back") {
  const Network net = chain_of({"Neg", "Flatten", "Abs"}, {2, 2, 2});
  CHECK(steps_of(net, {.backends = {"cpu", "npu"}, .strict = true}) ==
        "cpu:Neg cpu:Abs core:Flatten");
}

TEST_CASE("Rules hold in stages and in branches") {
  Network net;
  const auto branch = [&](const char* op) {
    Builder inner = must(net.builder().add_graph());
    const ValueId x = must(inner.add_input("", {.element = TENON_FLOAT32, .has_rank = false}));
    must(inner.add_output("", must(inner.apply(op, {x}))));
    return inner;
  };
  const ValueId chosen =
      net.own_op("If", {net.input({1}, TENON_BOOL), net.input({3})},
                 {{"then_branch", branch("Abs")}, {"else_branch", branch("Neg")}})[0];
  net.output(net.op("Neg", {chosen}));
  const auto steps = [&](const PlacementRule& rule) {
    const WatchedRuntime runtime(1, {});
    const Explanation plan(net.session({.rules = {rule}}, runtime.get()));
    CHECK(runtime.log().find("matches no node") == std::string::npos);
    return plan.steps;
  };
  CHECK(steps(for_op("Neg", "opaque")) == "cpu:Abs opaque:Neg opaque:Neg core:If");
  CHECK(steps(for_nodes("Abs_*", "reference")) == "reference:Abs cpu:Neg cpu:Neg core:If");

  const WatchedRuntime runtime(1, {});
  net.session({.rules = {for_op("If", "cpu")}}, runtime.get());
  check_mentions(runtime.log(), "the rule for operator If has no effect");
}

TEST_CASE("A rule that matches nothing gives a warning") {
  const WatchedRuntime runtime(1, {});
  two_convolutions().session({.rules = {for_op("conv", "cpu"), for_nodes("head/*", "cpu")}},
                             runtime.get());
  check_mentions(runtime.log(),
                 "the rule for operator conv matches no node of the model; did you mean 'Conv'?");
  check_mentions(runtime.log(), "the rule for nodes head/* matches no node of the model\n");
}

TEST_CASE("A rule that matches only the parts of a decomposed node gives no warning") {
  Network net;
  const ValueId x = net.input({2, 2});
  net.output(net.op("Sum", {x, x, x}));
  const WatchedRuntime runtime(1, {});
  const Explanation plan(
      net.session({.backends = {"cpu"}, .rules = {for_op("Add", "opaque")}}, runtime.get()));
  CHECK(plan.steps == "opaque:Add+Add");
  CHECK(runtime.log().find("matches no node") == std::string::npos);
}

TEST_CASE("A malformed rule is an error") {
  const Model model = chain().model(make_runtime());
  const auto error = [&](const PlacementRule& rule, tenon_status code) {
    return failure(Session::create(model, {.rules = {rule}}), code);
  };
  check_mentions(error({"Neg", "*", "cpu"}, TENON_INVALID), "both operator 'Neg' and nodes '*'");
  check_mentions(error({"", "", "cpu"}, TENON_INVALID), "neither an operator nor nodes");
  check_mentions(error({"Neg", "", ""}, TENON_INVALID), "the placement rule for 'Neg' names no");
  check_mentions(error({"Neg", "", "cpuu"}, TENON_NOT_FOUND), "did you mean 'cpu'?");
}

}  // namespace
}  // namespace tenon::test
