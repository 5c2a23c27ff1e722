// Fuzzes the importer that IMPORTER names, and then session creation, planning and the kernels.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tenon/cpp/runtime.hpp>
#include <vector>

#include "target.hpp"

namespace tenon::fuzzing {
namespace {

// Small limits keep each input quick.
Runtime start() {
  Result<Runtime> runtime = Runtime::create(
      {.threads = 1, .limits = {.nodes = 2000, .tensor_bytes = 1 << 20, .folded_bytes = 1 << 22}});
  for (const char* name : {IMPORTER, "cpu", "reference"})
    if (!runtime || !runtime->load_plugin(name)) std::abort();
  return *std::move(runtime);
}

const Runtime runtime = start();

// Repeats the model's own bytes, so that mutations reach the inputs too. Arbitrary integers are
// mostly out of range as indices and sizes, so every other model gets small ones.
std::vector<std::byte> input_for(TypeView type, std::string_view bytes) {
  const size_t width = std::max<size_t>(tenon_element_bits(type.element()) / 8, 1);
  const bool is_index = type.element() == TENON_INT32 || type.element() == TENON_INT64;
  const bool is_small = type.element() == TENON_BOOL || (is_index && bytes.size() % 2 == 0);
  std::vector<std::byte> data(type.byte_size());
  for (size_t i = 0; i < data.size(); ++i) {
    data[i] = static_cast<std::byte>(bytes[i % bytes.size()]);
    if (is_small) data[i] &= i % width == 0 ? std::byte{1} : std::byte{0};
  }
  return data;
}

Status run(std::string_view bytes) {
  TENON_TRY_ASSIGN(const Model model,
                   Model::load_memory(
                       runtime, {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()}));
  SessionOptions options{.time_limit_ms = 100};
  for (const Value input : model.signature().inputs()) {
    if (input.type().is_fixed()) continue;
    Dims dims = input.dims().to_vector();
    std::ranges::replace(dims, TENON_OPEN_DIM, 1);
    options.shapes.push_back({std::string(input.name()), dims});
  }
  TENON_TRY_ASSIGN(const Session session, Session::create(model, options));
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  TENON_TRY(bindings.explain());
  std::vector<std::vector<std::byte>> inputs;
  for (const Value input : session.signature().inputs()) {
    if (input.is_constant() || !input.type().is_fixed()) {
      inputs.emplace_back();
      continue;
    }
    const auto& data = inputs.emplace_back(input_for(input.type(), bytes));
    TENON_TRY(bindings.set_input(inputs.size() - 1, input.element(), input.dims(), data.data(),
                                 data.size()));
  }
  // The second run starts from the state and the plan that the first one left.
  TENON_TRY(bindings.run());
  return bindings.run();
}

std::string_view format_of(std::string_view bytes) {
  if (bytes.starts_with("GGUF")) return "gguf";
  const std::string_view identifier = bytes.size() >= 8 ? bytes.substr(4, 4) : "";
  return identifier == "TFL3" || identifier == "CIR0" ? "tflite" : "onnx";
}

}  // namespace

void fuzz(std::string_view bytes) {
  if (format_of(bytes) != IMPORTER) return;
  // The core reports an exception as TENON_FAILED, and no model should cause one.
  if (const Status status = run(bytes); !status && status.error().code() == TENON_FAILED) {
    std::fputs(status.error().message().c_str(), stderr);
    std::abort();
  }
}

}  // namespace tenon::fuzzing
