// Which kernels run concurrently, in what order, and when the host waits for a queue. The tests
// block kernels instead of timing them. Also built and run under ThreadSanitizer.
#include "session/announcements.hpp"

namespace tenon::test {
namespace {

// Two branches from one stem. Each path negates four times, so y = 2x.
Network two_branches(const char* first_op, const char* second_op) {
  Network net;
  const ValueId stem = chain(net, net.input({64}), "Neg", {"stem"});
  const ValueId a = chain(net, stem, first_op, {"a1", "a2", "a3"});
  const ValueId b = chain(net, stem, second_op, {"b1", "b2", "b3"});
  net.output(net.op("Add", {a, b}));
  return net;
}

void check_doubles(const Session& session) {
  CHECK(run(session, {{{64}, Floats(64, 3)}})[0].items == Floats(64, 6));
}

// While any kernel of one branch is blocked, the other branch must be able to finish.
void check_branches_overlap(Announcements& heard, const Session& session) {
  for (const auto& [held, last] : {std::pair{"a", "b3"}, {"b", "a3"}}) {
    for (const char* step : {"1", "2", "3"}) {
      CAPTURE(concat(held, step));
      heard.hold(concat(held, step), last);
      check_doubles(session);
    }
  }
}

TEST_CASE("The parallel executor overlaps independent branches despite memory reuse") {
  Announcements heard(2);
  check_branches_overlap(heard,
                         heard.session(two_branches("Neg", "Neg"), {.executor = "parallel"}));
}

TEST_CASE("Independent branches overlap with every memory planner") {
  Announcements heard(2);
  for (const char* planner : {"wic", "first_fit", "bump"})
    check_branches_overlap(heard, heard.session(two_branches("Neg", "Neg"),
                                                {.executor = "parallel", .planner = planner}));
}

TEST_CASE("A device overlaps with the host even on one thread") {
  Announcements heard(1, {{"echo", "mode", "queued"}});
  check_branches_overlap(heard,
                         heard.session(two_branches("Neg", "Sin"), {.executor = "parallel"}));
}

TEST_CASE("Two backends that each take one call at a time overlap with one another") {
  Announcements heard(2, {{"announcer", "mode", "exclusive"}, {"echo", "mode", "exclusive"}});
  check_branches_overlap(heard,
                         heard.session(two_branches("Neg", "Sin"), {.executor = "parallel"}));
}

TEST_CASE("A backend that takes one call at a time is never called concurrently") {
  Announcements heard(4, {{"announcer", "mode", "exclusive"}});
  const Session session = heard.session(two_branches("Neg", "Neg"), {.executor = "parallel"});
  const Floats input(64, 3);
  Bindings bindings = must(Bindings::create(session));
  must(bindings.set_input(0, {64}, input));
  std::vector<std::pair<uint64_t, uint64_t>> spans;
  auto record = [&](const tenon_event& event) { spans.emplace_back(event.start_ns, event.end_ns); };
  must(bindings.observe(record));
  for (int round = 0; round < 200; ++round) must(bindings.run());
  std::ranges::sort(spans);
  CHECK(spans.size() == 200 * 8);
  CHECK(std::ranges::adjacent_find(spans, [](auto a, auto b) { return b.first < a.second; }) ==
        spans.end());
}

TEST_CASE("A queue is waited for only where another backend needs its results") {
  Announcements heard(1, {{"announcer", "mode", "queued"}});
  check_doubles(heard.session(two_branches("Neg", "Neg")));
  CHECK(heard.said() == "[wait, stem, a1, a2, a3, b1, b2, b3]");

  // The host's branch comes second and does not need the first.
  Network net;
  const ValueId x = net.input({64});
  const ValueId queued = chain(net, x, "Neg", {"a1", "a2"});
  net.output(net.op("Add", {queued, chain(net, x, "Sin", {"b1", "b2"})}));
  heard.hold("", "");
  check_doubles(heard.session(net));
  CHECK(heard.said() == "[b1, b2, wait, a1, a2]");
}

TEST_CASE("Dataflow runs every ready kernel before it waits, while linear keeps the order") {
  Network net;
  const ValueId x = net.input({64});
  const ValueId mixed = chain(net, chain(net, x, "Neg", {"a1"}), "Sin", {"a2", "a3", "a4"});
  const ValueId first = net.op("Abs", {mixed});
  // Under linear execution, this branch could reuse the memory of the first.
  const ValueId other = chain(net, net.op("Abs", {x}), "Sin", {"b1", "b2"});
  net.output(net.op("Add", {first, other}));
  for (const auto& [executor, order] : {std::pair{"linear", "[wait, a1, a2, a3, a4, b1, b2]"},
                                        {"dataflow", "[b1, b2, wait, a1, a2, a3, a4]"}}) {
    Announcements heard(1, {{"announcer", "mode", "queued"}});
    check_doubles(heard.session(net, {.executor = executor}));
    CHECK(heard.said() == order);
  }
}

TEST_CASE("Dataflow starts with the longest path") {
  Network net;
  const ValueId x = net.input({64});
  net.output(chain(net, x, "Neg", {"short"}));
  net.output(chain(net, x, "Neg", {"long1", "long2", "long3"}));
  Announcements heard(1);
  run(heard.session(net, {.executor = "dataflow"}), net.inputs());
  CHECK(heard.said() == "[long1, long2, short, long3]");
}

TEST_CASE("Every executor reuses memory") {
  Network net;
  ValueId x = net.input({1024});
  for (int block = 0; block < 20; ++block)
    x = net.op("Add", {net.op("Abs", {net.op("Cos", {x})}), net.op("Abs", {net.op("Tanh", {x})})});
  net.output(x);
  const Arrays expected = run_on_reference(net, net.inputs());
  // Of the 99 tensors, three are live at once, or five if a block's branches run in parallel.
  for (const auto& [executor, tensors] :
       {std::pair{"linear", 3}, {"dataflow", 3}, {"parallel", 5}}) {
    const Session session = net.session({.backends = {"reference"}, .executor = executor});
    CHECK(Explanation(session).arena_bytes <= tensors * 4096);
    CHECK(run(session, net.inputs()) == expected);
  }
}

TEST_CASE("An observer sees each kernel and transfer, on its own thread's track") {
  Network net;
  net.output(net.op("Abs", {chain(net, net.input({2, 2}), "Neg", {"first", "second"})}));
  for (const auto& [executor, thread] :
       {std::pair{"linear", 0}, {"dataflow", 0}, {"parallel", 2}}) {
    const Session session =
        net.session({.backends = {"opaque", "reference"}, .executor = executor});
    const Floats input{1, -2, 3, -4};
    Bindings bindings = must(Bindings::create(session));
    must(bindings.set_input(0, {2, 2}, input));
    std::vector<std::string> events;
    uint64_t clock = 0;
    auto record = [&](const tenon_event& event) {
      events.push_back(concat(event.kind == TENON_EVENT_KERNEL ? event.name : "copy", ": ",
                              event.detail, " by ", event.backend, " on ", event.thread, ", ",
                              event.bytes));
      CHECK(std::exchange(clock, event.end_ns) <= event.start_ns);
      CHECK(event.start_ns <= event.end_ns);
    };
    must(bindings.observe(record));
    must(bindings.run());
    must(bindings.stop_observing());
    must(bindings.run());
    CHECK(concat(events) == concat("[copy: host -> opaque:vault by opaque on ", thread, ", 16, ",
                                   "first: Neg+Neg by opaque on ", thread, ", 16, ",
                                   "copy: opaque:vault -> host by opaque on ", thread, ", 16, ",
                                   "Abs_2: Abs by reference on 0, 16]"));
  }
}

}  // namespace
}  // namespace tenon::test
