// Element types and tensor types.
#pragma once

#include <tenon/cpp/detail/boundary.hpp>

#include <cstdint>

namespace tenon {

using Dims = std::vector<int64_t>;
using DimsView = Span<const int64_t>;

/// The element type that a C++ type stands for.
template <class T>
inline constexpr tenon_element element_of = std::is_same_v<T, float>      ? TENON_FLOAT32
                                            : std::is_same_v<T, double>   ? TENON_FLOAT64
                                            : std::is_same_v<T, bool>     ? TENON_BOOL
                                            : std::is_same_v<T, int8_t>   ? TENON_INT8
                                            : std::is_same_v<T, uint8_t>  ? TENON_UINT8
                                            : std::is_same_v<T, int16_t>  ? TENON_INT16
                                            : std::is_same_v<T, uint16_t> ? TENON_UINT16
                                            : std::is_same_v<T, int32_t>  ? TENON_INT32
                                            : std::is_same_v<T, uint32_t> ? TENON_UINT32
                                            : std::is_same_v<T, int64_t>  ? TENON_INT64
                                            : std::is_same_v<T, uint64_t> ? TENON_UINT64
                                                                          : TENON_UNDEFINED;

/// `dims` must be static. The product cannot overflow for a type that comes from the host.
inline int64_t element_count(DimsView dims) {
  int64_t count = 1;
  for (const int64_t extent : dims) count *= extent;
  return count;
}

/// Borrows a tensor type.
class TypeView {
 public:
  explicit TypeView(const tenon_tensor_type* type) : type_(type) {}

  tenon_element element() const { return type_->element; }
  bool has_rank() const { return type_->rank != TENON_UNKNOWN_RANK; }
  size_t rank() const { return has_rank() ? static_cast<size_t>(type_->rank) : 0; }
  DimsView dims() const { return {type_->dims, rank()}; }
  std::string_view dim_name(size_t axis) const {
    return type_->dim_names ? type_->dim_names[axis] : "";
  }
  /// Null unless the type is quantised.
  const tenon_quantization* quantization() const { return type_->quantization; }

  bool is_fixed() const {
    bool fixed = has_rank();
    for (const int64_t extent : dims()) fixed = fixed && extent != TENON_OPEN_DIM;
    return fixed;
  }
  /// These two require a static shape.
  int64_t count() const { return element_count(dims()); }
  size_t byte_size() const {
    return (static_cast<size_t>(count()) * tenon_element_bits(element()) + 7) / 8;
  }

  /// Such as "float32[batch, 3, ?]".
  std::string to_string() const {
    std::vector<std::string> extents;
    for (size_t axis = 0; axis < rank(); ++axis) {
      const std::string_view open = dim_name(axis).empty() ? "?" : dim_name(axis);
      extents.push_back(dims()[axis] == TENON_OPEN_DIM ? concat(open) : concat(dims()[axis]));
    }
    return concat(tenon_element_name(element()), has_rank() ? concat(extents) : "[...]");
  }

 private:
  const tenon_tensor_type* type_;
};

/// See tenon_quantization.
struct Quantization {
  std::vector<float> scales{};
  std::vector<int32_t> zero_points{};  ///< Empty, or one for each scale.
  int32_t axis = 0;
  int64_t block_size = 0;
};

/// Owns a tensor type, to describe a value to the builder.
struct TensorType {
  tenon_element element = TENON_UNDEFINED;
  Dims dims{};
  std::vector<std::string> dim_names{};  ///< Empty, or one for each dimension.
  std::optional<Quantization> quantization{};
  bool has_rank = true;
};

/// Makes an owning copy, without the names of the dimensions.
inline TensorType copy_of(TypeView type) {
  TensorType copy{type.element(), type.dims().to_vector(), {}, {}, type.has_rank()};
  if (const tenon_quantization* from = type.quantization())
    copy.quantization = {Span(from->scales, from->count).to_vector(),
                         Span(from->zero_points, from->zero_points ? from->count : 0).to_vector(),
                         from->axis, from->block_size};
  return copy;
}

namespace detail {

/// Presents a TensorType, which must outlive this object, as a tenon_tensor_type.
class LentType {
 public:
  explicit LentType(const TensorType& type) : names_(c_strings(type.dim_names)) {
    type_.element = type.element;
    type_.rank = type.has_rank ? static_cast<int32_t>(type.dims.size()) : TENON_UNKNOWN_RANK;
    type_.dims = type.dims.data();
    if (names_.size() == type.dims.size()) type_.dim_names = names_.data();
    if (const auto& from = type.quantization) {
      quantization_.axis = from->axis;
      quantization_.block_size = from->block_size;
      quantization_.count = from->scales.size();
      quantization_.scales = from->scales.data();
      if (from->zero_points.size() == from->scales.size())
        quantization_.zero_points = from->zero_points.data();
      type_.quantization = &quantization_;
    }
  }
  LentType(const LentType&) = delete;
  LentType& operator=(const LentType&) = delete;

  const tenon_tensor_type* get() const { return &type_; }

 private:
  std::vector<const char*> names_;
  tenon_quantization quantization_ = sized<tenon_quantization>();
  tenon_tensor_type type_ = sized<tenon_tensor_type>();
};

}  // namespace detail
}  // namespace tenon
