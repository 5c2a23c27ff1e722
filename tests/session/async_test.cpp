// Asynchronous runs and cancelling. Also built and run under ThreadSanitizer.
#include <deque>
#include <thread>

#include "session/announcements.hpp"
#include "support/devices.hpp"

namespace tenon::test {
namespace {

// y0 = x0 - x1, through three announcer kernels. With y0 fed back to x0, it counts down.
Network countdown() {
  Network net;
  const ValueId total = net.input({1});
  net.output(
      net.op("Add", {total, chain(net, net.input({1}), "Neg", {"first", "second", "third"})}));
  return net;
}

struct Counter {
  explicit Counter(const Session& session, float by = 1)
      : step{by}, bindings(must(Bindings::create(session))) {
    must(bindings->set_input(1, {1}, step));
  }
  float total() const { return must(bindings->output(0)).items<float>()[0]; }

  Floats step;
  std::optional<Bindings> bindings;
};

Session counting(const Announcements& heard, const char* executor = "linear") {
  return heard.session(countdown(), {.executor = executor, .feeds = {{"y0", "x0"}}});
}

TEST_CASE("An asynchronous run returns at once, and calls back before its wait returns") {
  for (const char* executor : all_executors) {
    Announcements heard(2);
    Counter counter(counting(heard, executor));
    must(counter.bindings->wait());
    heard.hold("first", "go");
    must(counter.bindings->run_async([&](const Status& status) {
      heard.say(concat("done:", status ? static_cast<int>(counter.total()) : 0));
    }));
    heard.await("first");
    for (const Status& refused : {counter.bindings->run(), counter.bindings->run_async(),
                                  counter.bindings->set_input(1, {1}, counter.step)})
      check_mentions(failure(refused, TENON_INVALID), "in use by an asynchronous run");
    heard.say("go");
    must(counter.bindings->wait());
    CHECK(heard.said() == "[first, go, second, third, done:-1]");
  }
}

TEST_CASE("A run that cannot start fails at once, and does not call back") {
  Announcements heard(1);
  Bindings bindings = must(Bindings::create(counting(heard)));
  CHECK(failure(bindings.run_async([&](const Status&) { heard.say("done"); }), TENON_INVALID) ==
        "input 'x1' is not bound");
  must(bindings.wait());
  CHECK(heard.said() == "[]");
}

TEST_CASE("A session takes asynchronous runs in the order in which they were started") {
  Announcements heard(1);
  const Session session = counting(heard);
  std::deque<Counter> counters;
  Floats totals;
  heard.hold("first", "go");
  for (const float step : {1.F, 10.F, 100.F, 1000.F}) {
    Counter& counter = counters.emplace_back(session, step);
    must(counter.bindings->run_async([&](const Status&) { totals.push_back(counter.total()); }));
  }
  heard.say("go");
  must(counters.back().bindings->wait());
  CHECK(totals == Floats{-1, -11, -111, -1111});
}

TEST_CASE("Cancelling ends a run before its next kernel, and leaves the state as it was") {
  for (const char* executor : all_executors) {
    for (const bool is_async : {true, false}) {
      Announcements heard(2);
      Counter counter(counting(heard, executor));
      counter.bindings->cancel();  // There is no run yet.
      must(counter.bindings->run());
      heard.hold("first", "go");
      const std::jthread other([&] {
        heard.await("first");
        counter.bindings->cancel();
        heard.say("go");
      });
      if (is_async) must(counter.bindings->run_async());
      check_mentions(
          failure(is_async ? counter.bindings->wait() : counter.bindings->run(), TENON_CANCELLED),
          "cancelled");
      CHECK(heard.said() == "[first, go]");
      must(counter.bindings->run());
      CHECK(counter.total() == -2);
    }
  }
}

TEST_CASE("A run that is cancelled while still queued does nothing") {
  Announcements heard(1);
  const Session session = counting(heard);
  Counter first(session);
  Counter second(session, 10);
  heard.hold("first", "go");
  must(first.bindings->run_async());
  must(second.bindings->run_async());
  second.bindings->cancel();
  heard.say("go");
  failure(second.bindings->wait(), TENON_CANCELLED);
  must(first.bindings->wait());
  CHECK(first.total() == -1);
}

TEST_CASE("A callback can start the next run, but cannot wait") {
  Announcements heard(1);
  Counter counter(counting(heard));
  std::function<void(Status)> again = [&](const Status& /*status*/) {
    check_mentions(failure(counter.bindings->wait(), TENON_INVALID), "cannot wait");
    if (counter.total() > -50) CHECK(counter.bindings->run_async(again));
  };
  must(counter.bindings->run_async(again));
  must(counter.bindings->wait());
  CHECK(counter.total() == -50);
}

TEST_CASE("Releasing the bindings ends a chain of runs that would never stop") {
  Announcements heard(2);
  Counter counter(counting(heard, "parallel"));
  // The C++ handle is gone by the time its release runs, so the chain uses the C one.
  struct Chain {
    tenon_bindings* bindings;
    tenon_completion next;
    tenon_status last = TENON_OK;
  } runs{counter.bindings->get(),
         {sizeof(tenon_completion), &runs, [](void* self, tenon_status, const char*) {
            auto& own = *static_cast<Chain*>(self);
            own.last = tenon_run_async(own.bindings, &own.next, nullptr);
          }}};
  REQUIRE(tenon_run_async(runs.bindings, &runs.next, nullptr) == TENON_OK);
  heard.await("third");
  counter.bindings.reset();
  CHECK(runs.last == TENON_CANCELLED);
}

TEST_CASE("A callback can release the last handle of its session") {
  Announcements heard(2, {{"announcer", "mode", "queued"}});
  Counter counter(counting(heard, "parallel"));
  heard.hold("first", "go");
  must(counter.bindings->run_async([&](const Status& status) {
    counter.bindings.reset();
    heard.say(status ? "released" : "failed");
  }));
  heard.say("go");
  heard.await("released");
}

}  // namespace
}  // namespace tenon::test
