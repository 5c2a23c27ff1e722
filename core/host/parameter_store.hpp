#pragma once

#include <map>

#include "base/mapped_file.hpp"
#include "base/shared_array.hpp"

namespace tenon::core {

using MappedFiles = std::vector<std::shared_ptr<const MappedFile>>;

/// Keeps the quantisation parameters of a model's constants. Copies of them would take half as much
/// memory as 4-bit weights in blocks of 32 do.
class ParameterStore {
 public:
  /// `files` must outlive the store.
  explicit ParameterStore(const MappedFiles& files) : files_(&files) {}

  /// Scales that lie in one of the files are borrowed.
  SharedArray<float> scales(std::span<const float> given) const;
  /// Lists that repeat one number share their memory. `given` may be null, for zeros.
  SharedArray<int32_t> zero_points(const int32_t* given, size_t count);

 private:
  const MappedFiles* files_;
  std::map<int32_t, SharedArray<int32_t>> repeated_;
};

}  // namespace tenon::core
