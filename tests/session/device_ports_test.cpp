// Inputs and outputs that stay in a device's memory.
#include "support/devices.hpp"

namespace tenon::test {
namespace {

DeviceBuffer buffer_with(const Runtime& runtime, const std::string& backend, const Array& array) {
  const size_t size = array.items.size() * sizeof(float);
  DeviceBuffer buffer = must(DeviceBuffer::create(runtime, backend, size));
  must(buffer.write(TENON_FLOAT32, array.dims, array.items.data(), size));
  return buffer;
}

Floats items_of(const DeviceBuffer& buffer, size_t count) {
  Floats items(count);
  must(buffer.read(TENON_FLOAT32, Dims{std::ssize(items)}, items.data(), count * sizeof(float)));
  return items;
}

Session session_with_ports(const Runtime& runtime, const Network& net, const std::string& backend,
                           const std::vector<std::string>& names, const char* executor = "linear") {
  SessionOptions options{.backends = {backend, "reference"}, .executor = executor};
  for (const std::string& name : names) options.device_ports.push_back({name, backend});
  return net.session(options, runtime);
}

void check_chain(const Runtime& runtime, const std::string& backend, const char* executor) {
  const Session first = session_with_ports(runtime, chain_of({"Relu"}), backend, {"y0"}, executor);
  const Session second = session_with_ports(runtime, chain_of({"Neg"}), backend, {"x0"}, executor);
  const std::string space = backend + ":device";
  CHECK(Explanation(first).transfers == "host>" + space);
  CHECK(Explanation(second).transfers == space + ">host");

  Bindings producer = must(Bindings::create(first));
  Bindings consumer = must(Bindings::create(second));
  for (const float scale : {1.F, 2.F}) {
    const Floats input{scale, -2, 3, -4};
    {
      const DeviceBuffer between = must(DeviceBuffer::create(runtime, backend, 16));
      must(producer.set_output(0, between));
      must(consumer.set_input(0, TENON_FLOAT32, Dims{4}, between));
    }
    must(producer.set_input(0, {4}, input));
    must(producer.run());
    must(consumer.run());
    CHECK(output_of(consumer).items == Floats{-scale, 0, -3, 0});
    CHECK(must(producer.output(0)).type().dims().to_vector() == Dims{4});
    CHECK(must(producer.output(0)).bytes().empty());
  }
}

TEST_CASE("Two sessions are chained on a device, with no trip through the host") {
  const WatchedRuntime runtime(2, {});
  for (const char* executor : all_executors) check_chain(runtime.get(), "npu", executor);
}

TEST_CASE("Device ports are copied where the host needs them or no kernel writes them") {
  const Runtime runtime = make_runtime();
  Network net;
  const ValueId x = net.input({4});
  const ValueId summed = net.op("CumSum", {x, must(net.builder().scalar(int64_t{0}))});
  net.output(summed);
  net.output(net.op("Reshape", {x, net.list({2, 2})}));
  net.output(net.op("Reshape", {summed, net.list({2, 2})}));
  const Session session = session_with_ports(runtime, net, "npu", {"x0", "y0", "y1", "y2"});
  const DeviceBuffer input = buffer_with(runtime, "npu", {{4}, {1, 2, 3, 4}});
  Bindings bindings = must(Bindings::create(session));
  must(bindings.set_input(0, TENON_FLOAT32, Dims{4}, input));
  std::vector<DeviceBuffer> outputs;
  for (uint32_t i = 0; i < 3; ++i)
    must(bindings.set_output(i,
                             outputs.emplace_back(must(DeviceBuffer::create(runtime, "npu", 64)))));
  must(bindings.run());
  CHECK(items_of(outputs[0], 4) == Floats{1, 3, 6, 10});
  CHECK(items_of(outputs[1], 4) == Floats{1, 2, 3, 4});
  CHECK(items_of(outputs[2], 4) == Floats{1, 3, 6, 10});
  CHECK(items_of(input, 4) == Floats{1, 2, 3, 4});
}

TEST_CASE("A model with several stages copies device ports through the host, and logs it") {
  for (const auto& ops : {std::vector<std::string>{"Neg", "Unique", "Neg"}, {"Unique"}}) {
    const WatchedRuntime watched(1, {});
    const Runtime& runtime = watched.get();
    Bindings bindings =
        must(Bindings::create(session_with_ports(runtime, chain_of(ops), "npu", {"x0", "y0"})));
    check_mentions(watched.log(), "device port 'y0' is copied through the host");
    const DeviceBuffer output = must(DeviceBuffer::create(runtime, "npu", 16));
    must(bindings.set_input(0, TENON_FLOAT32, Dims{4},
                            buffer_with(runtime, "npu", {{4}, {5, 7, 5, 7}})));
    must(bindings.set_output(0, output));
    must(bindings.run());
    CHECK(must(bindings.output(0)).type().dims().to_vector() == Dims{2});
    CHECK(items_of(output, 2) == (ops.size() == 1 ? Floats{5, 7} : Floats{7, 5}));
  }
}

TEST_CASE("A value and its reshaped view share one copy to a device") {
  Network net;
  const ValueId x = net.input({4});
  net.output(net.op("Neg", {x}));
  net.output(net.op("Neg", {net.op("Reshape", {x, net.list({2, 2})})}));
  const Session session = net.session({.backends = {"opaque"}});
  CHECK(Explanation(session).transfers == "host>opaque:vault opaque:vault>host opaque:vault>host");
  CHECK(run(session, {{{4}, {1, 2, 3, 4}}}) ==
        Arrays{{{4}, {-1, -2, -3, -4}}, {{2, 2}, {-1, -2, -3, -4}}});
}

TEST_CASE("A port that cannot be on the device is refused with the cause") {
  const Runtime runtime = make_runtime();
  const Model model = chain_of({"Neg"}).model(runtime);
  const auto create = [&](const DevicePort& port, const std::vector<Feed>& feeds = {}) {
    return Session::create(
        model, {.backends = {"npu", "opaque", "cpu"}, .feeds = feeds, .device_ports = {port}});
  };
  check_mentions(failure(create({"x00", "npu"}), TENON_INVALID), "did you mean 'x0'?");
  check_mentions(failure(create({"x0", "reference"}), TENON_INVALID),
                 "does not use backend 'reference'");
  check_mentions(failure(create({"x0", "cpu"}), TENON_UNSUPPORTED), "'cpu' works in host memory");
  check_mentions(failure(create({"x0", "opaque"}), TENON_UNSUPPORTED), "does not share its memory");
  check_mentions(failure(create({"x0", "npu"}, {{"y0", "x0"}}), TENON_UNSUPPORTED), "it is state");
  check_mentions(failure(DeviceBuffer::create(runtime, "cpu", 16), TENON_UNSUPPORTED),
                 "host memory");
}

TEST_CASE("An input with a default is a port only if the session lets it be bound") {
  const Runtime runtime = make_runtime();
  const Floats ones(4, 1);
  Network net;
  const ValueId x = must(net.builder().add_input("x", {TENON_FLOAT32, {4}}, as_bytes(ones)));
  net.output(net.op("Neg", {x}));
  SessionOptions options{.backends = {"npu"}, .device_ports = {{"x", "npu"}}};
  check_mentions(failure(net.try_session(options, runtime), TENON_INVALID), "fixed to its default");

  options.shapes = {{"x", {4}}};
  Bindings bindings = must(Bindings::create(net.session(options, runtime)));
  check_mentions(failure(bindings.run(), TENON_INVALID), "input 'x' is not bound");
  must(bindings.set_input(0, TENON_FLOAT32, Dims{4},
                          buffer_with(runtime, "npu", {{4}, Floats(4, 7)})));
  must(bindings.run());
  CHECK(output_of(bindings).items == Floats(4, -7));
}

TEST_CASE("A binding of the wrong kind, size or runtime is refused") {
  const Runtime runtime = make_runtime();
  const Network net = chain_of({"Neg"});
  Floats items(4);
  DeviceBuffer buffer = buffer_with(runtime, "npu", {{4}, items});
  DeviceBuffer small = must(DeviceBuffer::create(runtime, "npu", 8));
  const auto refused = [](const Status& status, const char* cause) {
    check_mentions(failure(status, TENON_INVALID), cause);
  };
  refused(small.write(TENON_FLOAT32, Dims{4}, items.data(), 16), "the device buffer has 8");
  refused(buffer.read(TENON_FLOAT32, Dims{4}, items.data(), 12), "the buffer has 12");

  Bindings on_host = must(Bindings::create(session_with_ports(runtime, net, "npu", {})));
  refused(on_host.set_output(0, buffer), "list it in the session's device ports");

  Bindings bindings = must(Bindings::create(session_with_ports(runtime, net, "npu", {"x0", "y0"})));
  refused(bindings.set_input(0, {4}, items), "takes a buffer of backend 'npu'");
  refused(bindings.set_input(0, TENON_FLOAT32, Dims{4}, small), "the device buffer has 8");
  refused(bindings.set_input(0, TENON_FLOAT32, Dims{2}, buffer), "it takes float32[4]");
  refused(bindings.set_output(0, buffer_with(make_runtime(), "npu", {{4}, items})),
          "another runtime");
  must(bindings.set_input(0, TENON_FLOAT32, Dims{4}, buffer));
  refused(bindings.run(), "output 'y0' is a device port, and is not bound");
  must(bindings.set_output(0, buffer));
  refused(bindings.run(), "output 'y0' overlaps input 'x0'");
  must(bindings.set_output(0, small));
  refused(bindings.run(), "output 'y0': float32[4] takes 16 bytes, but the device buffer has 8");
}

}  // namespace
}  // namespace tenon::test
