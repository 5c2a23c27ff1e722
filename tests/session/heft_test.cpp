// The heft scheduler, on small cost tables for which the best placement is easy to calculate.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "support/devices.hpp"

namespace tenon::test {
namespace {

// Microseconds by operator, whatever the size. "copy" is the time of a copy either way.
using Times = std::map<std::string, int>;

std::string table_of(const std::map<std::string, Times>& backends) {
  std::string entries;
  for (const auto& [name, times] : backends) {
    std::string copies;
    std::string kernels;
    for (const auto& [op, us] : times) {
      const std::string curve = concat("[[1, ", us, "], [1e9, ", us, "]]");
      if (op == "copy") {
        copies = concat(R"("copy_in": )", curve, R"(, "copy_out": )", curve, ", ");
      } else {
        kernels += concat(kernels.empty() ? "" : ", ", R"({"ops": ")", op,
                          R"(", "type": "float32", "us": )", curve, "}");
      }
    }
    entries += concat(entries.empty() ? "\"" : ", \"", name, "\": {", copies, R"("kernels": [)",
                      kernels, "]}");
  }
  return concat(R"({"costs_version": 1, "backends": {)", entries, "}}");
}

// Creates a session with the heft scheduler, checks its outputs, and records its placement and log.
struct Scheduled {
  Scheduled(const Network& net, const std::string& table, SessionOptions options,
            std::vector<PluginOption> plugin_options = {}) {
    const WatchedRuntime runtime(1, std::move(plugin_options));
    options.scheduler = "heft";
    options.costs = std::filesystem::temp_directory_path() / concat("tenon-costs-", getpid());
    std::ofstream(options.costs) << table;
    auto created = net.try_session(options, runtime.get());
    std::filesystem::remove(options.costs);
    const Session session = must(std::move(created));
    check_close(run(session, net.inputs()), run_on_reference(net, net.inputs()));
    log = runtime.log();
    // With dynamic dimensions, explaining a session needs bound inputs.
    if (!session.signature().inputs()[0].type().is_fixed()) return;
    const Explanation plan(session);
    steps = plan.steps;
    reasons = plan.reasons;
  }

  std::string steps;
  std::string reasons;
  std::string log;
};

Network convolution(const Dims& open = {}) {
  Network net;
  net.output(net.op("Relu", {net.conv(net.input({1, 2, 4, 4}, TENON_FLOAT32, open), 3, 3)}));
  return net;
}

Network two_branches() {
  Network net;
  const ValueId x = net.op("Sigmoid", {net.input({16})});
  const ValueId left = net.op("Abs", {x});
  net.output(net.op("Concat", {left, net.op("Neg", {x})}, {{"axis", 0}}));
  return net;
}

std::string diamond_table() {
  return table_of(
      {{"npu", {{"Sigmoid", 10}, {"Abs", 1000}, {"Neg", 2000}, {"Concat", 10}, {"copy", 10}}},
       {"cpu", {{"Sigmoid", 500}, {"Abs", 2000}, {"Neg", 1000}, {"Concat", 500}}}});
}

constexpr const char* on_cpu = "cpu:Transpose cpu:ConvChannelsLast+Relu cpu:Transpose";

TEST_CASE("A model moves to a later backend only if that is clearly faster, counting copies") {
  const auto scheduled = [](int conv_us, int copy_us, int transpose_us) {
    return Scheduled(
        convolution(),
        table_of({{"cpu", {{"Conv", 980}, {"Transpose", 10}}},
                  {"npu", {{"Conv", conv_us}, {"Transpose", transpose_us}, {"copy", copy_us}}}}),
        {.backends = {"cpu", "npu"}, .strict = true});
  };
  const Scheduled moved = scheduled(500, 100, 10);
  CHECK(moved.steps == "npu:Transpose+ConvChannelsLast+Relu+Transpose");
  check_mentions(moved.log, "heft moves 4 of 4 nodes: it predicts 720.0 us, against 1.00 ms");
  CHECK(moved.log.find("falls back") == std::string::npos);
  CHECK(scheduled(500, 300, 10).steps == on_cpu);
  CHECK(scheduled(500, 100, 200).steps == on_cpu);
  const Scheduled kept = scheduled(700, 100, 10);  // 920 us is only 8% faster.
  CHECK(kept.steps == on_cpu);
  check_mentions(kept.log, "it predicts 1.00 ms for that, and no clear gain");
}

