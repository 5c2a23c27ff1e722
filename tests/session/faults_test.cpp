// Fault injection: the simulated NPU refuses a region, runs out of memory or loses its device. Its
// messages name neither the backend nor a node, so the host must add both. It logs an error for any
// leak. Also built and run under ThreadSanitizer.
#include <algorithm>
#include <thread>

#include "support/devices.hpp"

namespace tenon::test {
namespace {

using Names = std::vector<const char*>;

const Names npu_nodes{"project", "accumulate", "rescale"};
// An error in a copy names the tensor's consumer, or its producer if it has no consumer.
const Names nodes_of_copies_out{"squash", "limit", "rescale"};

// Three NPU kernels separated by `cpu` kernels, plus a parallel `cpu` branch. The second NPU kernel
// computes the next state, so the new state already exists when the third one fails.
Network stateful_network() {
  Network net;
  const auto node = [&](const char* name, const char* op, std::vector<ValueId> inputs) {
    return net.node({.op = op, .inputs = std::move(inputs), .name = name});
  };
  const ValueId x = net.input({8, 16});
  const ValueId state = net.input({8, 16});
  const ValueId projected = node(npu_nodes[0], "MatMul", {x, net.weights({16, 16})});
  const ValueId sum = node(npu_nodes[1], "Add", {node("squash", "Tanh", {projected}), state});
  net.output(node(npu_nodes[2], "Mul", {node("limit", "Tanh", {sum}), net.weights({16})}));
  net.output(node("beside", "Tanh", {x}));
  net.output(sum);
  return net;
}

struct Fault {
  const char* kind;
  uint32_t at = 1;
  uint32_t count = 0;
};

struct Mode {
  const char* executor;
  bool is_async;
};

template <class Body>
void in_each_mode(const Body& body) {
  for (const char* executor : all_executors) {
    for (const bool is_async : {false, true}) {
      INFO(concat(executor, is_async ? ", asynchronous" : ", synchronous"));
      body(Mode{executor, is_async});
    }
  }
}

// A stateful session, and a twin on `reference` that repeats only the runs that succeed.
class Stream {
 public:
  Stream(const Model& model, Session session, Mode mode)
      : session_(std::move(session)),
        twin_(must(Session::create(model, {.backends = {"reference"}, .feeds = {{"y2", "x1"}}}))),
        bindings_(must(Bindings::create(session_))),
        is_async_(mode.is_async) {}

  const Session& session() const { return session_; }

  // If the run succeeds, checks its outputs and the state.
  Status step() {
    input_.items = noise(input_.dims, ++steps_);
    must(bindings_.set_input(0, input_.dims, input_.items));
    TENON_TRY(is_async_ ? run_async() : bindings_.run());
    check_close({output_of(bindings_, 0), output_of(bindings_, 1), output_of(bindings_, 2)},
                run(twin_, {input_}));
    return {};
  }

 private:
  Status run_async() {
    std::vector<Status> told;
    must(bindings_.run_async([&](Status status) { told.push_back(std::move(status)); }));
    Status waited = bindings_.wait();
    REQUIRE(told.size() == 1);
    if (waited) {
      must(told[0]);
    } else {
      CHECK(failure(told[0], waited.error().code()) == waited.error().message());
    }
    return waited;
  }

  Session session_;
  Session twin_;
  Bindings bindings_;
  bool is_async_;
  Array input_{{8, 16}};
  uint32_t steps_ = 0;
};

// Injects a fault into the runtime's second session only. The first session keeps running on
// another thread, and must not be affected.
class Scene {
 public:
  Scene(Fault fault, Mode mode)
      : runtime_(2, {{"npu", "fault", fault.kind},
                     {"npu", "fault_at", concat(fault.at)},
                     {"npu", "fault_count", concat(fault.count)},
                     {"npu", "fault_context", "2"},
                     {"npu", "node_us", "50"}}),
        model_(stateful_network().model(runtime_.get())),
        mode_(mode),
        bystander_(must(start())),
        thread_([this](const std::stop_token& stop) {
          while (!stop.stop_requested()) must(bystander_.step());
          must(bystander_.step());
        }) {}

  Result<Stream> start(SessionOptions options = {.backends = {"npu", "cpu"}}) const {
    options.executor = mode_.executor;
    options.feeds = {{"y2", "x1"}};
    TENON_TRY_ASSIGN(Session session, Session::create(model_, options));
    return Stream(model_, std::move(session), mode_);
  }

  // Some memory is taken when the session is made, and some by its first run.
  Status start_and_step() const {
    TENON_TRY_ASSIGN(Stream stream, start());
    return stream.step();
  }

  std::string log() const { return runtime_.log(); }

