// Fuzzes the importer that IMPORTER names, and then session creation and planning.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tenon/cpp/runtime.hpp>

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

Status plan(std::string_view bytes) {
  TENON_TRY_ASSIGN(const Model model,
                   Model::load_memory(
                       runtime, {reinterpret_cast<const std::byte*>(bytes.data()), bytes.size()}));
  SessionOptions options;
  for (const Value input : model.signature().inputs()) {
    if (input.type().is_fixed()) continue;
    Dims dims = input.dims().to_vector();
    std::ranges::replace(dims, TENON_OPEN_DIM, 1);
    options.shapes.push_back({std::string(input.name()), dims});
  }
  TENON_TRY_ASSIGN(const Session session, Session::create(model, options));
  TENON_TRY_ASSIGN(Bindings bindings, Bindings::create(session));
  TENON_TRY(bindings.explain());
  return {};
}

}  // namespace

void fuzz(std::string_view bytes) {
  const bool is_tflite =
      bytes.size() >= 8 && (bytes.substr(4, 4) == "TFL3" || bytes.substr(4, 4) == "CIR0");
  if (is_tflite != (std::string_view(IMPORTER) == "tflite")) return;
  // The core reports an exception as TENON_FAILED, and no model should cause one.
  if (const Status planned = plan(bytes); !planned && planned.error().code() == TENON_FAILED) {
    std::fputs(planned.error().message().c_str(), stderr);
    std::abort();
  }
}

}  // namespace tenon::fuzzing
