#include "host/parameter_store.hpp"

namespace tenon::core {

SharedArray<float> ParameterStore::scales(std::span<const float> given) const {
  for (const auto& file : *files_)
    if (file->contains(std::as_bytes(given))) return {given, file};
  return std::vector(given.begin(), given.end());
}

SharedArray<int32_t> ParameterStore::zero_points(const int32_t* given, size_t count) {
  if (count == 0) return {};
  if (given && !std::equal(given + 1, given + count, given))
    return std::vector(given, given + count);
  const int32_t number = given ? given[0] : 0;
  SharedArray<int32_t>& longest = repeated_[number];
  if (longest.size() < count) longest = std::vector(count, number);
  return longest.prefix(count);
}

}  // namespace tenon::core
