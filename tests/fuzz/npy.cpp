// Fuzzes the .npy reader.
#include "tensors/npy.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  if (cli::is_npy(bytes)) static_cast<void>(cli::read_npy(bytes));
}
