// Key-value caches of fixed capacity.
#include <algorithm>

#include "session/tiny_decoder.hpp"
#include "support/devices.hpp"

namespace tenon::test {
namespace {

Dims slice_of(const Dims& tokens, int64_t first, int64_t count) {
  return {tokens.begin() + first, tokens.begin() + first + count};
}

// Checks the logits of consecutive tokens, from `first` on, against those of the whole prompt.
void check_logits(const Floats& found, const Floats& whole, int64_t first,
                  float tolerance = 2e-5F) {
  const auto begin = whole.begin() + first * DecoderShape::vocabulary;
  REQUIRE(std::ssize(found) <= whole.end() - begin);
  const Dims dims{std::ssize(found)};
  REQUIRE(dims[0] > 0);
  check_close({{dims, found}}, {{dims, {begin, begin + dims[0]}}}, tolerance);
}

// Fills a cache of 24 positions with a chunk, single tokens, and a last chunk.
void check_decoding(const Network& net, const Session& session, float tolerance = 2e-5F) {
  const Dims tokens = some_tokens(24);
  const Floats whole = whole_prompt_logits(net, tokens);
  DecodingLoop loop(session);
  int64_t length = 0;
  for (const int64_t count : {10, 1, 1, 1, 1, 10}) {
    check_logits(loop.logits(length, slice_of(tokens, length, count)), whole, length, tolerance);
    length += count;
  }
}

// What one step of decoding does: its kernels, and the size of its largest copy.
struct StepEvents {
  explicit StepEvents(DecodingLoop& loop) {
    auto record = [this](const tenon_event& event) {
      if (event.kind == TENON_EVENT_KERNEL)
        kernels += concat(event.backend, ":", event.detail, " ");
      if (event.kind == TENON_EVENT_TRANSFER) largest_copy = std::max(largest_copy, event.bytes);
    };
    must(loop.bindings.observe(record));
    loop.logits(5, {1});
    must(loop.bindings.stop_observing());
  }

