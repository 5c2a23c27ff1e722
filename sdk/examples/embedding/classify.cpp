// Runs a model on the raw bytes of its one input: classify-cpp MODEL < INPUT > OUTPUT
#include <algorithm>
#include <fstream>
#include <iostream>
#include <tenon/cpp/runtime.hpp>

namespace {

using Bytes = std::vector<std::byte>;

Bytes read_all(std::istream& stream) {
  Bytes bytes;
  for (char byte = 0; stream.get(byte);) bytes.push_back(static_cast<std::byte>(byte));
  return bytes;
}

tenon::Status classify(const Bytes& file, const Bytes& input) {
  tenon::RuntimeOptions logged;
  logged.log = [](void* /*self*/, tenon_log_level level, const char* message) {
    if (level >= TENON_LOG_INFO) std::clog << message << '\n';
  };
  TENON_TRY_ASSIGN(const auto runtime, tenon::Runtime::create(logged));
  TENON_TRY_ASSIGN(const auto model, tenon::Model::load_memory(runtime, file));

  Bytes arena(1 << 22);  // `tenon explain` says how much a model needs.
  tenon::SessionOptions placed;
  placed.arena = arena;
  TENON_TRY_ASSIGN(const auto session, tenon::Session::create(model, placed));
  TENON_TRY_ASSIGN(auto bindings, tenon::Bindings::create(session));

  const tenon::Value port = session.signature().inputs()[0];
  tenon::Dims dims = port.dims().to_vector();
  std::replace(dims.begin(), dims.end(), int64_t{TENON_OPEN_DIM}, int64_t{1});
  TENON_TRY(bindings.set_input(0, port.element(), dims, input.data(), input.size()));
  TENON_TRY(bindings.run());
  TENON_TRY_ASSIGN(const auto output, bindings.output(0));
  for (const char byte : output.items<char>()) std::cout << byte;
  return {};
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): running out of memory may end this program.
int main(int argc, char** argv) {
  std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
  const tenon::Status status = file ? classify(read_all(file), read_all(std::cin))
                                    : tenon::invalid("usage: classify-cpp MODEL < INPUT > OUTPUT");
  if (!status) std::cerr << status.error().message() << '\n';
  return status ? 0 : 1;
}
