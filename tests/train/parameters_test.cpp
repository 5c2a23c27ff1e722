// Which weights are trained, and how they are initialised.
#include "train/support.hpp"

namespace tenon::test {
namespace {

std::string trained(const TrainerOptions& options) {
  return parameter_names(make_trainer(image_classifier(), options));
}

TEST_CASE("Patterns and a count of layers choose what is trained") {
  CHECK(trained({}) ==
        "stem.weight stem.bias depthwise.weight depthwise.bias mix.weight mix.bias head.weight "
        "head.bias");
  CHECK(trained({.trainable = {"*.bias"}}) == "stem.bias depthwise.bias mix.bias head.bias");
  CHECK(trained({.last_layers = 2}) == "mix.weight mix.bias head.weight head.bias");
  CHECK(trained({.trainable = {"stem.w*"}, .last_layers = 1}) ==
        "stem.weight head.weight head.bias");
  CHECK(trained({.last_layers = 1, .reinitialize = {"mix.bias"}}) ==
        "mix.bias head.weight head.bias");

  const Model model = image_classifier().model(make_runtime());
  const std::string message =
      failure(Trainer::create(model, {.trainable = {"classifier.*"}}), TENON_INVALID);
  check_mentions(message, "'classifier.*' matches no parameter");
  check_mentions(message, "head.weight");
  check_mentions(failure(Trainer::create(model, {.last_layers = 5}), TENON_INVALID), "only 4");
}

TEST_CASE("Freezing the other layers does not change a layer's gradients") {
  const Samples samples = Samples::of_classes({2, 3, 16, 16}, 5);
  Trainer all = make_trainer(image_classifier());
  Trainer some = make_trainer(image_classifier(), {.trainable = {"depthwise.*"}});
  const Arrays expected = gradients_for(all, samples);
  check_close(gradients_for(some, samples), {expected[2], expected[3]}, 1e-4F);
}

TEST_CASE("Input scaling, masks and batch statistics are not parameters") {
  Layers net;
  const ValueId centred = net.op("Sub", {net.input({1, 4}), net.parameter("input_mean", {4})});
  const ValueId product = net.op("MatMul", {centred, net.parameter("weight", {4, 3})});
  const ValueId normal = net.op(
      "BatchNormalization", {net.op("Add", {product, net.parameter("bias", {3})}),
                             net.parameter("gamma", {3}), net.parameter("beta", {3}),
                             net.parameter("mean", {3}), net.named("variance", {3}, {1, 2, 3})});
  const ValueId kept = net.op("Mul", {normal, net.named("keep", {3}, {1, 0, 1})});
  const ValueId shifted = net.op("Add", {kept, net.named("window", {3}, {-100, 0, -100})});
  net.output(net.op("Add", {shifted, net.named("mask", {3}, {0, -1e9F, 0})}));
  CHECK(parameter_names(make_trainer(net)) == "weight bias gamma beta");
}

TEST_CASE("Weights are found however an exporter decomposes or renames a layer") {
  Layers net;
  const ValueId mixed = net.op("Einsum", {net.input({1, 5}), net.parameter("mixer", {5, 6})},
                               {{"equation", "bi,io->bo"}});
  const ValueId groups = net.op("InstanceNormalization",
                                {net.op("Reshape", {mixed, net.list({1, 2, 3})}),
                                 net.named("ones", {2}, {1, 1}), net.named("zeros", {2}, {0, 0})});
  const ValueId product =
      net.op("MatMul", {net.op("Flatten", {groups}), net.parameter("val_7", {6, 3})});
  net.output(net.op("Add", {product, net.parameter("head.bias", {3})}));
  CHECK(parameter_names(make_trainer(net)) == "mixer val_7 head.bias");
  CHECK(parameter_names(make_trainer(net, {.trainable = {"head.*"}})) == "val_7 head.bias");
  CHECK(parameter_names(make_trainer(net, {.trainable = {"head.weight"}})) == "val_7");
  CHECK(parameter_names(make_trainer(net, {.trainable = {"*.bias"}})) == "head.bias");
}

TEST_CASE("A model without weights is refused") {
  const Network net = chain_of({"Relu"}, {1, 4});
  check_mentions(failure(Trainer::create(net.model(make_runtime())), TENON_UNSUPPORTED),
                 "no float32 weights");
}

TEST_CASE("Reinitialised weights depend only on the seed, and are scaled by fan-in") {
  const auto start = [](uint64_t seed, std::vector<std::string> patterns) {
    Trainer trainer =
        make_trainer(image_classifier(), {.reinitialize = std::move(patterns), .seed = seed});
    return read_all(trainer);
  };
  const Arrays stored = start(1, {});
  const Arrays fresh = start(1, {"stem.*"});
  CHECK(fresh[0] == start(1, {"*"})[0]);
  CHECK(fresh[0] != start(2, {"stem.*"})[0]);
  CHECK(fresh[1].items == Floats(16));
  CHECK(fresh[2] == stored[2]);
  double squares = 0;
  for (const double item : fresh[0].items) squares += item * item;
  // He initialisation: the squares of each output's weights sum to about 2.
  CHECK(squares / 16 == doctest::Approx(2).epsilon(0.1));
}

TEST_CASE("A new number of classes resizes the last layer, whichever operators it is made of") {
  const std::vector<std::pair<Dims, ValueId (*)(Layers&, ValueId)>> heads{
      {{7, 6}, [](Layers& net, ValueId x) { return net.dense("head", x, 6); }},
      {{6, 7},
       [](Layers& net, ValueId x) {
         const ValueId product = net.op("MatMul", {x, net.parameter("head.weight", {6, 6})});
         return net.op("Softmax", {net.op("Add", {product, net.parameter("head.bias", {6})})});
       }},
      {{7, 6},
       [](Layers& net, ValueId x) {
         const ValueId turned = net.op("Transpose", {net.parameter("head.weight", {6, 6})});
         return net.op("Gemm", {x, turned, net.parameter("head.bias", {6})});
       }},
      {{7, 6},
       [](Layers& net, ValueId x) {
         const ValueId count = net.op("Shape", {x}, {{"end", 1}});
         const ValueId width =
             net.op("Unsqueeze", {must(net.builder().scalar(int64_t{6})), net.list({0})});
         return net.op("Reshape",
                       {net.dense("head", x, 6), net.op("Concat", {count, width}, {{"axis", 0}})});
       }},
      {{7, 6, 1, 1}, [](Layers& net, ValueId x) {
         const ValueId image = net.op("Reshape", {x, net.list({1, 6, 1, 1})});
         return net.op("Reshape", {net.convolve("head", image, 6, 1), net.list({1, 6})});
       }}};
  for (const auto& [dims, add_head] : heads) {
    Layers net;
    net.output(add_head(net, net.op("Tanh", {net.dense("body", net.input({1, 8}), 6)})));
    Trainer trainer = make_trainer(
        net, {.optimizer = "adam", .settings = {{"learning_rate", 0.1}}, .classes = 7});
    const Arrays parameters = read_all(trainer);
    CHECK(parameters[2].dims == dims);
    CHECK(parameters[3].dims == Dims{7});
    const Samples samples = Samples::of_classes({7, 8}, 7);
    for (int step = 0; step < 60; ++step) must(trainer.step(samples.batch()));
    CHECK(must(trainer.evaluate(samples.batch())).correct == 7);
  }
}

TEST_CASE("Training leaves the model as it was") {
  const Layers net = image_classifier();
  const Model model = net.model(make_runtime());
  const Arrays before = run(must(Session::create(model)), net.inputs());
  Trainer trainer = must(Trainer::create(model, {.settings = {{"learning_rate", 1}}}));
  must(trainer.step(Samples::of_classes({2, 3, 16, 16}, 5).batch()));
  CHECK(run(must(Session::create(model)), net.inputs()) == before);
}

}  // namespace
}  // namespace tenon::test
