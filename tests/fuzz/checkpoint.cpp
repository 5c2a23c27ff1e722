// Fuzzes checkpoint loading, for the model in checkpoint_v1. Each input is also tried with a
// corrected checksum, or few would get past that check.
#include <zlib.h>

#include <cstdlib>
#include <tenon/cpp/train.hpp>

#include "target.hpp"

namespace tenon::fuzzing {
namespace {

Result<Trainer> start() {
  TENON_TRY_ASSIGN(const Runtime runtime, Runtime::create({.threads = 1}));
  TENON_TRY_ASSIGN(const Model model, Model::load(runtime, CHECKPOINT_MODEL));
  return Trainer::create(model, {.optimizer = "adam"});
}

Result<Trainer> trainer = start();

}  // namespace

void fuzz(std::string_view bytes) {
  if (!trainer) std::abort();
  static_cast<void>(trainer->load(as_file(bytes)));
  if (bytes.size() < sizeof(uint32_t)) return;
  std::string mended(bytes);
  const size_t end = bytes.size() - sizeof(uint32_t);
  const auto sum = static_cast<uint32_t>(crc32_z(0, reinterpret_cast<Bytef*>(mended.data()), end));
  std::memcpy(&mended[end], &sum, sizeof sum);
  static_cast<void>(trainer->load(as_file(mended)));
}

}  // namespace tenon::fuzzing