 private:
  WatchedRuntime runtime_;
  Model model_;
  Mode mode_;
  Stream bystander_;
  std::jthread thread_;
};

// Checks that the message names the backend, the cause, and at least one of the nodes.
void check_blames(const std::string& message, const char* cause, const Names& nodes) {
  check_mentions(message, "npu");
  check_mentions(message, cause);
  const auto is_named = [&](const char* name) {
    return message.find(concat("node '", name, "'")) != std::string::npos;
  };
  CHECK_MESSAGE(std::ranges::any_of(nodes, is_named),
                concat("\"", message, "\" names none of ", nodes));
}

constexpr const char* refusal = "its compiler gave up on the region";
constexpr const char* loss = "the device fell off the bus";

TEST_CASE("A region that is refused at specialise falls back alone, and that is reported") {
  in_each_mode([](Mode mode) {
    const Scene scene({"refuse", 2, 1}, mode);
    Stream stream = must(scene.start());
    for (const PlacedNode& node : Explanation(stream.session()).nodes)
      CHECK_MESSAGE(
          node.backend == (node.name == "project" || node.name == "rescale" ? "npu" : "cpu"),
          node.name);
    check_mentions(Explanation(stream.session()).reasons, concat("npu: ", refusal));
    check_mentions(
        scene.log(),
        concat("node 'accumulate' (Add) falls back to 'cpu'; 'npu' declined it: ", refusal));
    must(stream.step());
    must(stream.step());
  });
}

TEST_CASE("A refusal at specialise is an error under strict") {
  in_each_mode([](Mode mode) {
    const Scene scene({"refuse", 2, 1}, mode);
    const auto refused = scene.start(
        {.backends = {"npu", "cpu"}, .strict = true, .rules = {{.op = "Tanh", .backend = "cpu"}}});
    check_blames(failure(refused, TENON_UNSUPPORTED), refusal, {"accumulate"});
    must(scene.start_and_step());
  });
}

TEST_CASE("A refusal at specialise is an error with no other backend") {
  const Network net = chain_of({"Relu"});
  const WatchedRuntime runtime(1, {{"npu", "fault", "refuse"}});
  for (const char* executor : all_executors) {
    const auto refused =
        net.try_session({.backends = {"npu"}, .executor = executor}, runtime.get());
    check_blames(failure(refused, TENON_UNSUPPORTED), refusal, {"Relu_0"});
  }
}

TEST_CASE("Out of memory for a kernel is an error that names it, and does not fall back") {
  in_each_mode([](Mode mode) {
    for (uint32_t kernel = 0; kernel < 3; ++kernel) {
      const Scene scene({"kernel_memory", kernel + 1}, mode);
      check_blames(failure(scene.start_and_step(), TENON_OUT_OF_MEMORY),
                   "the program does not fit the device", {npu_nodes[kernel]});
      must(scene.start_and_step());
    }
  });
}

TEST_CASE("Out of memory for a constant is an error that names its consumer") {
  in_each_mode([](Mode mode) {
    const Scene scene({"block_memory", 1}, mode);
    const std::string message = failure(scene.start_and_step(), TENON_OUT_OF_MEMORY);
    check_mentions(message, "constant");
    check_blames(message, "the device's memory is full", {"rescale"});
    must(scene.start_and_step());
  });
}

TEST_CASE("Out of memory for the arena is an error that names a node in it") {
  in_each_mode([](Mode mode) {
    const Scene scene({"block_memory", 2}, mode);
    const std::string message = failure(scene.start_and_step(), TENON_OUT_OF_MEMORY);
    check_mentions(message, "arena");
    check_blames(message, "the device's memory is full", npu_nodes);
    must(scene.start_and_step());
  });
}

// The fault hits the second run once. Later runs continue from the state of the first.
std::string lose_device_once(const char* kind, uint32_t at, Mode mode) {
  INFO(concat(kind, " ", at));
  const Scene scene({kind, at, 1}, mode);
  Stream stream = must(scene.start());
  must(stream.step());
  std::string message = failure(stream.step(), TENON_DEVICE_LOST);
  must(stream.step());
  must(stream.step());
  return message;
}

TEST_CASE("Device loss at a kernel's launch or wait names the node and keeps the state") {
  in_each_mode([](Mode mode) {
    for (const char* kind : {"launch", "kernel"})
      for (uint32_t kernel = 0; kernel < 3; ++kernel)
        check_blames(lose_device_once(kind, 4 + kernel, mode), loss, {npu_nodes[kernel]});
  });
}

TEST_CASE("Device loss in any copy names the node and keeps the state") {
  // The constant is copied in once. Then each run has four copies in and three out.
  in_each_mode([](Mode mode) {
    for (uint32_t copy = 0; copy < 4; ++copy)
      check_blames(lose_device_once("copy_in", 6 + copy, mode), loss, npu_nodes);
    for (uint32_t copy = 0; copy < 3; ++copy)
      check_blames(lose_device_once("copy_out", 4 + copy, mode), loss, nodes_of_copies_out);
  });
}

TEST_CASE("Device loss while uploading a constant fails the session and names its consumer") {
  in_each_mode([](Mode mode) {
    const Scene scene({"copy_in"}, mode);
    check_blames(failure(scene.start(), TENON_DEVICE_LOST), loss, {"rescale"});
    must(scene.start_and_step());
  });
}

TEST_CASE("A device that stays lost fails each run, and a new session starts afresh") {
  in_each_mode([](Mode mode) {
    for (const char* kind : {"launch", "kernel", "copy_in", "copy_out"}) {
      CAPTURE(std::string(kind));
      const Scene scene({kind, 2}, mode);
      Stream stream = must(scene.start());
      for (int attempt = 0; attempt < 3; ++attempt)
        check_mentions(failure(stream.step(), TENON_DEVICE_LOST), concat("'npu': ", loss));
      must(scene.start_and_step());
    }
  });
}

}  // namespace
}  // namespace tenon::test
