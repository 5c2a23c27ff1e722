#pragma once

#include <memory>
#include <span>

#include "base/result.hpp"
#include "base/shared_array.hpp"
#include "base/transformed.hpp"

namespace tenon::core {

/// A shape. A dynamic dimension, whose size is not known yet, is `open_dim`.
using Dims = std::vector<int64_t>;
using DimsView = std::span<const int64_t>;
inline constexpr int64_t open_dim = TENON_OPEN_DIM;

/// See tenon_quantization.
struct Quantization {
  int32_t axis = 0;
  int64_t block_size = 0;
  SharedArray<float> scales;
  SharedArray<int32_t> zero_points;  ///< As many as there are scales.

  bool operator==(const Quantization&) const = default;
};

/// Immutable quantisation parameters, or none. They are shared, and summarised once, so a type is
/// cheap to copy, compare and check even with millions of scales.
class SharedQuantization {
 public:
  /// Computed by one pass over all scales and zero points.
  struct Summary {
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
  const Summary& summary() const { return summary_; }
  /// True for per-axis or blockwise quantisation; false for per-tensor or none.
  bool varies() const { return parameters_ && parameters_->scales.size() > 1; }

  bool operator==(const SharedQuantization& other) const;

 private:
  std::shared_ptr<const Quantization> parameters_;
  Summary summary_;
};

struct TensorType {
  tenon_element element = TENON_UNDEFINED;
  Dims dims;
  bool has_rank = true;
  SharedQuantization quantization;

  /// A type with unknown element type and rank.
  static TensorType unknown() { return {.has_rank = false}; }

  size_t rank() const { return dims.size(); }
  /// Whether the element type and rank are known, as shape inference needs. Dimensions may be
  /// dynamic.
  bool is_known() const { return element != TENON_UNDEFINED && has_rank; }
  bool is_fixed() const;

  bool operator==(const TensorType&) const = default;
};

bool is_fixed(DimsView dims);

/// The product of the dimensions, or `open_dim` if one of them is dynamic. Fails on overflow.
[[nodiscard]] Result<int64_t> element_count(DimsView dims);

/// The size of a dense tensor. The type must have no dynamic dimension and must pass check_type.
uint64_t byte_size(tenon_element element, DimsView dims);
inline uint64_t byte_size(const TensorType& type) { return byte_size(type.element, type.dims); }

/// Fails on a negative dimension other than `open_dim`, or on too many elements.
[[nodiscard]] Result<> check_dims(DimsView dims);

/// Runs check_dims, and fails on an unsupported element type or on quantisation parameters that do
/// not match the type. Zero and negative scales are allowed, because real models have them.
[[nodiscard]] Result<> check_type(const TensorType& type);

/// Such as "[?, 3]".
std::string to_string(DimsView dims);
/// Such as "float32[?, 3]".
std::string to_string(const TensorType& type);
/// Like to_string, plus a hash of the quantisation parameters. For use in cache keys.
std::string key_of(const TensorType& type);

}  // namespace tenon::core
