#include <malloc.h>
#include <sys/resource.h>

#include <set>

#include "session/tiny_decoder.hpp"
#include "support/allocations.hpp"
#include "support/network.hpp"

namespace tenon::test {
namespace {

size_t heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

// Runs each batch size in turn, and checks that only the first pass over them allocates.
void check_steady_state(const Session& session, const Dims& sample, const Dims& batches) {
  Arrays inputs;
  for (const int64_t batch : batches) {
    Dims dims = sample;
    dims[0] = batch;
    inputs.push_back({dims, noise(dims, 0)});
  }
  Bindings bindings = must(Bindings::create(session));
  const auto count_pass = [&] {
    const size_t before = allocation_count();
    for (const Array& input : inputs) {
      must(bindings.set_input(0, input.dims, input.items));
      must(bindings.run());
      must(bindings.output(0));
    }
    return allocation_count() - before;
  };
  CHECK(count_pass() > 0);  // The first pass allocates the arena, which proves that counting works.
  CHECK(count_pass() + count_pass() == 0);
}

TEST_CASE("A steady-state run makes no heap allocation") {
  const Runtime runtime = make_runtime();
  for (const std::vector<std::string>& backends :
       {std::vector<std::string>{"cpu", "reference"}, {"reference"}}) {
    CAPTURE(backends[0]);
    check_steady_state(small_cnn(24, TENON_OPEN_DIM).session({backends}, runtime), {1, 3, 20, 20},
                       {1, 3, 2});
    for (const char* file : {"/model.onnx", "/model.tflite"}) {
      const Session session = must(Session::create(
          must(Model::load(runtime, concat(BUNDLED_MODEL_FOLDER, file))), {backends}));
      check_steady_state(session, session.signature().inputs()[0].dims().to_vector(), {1});
    }
  }
}

TEST_CASE("A steady-state run makes no heap allocation under the other executors") {
  const Model model = small_cnn(24, TENON_OPEN_DIM).model(make_runtime());
  for (const char* executor : {"dataflow", "parallel"})
    check_steady_state(must(Session::create(model, {.executor = executor})), {1, 3, 20, 20},
                       {1, 3, 2});
}

// Making a plan allocates, so this also shows that no step makes one.
TEST_CASE("A hundred steps of decoding make no heap allocation") {
  for (const DecoderForm form : all_decoder_forms) {
    CAPTURE(form);
    DecodingLoop loop(tiny_decoder({form}).session(cache_options(128)));
    const Dims tokens = some_tokens(101);
    const int64_t row = 0;
    const auto count_steps = [&](int64_t first, int64_t end) {
      const size_t before = allocation_count();
      for (int64_t length = first; length < end; ++length)
        must(loop.run(length, {&tokens[length], 1}, {&row, 1}));
      return allocation_count() - before;
    };
    CHECK(count_steps(0, 1) > 0);
    CHECK(count_steps(1, 101) == 0);
  }
}

TEST_CASE("A cache's unused capacity takes no memory") {
  const auto peak_bytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;  // NOLINT(cppcoreguidelines-pro-type-union-access)
  };
  const int64_t before = peak_bytes();
  DecodingLoop loop(tiny_decoder().session(cache_options(1U << 20U)));  // That is 256 MiB.
  loop.logits(0, some_tokens(20));
  CHECK(peak_bytes() - before < 64 << 20);
}

TEST_CASE("A steady-state run with state or data-dependent shapes makes no heap allocation") {
  Network net;
  const ValueId x = net.input({TENON_OPEN_DIM, 3});
  const ValueId count = net.op("Size", {net.op("NonZero", {x})});
  const ValueId total = must(net.builder().add_state("total", {TENON_FLOAT32, {}}));
  const ValueId next =
      net.op("Add", {total, net.op("Cast", {count}, {{"to", int64_t{TENON_FLOAT32}}})});
  must(net.builder().set_state(total, next));
  net.output(next);
  check_steady_state(net.session(), {1, 3}, {1, 3, 2});
}

TEST_CASE("After 200 input sizes the heap is flat, and the weights were packed once") {
  const Session session = small_cnn(24, TENON_OPEN_DIM).session();
  Bindings bindings = must(Bindings::create(session));
  constexpr int64_t most = 200;
  const Floats items = noise({most, 3, 20, 20}, 0);
  size_t settled = 0;
  std::set<std::string> packed;
  for (int64_t batch = most; batch > 0; --batch) {
    must(bindings.set_input(0, TENON_FLOAT32, Dims{batch, 3, 20, 20}, items.data(),
                            batch * 1200 * sizeof(float)));
    must(bindings.run());
    const std::string report = must(bindings.explain());
    const size_t start = report.find("\"packed_bytes\"");
    packed.insert(report.substr(start, report.find("\"planner\"") - start));
    if (batch == most - 20) settled = heap_in_use();
  }
  CHECK(heap_in_use() < settled + 64 * size_t{1024});
  CHECK(packed.size() == 1);
}

TEST_CASE("A second session shares the first one's packed weights") {
  Network net;
  // The second layer's weights come from constant folding, and must be shared too.
  const ValueId first_layer = net.conv(net.input({1, 256, 4, 4}), 256, 3);
  net.output(net.op("Conv", {first_layer, net.op("Neg", {net.weights({256, 256, 3, 3})})}));
  constexpr size_t weight_bytes = size_t{2} * 256 * 256 * 9 * sizeof(float);
  const Model model = net.model(make_runtime());

  const size_t at_start = heap_in_use();
  std::optional first = must(Session::create(model));
  const size_t with_one = heap_in_use();
  const Session second = must(Session::create(model, {.planner = "wic"}));
  CHECK(with_one > at_start + weight_bytes);
  CHECK(heap_in_use() < with_one + weight_bytes / 20);
  CHECK(Explanation(*first).packed_shared_bytes == 0);
  CHECK(Explanation(second).packed_shared_bytes == Explanation(*first).packed_bytes);

  const Arrays expected = run(*first, net.inputs());
  first.reset();
  check_close(run(second, net.inputs()), expected, 0);
}

TEST_CASE("Every planner gives the same results, and all but bump reuse memory") {
  const Network net = small_cnn(16);
  const Model model = net.model(make_runtime());
  const Session bump = must(Session::create(model, {.planner = "bump"}));
  for (const char* planner : {"first_fit", "wic", "best"}) {
    const Session session = must(Session::create(model, {.planner = planner}));
    check_close(run(session, net.inputs()), run(bump, net.inputs()), 0);
    CHECK(Explanation(session).arena_bytes < Explanation(bump).arena_bytes);
    CHECK(Explanation(session).arena_bytes >= Explanation(session).lower_bound_bytes);
  }
}

}  // namespace
}  // namespace tenon::test