TEST_CASE("Nodes that move take the channel order of their new backend") {
  const std::string cpu_wins =
      table_of({{"cpu", {{"Conv", 10}}}, {"reference", {{"Conv", 1000}, {"Relu", 1}}}});
  CHECK(Scheduled(convolution(), cpu_wins, {.backends = {"reference", "cpu"}}).steps == on_cpu);
  const Scheduled open(
      convolution({0}), cpu_wins,
      {.backends = {"reference", "cpu"}, .shapes = {{"x0", {TENON_OPEN_DIM, 2, 4, 4}}}});
  check_mentions(open.log,
                 "against 1.00 ms for the ordered placement, taking dynamic dimensions as 1");
  const std::string reference_wins =
      table_of({{"cpu", {{"Conv", 1000}}}, {"reference", {{"Conv", 10}, {"Relu", 1}}}});
  CHECK(Scheduled(convolution(), reference_wins, {}).steps == "reference:Conv reference:Relu");
}

TEST_CASE("With dynamic dimensions, a placement that wins only on tiny shapes is rejected") {
  const std::string table = R"({"costs_version": 1, "backends": {
      "cpu": {"kernels": [{"ops": "Neg", "type": "float32", "us": [[8, 100], [1000, 101]]}]},
      "reference": {"kernels": [{"ops": "Neg", "type": "float32", "us": [[8, 10]]}]}}})";
  Network net;
  net.output(net.op("Neg", {net.input({1}, TENON_FLOAT32, {0})}));
  check_mentions(Scheduled(net, table, {.shapes = {{"x0", {TENON_OPEN_DIM}}}}).log, "heft keeps");
  check_mentions(Scheduled(net, table, {.shapes = {{"x0", {1}}}}).log, "heft moves 1");
  check_mentions(Scheduled(net, table, {}).log, "heft moves 1");  // For the run's own shape.
}

TEST_CASE("Branches go to different backends, and regions are split so that they overlap") {
  for (const auto& backends : {std::vector<std::string>{"npu", "cpu"}, {"cpu", "npu"}}) {
    // Four copies of 20 us, Sigmoid, the two branches at once, and Concat.
    const Scheduled parallel(two_branches(), diamond_table(),
                             {.backends = backends, .executor = "parallel"});
    CHECK(parallel.steps == "npu:Sigmoid npu:Abs cpu:Neg npu:Concat");
    check_mentions(parallel.log, "it predicts 1.10 ms");
    const Scheduled linear(two_branches(), diamond_table(), {.backends = backends});
    CHECK(linear.steps == "npu:Sigmoid+Abs cpu:Neg npu:Concat");
    check_mentions(linear.log, "it predicts 2.06 ms");
  }
}

TEST_CASE("Two backends on the host gain nothing from running at once") {
  const Times times{{"Sigmoid", 1}, {"Abs", 1000}, {"Neg", 1000}, {"Concat", 1}};
  CHECK(Scheduled(two_branches(), table_of({{"cpu", times}, {"reference", times}}),
                  {.executor = "parallel"})
            .steps == "cpu:Sigmoid cpu:Abs cpu:Neg cpu:Concat");
}

TEST_CASE("A fused group stays whole, though its parts would be faster apart") {
  Network net;
  const ValueId x = net.input({2, 2});
  net.output(net.op("Add", {net.op("MatMul", {x, net.weights({2, 2})}), x}));
  const std::string table = table_of({{"cpu", {{"MatMul", 1000}, {"Add", 1}}},
                                      {"npu", {{"MatMul", 10}, {"Add", 5000}, {"copy", 1}}}});
  CHECK(Scheduled(net, table, {.backends = {"npu", "cpu"}}).steps == "cpu:MatMul+Add");
}

TEST_CASE("Placement rules and refusals take precedence over the cost table") {
  const PlacementRule rule{.op = "Neg", .backend = "npu"};
  CHECK(Scheduled(two_branches(), diamond_table(), {.backends = {"cpu", "npu"}, .rules = {rule}})
            .steps == "npu:Sigmoid+Abs+Neg+Concat");
  CHECK(Scheduled(two_branches(), diamond_table(), {.backends = {"cpu", "npu"}},
                  {{"npu", "fault", "refuse"}})
            .steps == "cpu:Sigmoid cpu:Abs cpu:Neg cpu:Concat");
}

