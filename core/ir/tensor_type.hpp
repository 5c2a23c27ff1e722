#pragma once

#include <memory>
#include <span>

#include "base/result.hpp"

namespace tenon::core {

/// Each is an extent, or `open_dim` while it is not known.
using Dims = std::vector<int64_t>;
using DimsView = std::span<const int64_t>;
inline constexpr int64_t open_dim = TENON_OPEN_DIM;

/// See tenon_quantization.
struct Quantization {
  int32_t axis = 0;
  int64_t block_size = 0;
  std::vector<float> scales;
  std::vector<int32_t> zero_points;  ///< As many as there are scales.

  bool operator==(const Quantization&) const = default;
};

/// Immutable parameters, or none. They are surveyed once, so that a type is cheap to copy, compare
/// and check even if it has millions of scales.
class SharedQuantization {
 public:
  /// What a pass over all the parameters tells.
  struct Survey {
    uint64_t fingerprint = 0;
    bool has_finite_scales = true;
    int32_t lowest_zero_point = 0;
    int32_t highest_zero_point = 0;
  };

  SharedQuantization() = default;
  SharedQuantization(Quantization parameters);
  SharedQuantization(std::shared_ptr<const Quantization> parameters);

  explicit operator bool() const { return parameters_ != nullptr; }
  const Quantization& operator*() const { return *parameters_; }
  const Quantization* operator->() const { return parameters_.get(); }
  const Survey& survey() const { return survey_; }
  /// Whether different elements may have different parameters. False if there are none.
  bool varies() const { return parameters_ && parameters_->scales.size() > 1; }

  bool operator==(const SharedQuantization& other) const;

 private:
  std::shared_ptr<const Quantization> parameters_;
  Survey survey_;
};

struct TensorType {
  tenon_element element = TENON_UNDEFINED;
  Dims dims;
  bool has_rank = true;
  SharedQuantization quantization;

  /// The type of a value about which nothing can be said yet.
  static TensorType unknown() { return {.has_rank = false}; }

  size_t rank() const { return dims.size(); }
  /// Whether shape rules can work with it: only extents may be missing.
  bool is_known() const { return element != TENON_UNDEFINED && has_rank; }
  bool is_fixed() const;

  bool operator==(const TensorType&) const = default;
};

bool is_fixed(DimsView dims);

/// The product of the dimensions, or `open_dim` if one of them is open. Fails on overflow.
[[nodiscard]] Result<int64_t> element_count(DimsView dims);

/// The size of a dense tensor of a type that is fixed and has passed check_type.
uint64_t byte_size(tenon_element element, DimsView dims);
inline uint64_t byte_size(const TensorType& type) { return byte_size(type.element, type.dims); }

/// Fails on a negative extent or an impossible size.
[[nodiscard]] Result<> check_dims(DimsView dims);

/// Also fails on an unknown element type, or quantisation that does not fit the shape or the
/// element. Scales may be zero or negative, as they are in real files.
[[nodiscard]] Result<> check_type(const TensorType& type);

/// Such as "[?, 3]".
std::string to_string(DimsView dims);
/// Such as "float32[?, 3]".
std::string to_string(const TensorType& type);
/// Also tells quantisation parameters apart, for the keys of caches.
std::string key_of(const TensorType& type);

}  // namespace tenon::core
