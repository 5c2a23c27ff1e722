#include <thread>

#include "plugins/opencl/targets.hpp"

namespace tenon::test {
namespace {

Session with_fallback(const Model& model) {
  return must(Session::create(model, {.backends = {"opencl", "cpu", "reference"}}));
}

TEST_CASE("A network crosses to the device once and back once") {
  const Network net = small_cnn(12, 2);
  compare_with_reference(net);
  CHECK(Explanation(with_fallback(net.model(tuned_runtime()))).transfers ==
        "host>opencl:device opencl:device>host");
}

TEST_CASE("Parameters that are computed stay on the host, and shapes may change") {
  Network net;
  const ValueId x = net.conv(net.input({1, 3, 4, 4}, TENON_FLOAT32, {2, 3}), 5, 3);
  const ValueId sizes = net.op("Mul", {net.op("Shape", {x}), net.list({1, 1, 2, 3})});
  net.output(net.op("Resize", {x, {}, {}, sizes}, {{"mode", "linear"}}));
  const Session session = with_fallback(net.model(tuned_runtime()));
  for (const Dims& dims : {Dims{1, 3, 4, 7}, Dims{1, 3, 9, 2}, Dims{1, 3, 4, 7}}) {
    const Arrays inputs{{dims, noise(dims, 1)}};
    check_close(run(session, inputs), run_on_reference(net, inputs));
  }
  const SessionOptions fixed{.backends = {"opencl"}, .shapes = {{"x0", {1, 3, 4, 7}}}};
  CHECK(Explanation(net.session(fixed, tuned_runtime())).transfers ==
        "host>opencl:device opencl:device>host");
}

TEST_CASE("A fused Add whose dynamic dimensions turn out to differ still broadcasts") {
  Network net;
  const ValueId matmul =
      net.op("MatMul", {net.input({1, 4}, TENON_FLOAT32, {0}), net.weights({4, 3})});
  net.output(net.op("Add", {matmul, net.input({1, 3}, TENON_FLOAT32, {0})}));
  for (const auto& [left, right] : {std::pair(5, 5), std::pair(5, 1), std::pair(1, 5)}) {
    const Arrays inputs{{{left, 4}, noise({left, 4}, 1)}, {{right, 3}, noise({right, 3}, 2)}};
    check_close(run(with_fallback(net.model(tuned_runtime())), inputs),
                run_on_reference(net, inputs));
  }
}

TEST_CASE("A buffer on the device passes from one session's queue to another's") {
  const Network first = chain_of({"Neg"}, {5, 3});
  const Network second = chain_of({"Relu"}, {5, 3});
  const auto bindings_for = [](const Network& net, const char* port, const char* transfer) {
    const Session session =
        net.session({.backends = {"opencl"}, .device_ports = {{port, "opencl"}}}, tuned_runtime());
    CHECK(Explanation(session).transfers == transfer);
    return must(Bindings::create(session));
  };
  Bindings producer = bindings_for(first, "y0", "host>opencl:device");
  Bindings consumer = bindings_for(second, "x0", "opencl:device>host");
  const DeviceBuffer between =
      must(DeviceBuffer::create(tuned_runtime(), "opencl", 15 * sizeof(float)));
  const Arrays inputs = first.inputs();
  must(producer.set_input(0, inputs[0].dims, inputs[0].items));
  must(producer.set_output(0, between));
  must(consumer.set_input(0, TENON_FLOAT32, inputs[0].dims, between));
  must(producer.run());
  must(consumer.run());
  CHECK(output_of(consumer).items ==
        run_on_reference(second, run_on_reference(first, inputs))[0].items);
}

TEST_CASE("A chain of elementwise nodes works in place") {
  const Network net = chain_of({"Neg", "Exp", "Softmax", "Sqrt"}, {1024});
  compare_with_reference(net);
  CHECK(Explanation(with_fallback(net.model(tuned_runtime()))).arena_bytes == 1024 * sizeof(float));
}

TEST_CASE("What the backend cannot do is declined with the reason, and runs elsewhere") {
  Network net;
  const ValueId x = net.input({1, 2, 3, 4, 5});
  const ValueId whole = net.input({3}, TENON_INT32);
  net.output(net.op("Tan", {x}));
  net.output(net.op("Add", {whole, whole}));
  net.output(net.op("Conv", {x, net.weights({2, 2, 1, 2, 2})}));
  net.output(net.op("Conv", {net.input({1, 2, 5}), net.input({3, 2, 2})}));
  net.output(net.op("ReduceSum", {net.input({3, 0}), net.list({1})}));
  net.output(net.op("Transpose", {net.input(Dims(7, 2))}));
  const Session session = with_fallback(net.model(tuned_runtime()));
  check_close(run(session, net.inputs()), run_on_reference(net, net.inputs()));
  for (const char* reason :
       {"no kernel for this operator", "its kernels take float32, not int32",
        "its kernel takes one or two spatial axes", "its kernel needs constant float32 weights",
        "its kernel takes no empty input", "its kernel takes at most 6 axes"})
    check_mentions(Explanation(session).reasons, concat("opencl: ", reason));
}

TEST_CASE("A tensor that 32-bit indices cannot cover is declined") {
  const Network net = chain_of({"Relu"}, {1 << 16, 1 << 15});
  const Runtime runtime = must(Runtime::create({.limits = {.tensor_bytes = UINT64_MAX}}));
  check_mentions(failure(net.try_session({.backends = {"opencl"}}, runtime), TENON_UNSUPPORTED),
                 "float32[65536, 32768] has more than");
}

TEST_CASE("Sessions of one model share their weights, and run at once") {
  const Network net = small_cnn(16);
  const Model model = net.model(tuned_runtime());
  std::vector<Session> sessions;
  sessions.push_back(with_fallback(model));
  sessions.push_back(with_fallback(model));
  const Explanation second(sessions[1]);
  CHECK(second.packed_shared_bytes > sizeof(float) * 16 * 16 * 9);

  std::vector<Arrays> results(sessions.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(sessions.size());
    for (uint32_t i = 0; i < sessions.size(); ++i)
      threads.emplace_back([&, i] {
        for (int repeat = 0; repeat < 20; ++repeat) results[i] = run(sessions[i], net.inputs(i));
      });
  }
  for (uint32_t i = 0; i < sessions.size(); ++i)
    check_close(results[i], run_on_reference(net, net.inputs(i)));
  sessions.erase(sessions.begin());
  CHECK(run(sessions[0], net.inputs(1)) == results[1]);
}

}  // namespace
}  // namespace tenon::test
