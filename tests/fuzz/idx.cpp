// Fuzzes the readers of training data: IDX, .npy, .npz and gzip.
#include "data/array.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  const Result<cli::Array> array = cli::Array::open(as_file(bytes), "x");
  if (!array) return;
  const uint32_t samples[] = {array->size() - 1, 0};
  std::string items(2 * array->sample_bytes(), '\0');
  static_cast<void>(array->read(samples, items.data()));
  static_cast<void>(array->fingerprint(0));
}
