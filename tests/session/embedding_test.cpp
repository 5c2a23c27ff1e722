// What an application supplies itself: the arena, a model's bytes, plugins and limits.
#include <fstream>
#include <tenon/cpp/backend.hpp>

#include "support/network.hpp"

namespace tenon::test {
namespace {

TEST_CASE("A session works in the application's arena, and says how large that must be") {
  const Network network = small_cnn(8);
  const Model model = network.model(make_runtime());
  const Session usual = must(Session::create(model));
  const size_t needed = Explanation(usual).arena_bytes;
  constexpr std::byte unused{0x5a};
  std::vector<std::byte> memory(needed + 128, unused);
  const size_t start = 64 - reinterpret_cast<uintptr_t>(memory.data()) % 64;

  const Session session = must(Session::create(model, {.arena = {&memory[start], needed}}));
  CHECK(run(session, network.inputs()) == run(usual, network.inputs()));
  const auto is_used = [](std::byte byte) { return byte != unused; };
  CHECK(std::count_if(&memory[start], &memory[start + needed], is_used) > needed / 2);
  CHECK(std::none_of(memory.data(), &memory[start], is_used));
  CHECK(std::none_of(&memory[start + needed], memory.data() + memory.size(), is_used));

  check_mentions(
      failure(Session::create(model, {.arena = {&memory[start], needed - 1}}), TENON_INVALID),
      concat("an arena of ", needed, " bytes"));
}

TEST_CASE("A model loaded from memory matches its file, and its bytes are not modified") {
  const Runtime runtime = make_runtime();
  const std::string path = BUNDLED_MODEL_FOLDER "/model.onnx";
  std::ifstream file(path, std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  const std::string before = bytes + "";
  const Span<const std::byte> all(reinterpret_cast<const std::byte*>(bytes.data()), bytes.size());
  const Arrays inputs{{{1, 1, 28, 28}, noise({1, 1, 28, 28}, 1)}};
  CHECK(run(must(Session::create(must(Model::load_memory(runtime, all)))), inputs) ==
        run(must(Session::create(must(Model::load(runtime, path)))), inputs));
  CHECK(bytes == before);
  check_mentions(failure(Model::load_memory(runtime, all.subspan(1)), TENON_INVALID),
                 "multiple of 16");
}

TEST_CASE("A model keeps the metadata that its builder had, after the builder is gone") {
  const Model model = [] {
    const GraphBuilder builder = must(GraphBuilder::create());
    must(builder.add_output("y", must(builder.add_input("x", {TENON_FLOAT32, {1}}))));
    must(builder.add_metadata({"layers", int64_t{3}}));
    must(builder.add_metadata({"scores", std::vector{0.5F, -1.0F}}));
    must(builder.add_metadata({"template", std::string("a\0b", 3)}));
    must(builder.add_metadata({"tokens", std::vector<std::string>{"one", "", "three"}}));
    check_mentions(failure(builder.add_metadata({"layers", 1.0F}), TENON_INVALID), "twice");
    check_mentions(failure(builder.add_metadata({"graph", builder}), TENON_UNSUPPORTED), "'graph'");
    return must(Model::create(make_runtime(), builder));
  }();
  CHECK(model.metadata("layers").integer() == 3);
  CHECK(model.metadata("layers").text().empty());
  CHECK(model.metadata("scores").reals().to_vector() == std::vector{0.5F, -1.0F});
  CHECK(model.metadata("template").text() == std::string_view("a\0b", 3));
  const auto tokens = model.metadata("tokens").texts();
  CHECK(std::vector<std::string>(tokens.begin(), tokens.end()) ==
        std::vector<std::string>{"one", "", "three"});
  CHECK_FALSE(model.metadata("graph"));
}

// A backend for the custom operator First(x, n), which returns the first n elements of a vector.
struct Taker : KernelGenerator {
  static std::vector<Operator> operators() {
    const auto rule = [](Node node) {
      const Value count = node.input(1);
      return std::vector{TensorType{
          TENON_FLOAT32, {count.has_data() ? count.at<int64_t>(0) : int64_t{TENON_OPEN_DIM}}}};
    };
    return {{.domain = "own", .name = "First", .shape_rule = rule, .shaping_inputs = 2}};
  }
  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes())
      if (node.is("own", "First", 1)) offer.claim({node});
    return {};
  }
  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    return [](const KernelArgs& shaped) -> Result<Executable> {
      return [count = shaped.node().output().type().count()](const RunArgs& args) {
        std::copy_n(args.input<float>(0), count, args.output<float>());
        return Status();
      };
    };
  }
};

Runtime with_taker() {
  const auto entry = [](const tenon_host*, const tenon_plugin** out,
                        const tenon_sink*) -> tenon_status {
    static const tenon_plugin plugin = detail::backend_descriptor<SimpleBackend<Taker>>();
    *out = &plugin;
    return TENON_OK;
  };
  return must(Runtime::create(
      {.linked_plugins = {{
           R"({"manifest_version": 1, "name": "taker", "version": "1", "kind": "backend", "library": "",
          "abi": {"min": "1.0", "max": "1"}, "domains": ["own"]})",
           entry}}}));
}

TEST_CASE("A linked plugin's shape inference may read an input, even one that a kernel computes") {
  for (const bool is_computed : {false, true}) {
    Network network;
    const ValueId x = network.input({4});
    ValueId count = network.input({1}, TENON_INT64);
    if (is_computed)  // This adds 1: the nonzero elements of x are at indices 0 and 1.
      count = network.op(
          "Add", {count, network.op("ReduceSum", {network.op("NonZero", {x})}, {{"keepdims", 0}})});
    const ValueId first = network.node({.op = "First", .inputs = {x, count}, .domain = "own"});
    network.output(network.op("Neg", {first}));
    const Session session = network.session({{"taker", "reference"}}, with_taker());
    const float extra = is_computed ? 1 : 0;
    CHECK(run(session, {{{4}, {5, 6, 0, 0}}, {{1}, {1 - extra}}}) == Arrays{{{1}, {-5}}});
    CHECK(run(session, {{{4}, {5, 6, 0, 0}}, {{1}, {3 - extra}}}) == Arrays{{{3}, {-5, -6, 0}}});
  }
}

TEST_CASE("The runtime's limits also apply to a graph that an application builds") {
  const Network network = small_cnn(8);
  const auto refusal = [&](Limits limits) {
    return failure(Model::create(must(Runtime::create({.limits = limits})), network.builder()),
                   TENON_INVALID);
  };
  check_mentions(refusal({.nodes = 3}), "the limit 'nodes' of 3");
  check_mentions(refusal({.tensor_bytes = 1000}), "the limit 'tensor_bytes' of 1000");
  check_mentions(failure(Runtime::create({.limits = {.nesting = 25}}), TENON_INVALID),
                 "the most is 24");
}

}  // namespace
}  // namespace tenon::test
