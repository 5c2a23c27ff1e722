#include "support/network.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

namespace tenon::test {
namespace {

// Packs the items as `element`, keeping the low bits of each.
std::vector<std::byte> bytes_of(const Dims& items, tenon_element element) {
  const size_t bits = tenon_element_bits(element);
  std::vector<std::byte> bytes((items.size() * bits + 7) / 8);
  for (size_t i = 0; i < items.size(); ++i) {
    if (bits == 4) {
      bytes[i / 2] |= static_cast<std::byte>((items[i] & 15) << (i % 2 * 4));
    } else {
      std::memcpy(&bytes[i * bits / 8], &items[i], bits / 8);
    }
  }
  return bytes;
}

Floats floats_of(const OutputView& output) {
  const auto convert = [](auto items) { return Floats(items.begin(), items.end()); };
  switch (output.type().element()) {
    case TENON_BOOL:
    case TENON_UINT8:
      return convert(output.items<uint8_t>());
    case TENON_INT8:
      return convert(output.items<int8_t>());
    case TENON_INT16:
      return convert(output.items<int16_t>());
    case TENON_INT32:
      return convert(output.items<int32_t>());
    case TENON_INT64:
      return convert(output.items<int64_t>());
    default:
      REQUIRE(output.type().element() == TENON_FLOAT32);
      return convert(output.items<float>());
  }
}

}  // namespace

void must(const Status& status) {
  if (!status) FAIL(status.error().message());
}

std::string failure(const Status& status, tenon_status code) {
  REQUIRE_FALSE(static_cast<bool>(status));
  CHECK_MESSAGE(status.error().code() == code, status.error().message());
  return status.error().message();
}

void check_mentions(const std::string& text, const std::string& part) {
  CHECK_MESSAGE(text.find(part) != std::string::npos,
                concat("\"", text, "\" lacks \"", part, "\""));
}

uint32_t env_number(const char* name, uint32_t fallback) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return text ? static_cast<uint32_t>(std::stoul(text)) : fallback;
}