  std::string kernels;
  uint64_t largest_copy = 0;
};

TEST_CASE("Each form of a decoder gives the logits of the whole prompt, a chunk at a time") {
  for (const DecoderForm form : all_decoder_forms) {
    for (const float softcap : {0.0F, 0.5F}) {
      CAPTURE(form);
      CAPTURE(softcap);
      const Network net = tiny_decoder({form, softcap});
      check_decoding(net, net.session(cache_options(24)));
      check_decoding(net, net.session(cache_options(24, {"reference"})));
    }
  }
}

TEST_CASE("A spelt-out mask may fill the scores, and may have a window") {
  for (const int64_t window : {-1, 0, 3, 21}) {
    CAPTURE(window);
    const Network net = tiny_decoder(
        {.form = DecoderForm::spelt_out, .window = window, .fills_scores = window < 3});
    check_decoding(net, net.session(cache_options(24)));
  }
}

TEST_CASE("On cpu, a step of a spelt-out decoder runs fused kernels and copies nothing") {
  for (const bool cuts_tables : {false, true}) {
    const Network net = tiny_decoder({.form = DecoderForm::spelt_out, .cuts_tables = cuts_tables});
    const Session session = net.session(cache_options(24));
    check_decoding(net, session);
    DecodingLoop loop(session);
    const StepEvents step(loop);
    CHECK(step.largest_copy == 0);
    check_mentions(step.kernels, "RotaryEmbedding");
    for (const char* part : {"Softmax", "Expand", "Neg", "Where"})
      CHECK(step.kernels.find(part) == std::string::npos);
  }
}

TEST_CASE("A cache works under every executor, unoptimised, and in float16") {
  const Network net = tiny_decoder({DecoderForm::spelt_out});
  SessionOptions options = cache_options(24);
  for (const char* executor : all_executors) {
    options.executor = executor;
    check_decoding(net, net.session(options));
  }
  options.cache->element = TENON_FLOAT16;
  const Session halved = net.session(options);
  CHECK(halved.signature().inputs()[2].element() == TENON_FLOAT16);
  check_decoding(net, halved, 2e-3F);
  options = cache_options(24);
  options.unoptimized = true;
  check_decoding(net, net.session(options));
}

TEST_CASE("A cache can be cut back, and a chunk can be padded") {
  const Network net = tiny_decoder({DecoderForm::scatter});
  const Session session = net.session(cache_options(32));
  CHECK(!session.compiles_per_shape());
  DecodingLoop loop(session);
  const Dims first = some_tokens(20);
  loop.logits(0, first);

  Dims second = some_tokens(14, 4);
  std::ranges::copy(slice_of(first, 0, 6), second.begin());
  const Floats whole = whole_prompt_logits(net, second);
  Dims padded = slice_of(second, 6, 5);
  padded.resize(16, 7);
  check_logits(loop.logits(6, padded, 5), whole, 6);
  check_logits(loop.logits(11, slice_of(second, 11, 3)), whole, 11);
}

TEST_CASE("Logits are computed only for the rows that are asked for") {
  const Network net = tiny_decoder();
  const Dims tokens = some_tokens(9);
  DecodingLoop loop(net.session(cache_options(16)));
  must(loop.run(0, slice_of(tokens, 0, 4), {}));
  CHECK(output_of(loop.bindings).dims == Dims{1, 0, DecoderShape::vocabulary});

  uint64_t last_bytes = 0;
  std::string last_kernel;
  auto record = [&](const tenon_event& event) {
    last_bytes = event.bytes;
    last_kernel = event.detail;
  };
  must(loop.bindings.observe(record));
  must(loop.run(4, slice_of(tokens, 4, 5), Dims{3}));
  check_logits(output_of(loop.bindings).items, whole_prompt_logits(net, tokens), 7);
  check_mentions(last_kernel, "Gemm");
  CHECK(last_bytes == DecoderShape::vocabulary * sizeof(float));
}

TEST_CASE("A length or a row that is out of range is an error, and harms nothing") {
  const Network net = tiny_decoder();
  const Dims tokens = some_tokens(8);
  DecodingLoop loop(net.session(cache_options(8)));
  loop.logits(0, slice_of(tokens, 0, 6));
  const auto error = [&](int64_t length, int64_t row) {
    return failure(loop.run(length, Dims{1, 2}, Dims{row}), TENON_INVALID);
  };
  check_mentions(error(7, 0), "a capacity of 8 positions, so 2 tokens do not fit after 7");
  check_mentions(error(INT64_MAX, 0), "do not fit");
  check_mentions(error(-1, 0), "'cache_length' is -1");
  check_mentions(error(0, 2), "lists row 2, but the run has 2 tokens");
  check_logits(loop.logits(6, slice_of(tokens, 6, 2)), whole_prompt_logits(net, tokens), 6);
}

TEST_CASE("With a cache, a dynamic dimension that is not the number of tokens is an error") {
  Network net = tiny_decoder();
  net.output(net.op("Relu", {net.input({1, TENON_OPEN_DIM})}));
  DecodingLoop loop(net.session(cache_options(8)));
  const Floats three(3);
  must(loop.bindings.set_input(6, {1, 3}, three));
  check_mentions(failure(loop.run(0, Dims{1, 2}, {}), TENON_INVALID),
                 "input 'x6' is [1, 3], but the run has 2 tokens");
  must(loop.run(0, Dims{1, 2, 3}, {}));
}

TEST_CASE("A cache can be read out, and loaded into another session") {
  const Network net = tiny_decoder();
  const Dims tokens = some_tokens(7);
  const Session session = net.session(cache_options(8));
  CHECK(session.signature().inputs()[1].is_fed());
  DecodingLoop saving(session);
  saving.logits(0, slice_of(tokens, 0, 5));
  DecodingLoop loading(net.session(cache_options(8)));
  Arrays caches;
  for (uint32_t i = 0; i < 2 * DecoderShape::layers; ++i) {
    const Array& cache = caches.emplace_back(output_of(saving.bindings, 1 + i));
    CHECK(cache.dims == Dims{1, DecoderShape::kv_heads, 8, DecoderShape::head_size});
    CHECK(cache.items.back() == 0);
    must(loading.bindings.set_input(2 + i, cache.dims, cache.items));
  }
  const Floats whole = whole_prompt_logits(net, tokens);
  for (const int64_t length : {5, 6})
    check_logits(loading.logits(length, {tokens[length]}), whole, length);
}

TEST_CASE("A model that a cache would change the results of is refused, with the reason") {
  const auto reason = [](const DecoderShape& shape) {
    return failure(tiny_decoder(shape).try_session(cache_options(16)), TENON_UNSUPPORTED);
  };
  constexpr DecoderForm form = DecoderForm::spelt_out;
  check_mentions(reason({.form = form, .lookahead = 1}), "is not just causal");
  check_mentions(reason({.form = form, .interleaves_heads = true}), "depends on a cache");
  check_mentions(reason({.averages_cache = true}), "(ReduceMean)");

  SessionOptions crossed = cache_options(16);
  std::swap(crossed.feeds[0].input, crossed.feeds[1].input);
  check_mentions(failure(tiny_decoder().try_session(crossed), TENON_UNSUPPORTED),
                 "output 'y1' is not input 'x3' with the new tokens appended");
  check_mentions(failure(tiny_decoder().try_session(cache_options(0)), TENON_INVALID), "capacity");
}

TEST_CASE(
    "A fixed-shape device keeps the cache, and shares it between a chunk's plan and a token's") {
  const WatchedRuntime runtime(2, {{"npu", "copy_gb_per_s", "0"}});
  for (const DecoderForm form : all_decoder_forms) {
    CAPTURE(form);
    const Network net = tiny_decoder({form});
    const Session session =
        net.session(cache_options(24, {"npu", "cpu", "reference"}), runtime.get());
    CHECK(session.compiles_per_shape());
    check_decoding(net, session);
    DecodingLoop loop(session);
    const StepEvents step(loop);
    CHECK(step.largest_copy <= DecoderShape::width * sizeof(float));
    CHECK(step.kernels.find("cpu:Attention") == std::string::npos);
    check_mentions(step.kernels, "Attention");
  }
}

TEST_CASE("A session with a cache can be explained and profiled") {
  const Session session = tiny_decoder().session(cache_options(24, {"npu", "cpu"}));
  DecodingLoop loop(session);
  const int64_t length = 3;
  const int64_t zero = 0;
  must(loop.run(length, {&zero, 1}, {&zero, 1}));
  must(loop.bindings.set_input(6, TENON_INT64, Dims{1}, &length, sizeof length));
  const std::string report = must(loop.bindings.explain());
  check_mentions(report.substr(report.find("\"caches\""), 100), "npu:device");
  check_mentions(must(loop.bindings.profile(1)), "Attention");
}

TEST_CASE("A cache moves if a device gives up on a later plan") {
  const Network net = tiny_decoder();
  // The chunk's plan is one region, so the first token's is the second that is compiled.
  const WatchedRuntime runtime(2, {{"npu", "fault", "refuse"}, {"npu", "fault_at", "2"}});
  const Session session = net.session(cache_options(24, {"npu", "cpu"}), runtime.get());
  check_decoding(net, session);
  DecodingLoop loop(session);
  CHECK(StepEvents(loop).kernels.find("npu:") == std::string::npos);
}

TEST_CASE("With static shapes, spelt-out attention goes whole to a backend that claims it") {
  const Network net = tiny_decoder({.form = DecoderForm::spelt_out, .softcap = 2});
  const Dims cache{1, DecoderShape::kv_heads, 3, DecoderShape::head_size};
  Arrays inputs{{{1, 2}, {4, 9}}, {{1, 5}, {1, 0, 1, 1, 1}}};
  for (uint32_t i = 0; i < 2 * DecoderShape::layers; ++i)
    inputs.push_back({cache, noise(cache, i)});
  SessionOptions options{.backends = {"npu", "cpu", "reference"}};
  for (const Array& input : inputs)
    options.shapes.push_back({concat("x", options.shapes.size()), input.dims});
  const Session session = net.session(options);
  check_close(run(session, inputs), run_on_reference(net, inputs));
  const std::string steps = Explanation(session).steps;
  for (const char* fused : {"Attention", "RotaryEmbedding", "SwiGLU"}) check_mentions(steps, fused);
  for (const char* part : {"Softmax", "Expand", "Neg", "Sigmoid"})
    CHECK(steps.find(part) == std::string::npos);
}

}  // namespace
}  // namespace tenon::test