TEST_CASE("Nodes fused with a node that has a placement rule stay on its backend") {
  const std::string table = table_of({{"cpu", {{"Conv", 1000}, {"Relu", 1}, {"Transpose", 1}}},
                                      {"npu", {{"Conv", 10}, {"Transpose", 1}, {"copy", 1}}}});
  check_mentions(
      Scheduled(convolution(), table,
                {.backends = {"cpu", "npu"}, .rules = {{.op = "Relu", .backend = "cpu"}}})
          .steps,
      "cpu:ConvChannelsLast+Relu");
}

TEST_CASE("A fallback is still reported when heft moves other nodes") {
  const std::string table =
      table_of({{"cpu", {{"Neg", 10}, {"Tanh", 10}}}, {"npu", {{"Neg", 1000}, {"copy", 10}}}});
  const Scheduled scheduled(chain_of({"Neg", "Tanh"}), table, {.backends = {"npu", "cpu"}});
  CHECK(scheduled.steps == "cpu:Neg+Tanh");
  CHECK(scheduled.reasons == "npu: its compiler lacks this operator");
  check_mentions(scheduled.log, "heft moves 1 of 2 nodes");
}

TEST_CASE("An operator that fell back to a device may move to the first backend decomposed") {
  Network net;
  net.output(net.op("GlobalAveragePool", {net.input({1, 2, 3, 3})}));
  net.output(net.op("Neg", {net.input({0})}));  // Never run, and so not in the table.
  const std::string table = table_of(
      {{"cpu", {{"ReduceMean", 10}}}, {"npu", {{"GlobalAveragePool", 10}, {"copy", 100}}}});
  CHECK(Scheduled(net, table, {.backends = {"cpu", "npu"}}).steps == "cpu:ReduceMean cpu:Neg");
}

TEST_CASE("A table that is stale or has gaps gives a warning and the ordered placement") {
  const auto check_kept = [](const std::string& table, const std::string& cause) {
    const Scheduled scheduled(two_branches(), table, {.backends = {"cpu", "npu"}});
    CHECK(scheduled.steps == "cpu:Sigmoid cpu:Abs cpu:Neg cpu:Concat");
    check_mentions(scheduled.log, cause);
  };
  const auto measured = [](const std::string& fact) {
    std::string table = diamond_table();
    return table.insert(table.find(R"("copy_in")"), fact + ", ");
  };
  check_kept(measured(R"("version": "0")"), "backend 'npu' was measured in version 0, not 1");
  check_kept(measured(R"("device": "other")"), "backend 'npu' was measured on device 'other'");
  check_kept(measured(R"("threads": 7)"), "with a thread count of 7, not 1");
  check_kept(table_of({{"cpu", {{"Sigmoid", 1}}}, {"npu", {{"copy", 1}}}}),
             "no time for node 'Concat_3' (Concat) on backend 'cpu'");
  check_kept(R"({"costs_version": 1, "backends": {"cpu": {"kernels": [
                {"ops": "Concat", "type": "float32", "us": [[4, 1]]}]}}})",
             "at far smaller sizes only");
  check_kept(table_of({{"cpu", {}}, {"npu", {{"Abs", 1}}}}),
             "no times for copies to backend 'npu'");
}

TEST_CASE("A profile covers its model on every backend, and leaves the session's state alone") {
  Network net;
  const ValueId sum = net.op("Add", {net.input({3}), net.input({3})});
  net.output(sum);
  net.output(net.op("Neg", {net.op("Unique", {sum})}));
  SessionOptions options{.backends = {"npu", "doubler", "cpu", "reference"}};
  const std::string table = [&] {
    options.feeds = {{"y0", "x1"}};
    const Session session = net.session(options, make_runtime(1));
    options.feeds.clear();
    const Arrays ones{{{3}, {1, 1, 1}}};
    CHECK(run(session, ones)[0].items == Floats{1, 1, 1});
    Bindings bindings = must(Bindings::create(session));
    check_mentions(failure(bindings.profile(), TENON_INVALID), "input 'x0' is not bound");
    must(bindings.set_input(0, ones[0].dims, ones[0].items));
    std::string text = must(bindings.profile(1));
    CHECK(run(session, ones)[0].items == Floats{2, 2, 2});
    return text;
  }();
  for (const char* part : {R"("doubler")", R"("copy_out")", R"("ops": "Unique")"})
    check_mentions(table, part);
  const Scheduled scheduled(net, table, options);
  check_mentions(scheduled.log, "it predicts");
  CHECK(scheduled.log.find("cost table") == std::string::npos);
}

}  // namespace
}  // namespace tenon::test