Floats noise(const Dims& dims, uint32_t seed) {
  std::mt19937 random(seed);
  Floats items(element_count(dims));
  std::ranges::generate(items,
                        [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  return items;
}

Span<const std::byte> as_bytes(const Floats& items) {
  return {reinterpret_cast<const std::byte*>(items.data()), items.size() * sizeof(float)};
}

TensorType quantized(tenon_element element, float scale, int32_t zero) {
  return {.element = element, .quantization = Quantization{{scale}, {zero}}, .has_rank = false};
}

ValueId Network::input(const Dims& dims, tenon_element element, const Dims& dynamic) {
  TensorType type = inputs_.emplace_back(TensorType{element, dims});
  for (const int64_t axis : dynamic) type.dims[axis] = TENON_OPEN_DIM;
  return must(builder_.add_input(concat("x", inputs_.size() - 1), type));
}

ValueId Network::integers(const TensorType& type, const Dims& items) {
  std::mt19937_64 random(1000 + constants_++);
  Dims all(element_count(type.dims));
  for (size_t i = 0; i < all.size(); ++i)
    all[i] = items.empty() ? static_cast<int64_t>(random()) : items[i % items.size()];
  return must(builder_.add_constant("", type, bytes_of(all, type.element)));
}

ValueId Network::weights(const Dims& dims) {
  return must(builder_.constant(noise(dims, 1000 + constants_++), dims));
}

ValueId Network::named(const std::string& name, const Dims& dims, const Floats& items) const {
  return must(builder_.add_constant(name, {TENON_FLOAT32, dims}, as_bytes(items)));
}

std::vector<ValueId> Network::op_with_outputs(size_t count, const std::string& name,
                                              std::vector<ValueId> inputs, Attributes attributes,
                                              const char* domain) const {
  return must(builder_.add_node(
      {name, std::move(inputs), std::move(attributes), std::vector<NewOutput>(count), "", domain}));
}

ValueId Network::op(const std::string& name, std::vector<ValueId> inputs,
                    Attributes attributes) const {
  return op_as({}, name, std::move(inputs), std::move(attributes));
}

ValueId Network::op_as(const std::optional<TensorType>& type, const std::string& name,
                       std::vector<ValueId> inputs, Attributes attributes) const {
  const char* domain = name.ends_with("ChannelsLast") ? TENON_DOMAIN_TENON : TENON_DOMAIN_ONNX;
  return node({name, std::move(inputs), std::move(attributes), {{.type = type}}, "", domain});
}

ValueId Network::cast(ValueId x, const std::optional<TensorType>& type) const {
  return op_as(type, "Cast", {x}, {{"to", int64_t{TENON_FLOAT32}}});
}

ValueId Network::conv(ValueId x, int64_t outputs, int64_t kernel, int64_t groups) {
  const int64_t channels = dims_of(x)[1];
  return op("Conv", {x, weights({outputs, channels / groups, kernel, kernel}), weights({outputs})},
            {{"group", groups}, {"pads", Dims(4, kernel / 2)}});
}

void Network::output(ValueId value) { must(builder_.add_output(concat("y", outputs_++), value)); }

void Network::outputs(const std::vector<ValueId>& values) {
  for (const ValueId value : values) output(value);
}

Result<Session> Network::try_session(const SessionOptions& options, const Runtime& runtime) const {
  return Session::create(model(runtime), options);
}

Session Network::session(const SessionOptions& options, const Runtime& runtime) const {
  return must(try_session(options, runtime));
}

Arrays Network::inputs(uint32_t seed) const {
  Arrays arrays;
  for (const TensorType& type : inputs_) {
    Array& array = arrays.emplace_back(Array{type.dims, noise(type.dims, seed++)});
    if (type.element == TENON_FLOAT32) continue;
    for (float& item : array.items)
      item = type.element == TENON_BOOL ? static_cast<float>(item > 0) : std::floor(item * 128);
  }
  return arrays;
}

Network chain_of(const std::vector<std::string>& ops, const Dims& dims) {
  Network net;
  ValueId x = net.input(dims);
  for (const std::string& op : ops) x = net.op(op, {x});
  net.output(x);
  return net;
}

Network small_cnn(int64_t channels, int64_t batch) {
  Network net;
  const ValueId stem = net.op("Relu", {net.conv(net.input({batch, 3, 20, 20}), channels, 3)});
  const ValueId mixed = net.op("Sigmoid", {net.conv(stem, channels, 3, channels)});
  const ValueId block = net.op("Sin", {net.op("Add", {net.conv(mixed, channels, 1), stem})});
  const ValueId pooled = net.op("MaxPool", {net.conv(block, channels, 3)},
                                {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}});
  const ValueId features = net.op("Flatten", {net.op("GlobalAveragePool", {pooled})});
  net.output(net.op("Gemm", {features, net.weights({channels, 10}), net.weights({10})}));
  return net;
}

Runtime make_runtime(uint32_t threads, std::vector<PluginOption> options) {
  return must(Runtime::create({threads, {TEST_PLUGIN_FOLDER}, std::move(options)}));
}

Result<Arrays> try_run(const Session& session, const Arrays& inputs) {
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  std::vector<std::vector<std::byte>> stored(inputs.size());
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    const auto& [dims, items] = inputs[i];
    if (const auto element = session.signature().inputs()[i].element(); element != TENON_FLOAT32) {
      stored[i] = bytes_of({items.begin(), items.end()}, element);
      must(bindings.set_input(i, element, dims, stored[i].data(), stored[i].size()));
    } else {
      must(bindings.set_input(i, dims, items));
    }
  }
  TENON_TRY(bindings.run());
  Arrays outputs;
  for (uint32_t i = 0; i < session.signature().outputs().size(); ++i)
    outputs.push_back(output_of(bindings, i));
  return outputs;
}

Arrays run(const Session& session, const Arrays& inputs) { return must(try_run(session, inputs)); }

Arrays run_on_reference(const Network& net, const Arrays& inputs) {
  static const Runtime runtime = make_runtime(1);
  return run(net.session({.backends = {"reference"}, .unoptimized = true}, runtime), inputs);
}

Array output_of(const Bindings& bindings, uint32_t index) {
  const OutputView output = must(bindings.output(index));
  return {output.type().dims().to_vector(), floats_of(output)};
}

std::string run_error(const Session& session, const Arrays& inputs, tenon_status code) {
  return failure(try_run(session, inputs), code);
}

void check_close(const Arrays& actual, const Arrays& expected, float tolerance) {
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    REQUIRE(concat(actual[i].dims) == concat(expected[i].dims));
    float largest = 0;
    for (const float item : expected[i].items)
      if (std::isfinite(item)) largest = std::max(largest, std::abs(item));
    const auto is_close = [&](float a, float b) {
      return a == b || std::abs(a - b) <= tolerance * largest || (std::isnan(a) && std::isnan(b));
    };
    const auto [got, wanted] = std::ranges::mismatch(actual[i].items, expected[i].items, is_close);
    CHECK_MESSAGE(got == actual[i].items.end(),
                  concat("output ", i, " has ", *got, " at ", got - actual[i].items.begin(),
                         ", not ", *wanted));
  }
}

}  // namespace tenon::test
