// What the shape rules of several families have in common.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// What a rule returns for an operator with one output.
TensorTypes one_output(tenon_element element, Dims dims);
/// Likewise, when only the rank is known. A rank of `open_dim` means that not even that is.
TensorTypes open_output(tenon_element element, int64_t rank);
/// The rule of an operator whose output has its first input's type.
[[nodiscard]] Result<TensorTypes> infer_same(Inference& node);

/// Whether two extents are equal, or may yet turn out to be.
constexpr bool may_equal(int64_t a, int64_t b) { return a == b || a == open_dim || b == open_dim; }
/// What is known of two extents that have to be equal.
constexpr int64_t common_extent(int64_t a, int64_t b) { return a == open_dim ? b : a; }
/// These give `open_dim` if an operand is open, and fail on overflow.
[[nodiscard]] Result<int64_t> add_extents(int64_t a, int64_t b);
[[nodiscard]] Result<int64_t> multiply_extents(int64_t a, int64_t b);

/// The axes from `first` up to, but without, `end`.
Dims axis_range(size_t first, size_t end);
/// Counts a negative axis from the end.
[[nodiscard]] Result<int64_t> resolve_axis(int64_t axis, size_t rank);
/// Keeps the order, and refuses an axis that is named twice.
[[nodiscard]] Result<Dims> resolve_axes(DimsView axes, size_t rank);
/// Resolves and settles the attribute `axis`.
[[nodiscard]] Result<int64_t> settle_axis(Inference& node, size_t rank);
/// Transposes `dims`. `name` is the attribute that `perm` came from.
[[nodiscard]] Result<Dims> permute(DimsView dims, DimsView perm, std::string_view name);

[[nodiscard]] Result<Dims> broadcast(DimsView a, DimsView b);
/// Checks that the input, if it is present, broadcasts to `target` without enlarging it.
[[nodiscard]] Result<> check_broadcasts_to(const NodeReader& node, size_t input,
                                           std::string_view name, DimsView target);

/// The length of an input that has to be a list, or `open_dim`. A scalar counts as one item.
[[nodiscard]] Result<int64_t> list_length(const NodeReader& node, size_t input,
                                          std::string_view name);
/// Checks that the input, if it is present, is a list of `length` items.
[[nodiscard]] Result<> check_list(const NodeReader& node, size_t input, std::string_view name,
                                  int64_t length);
/// Checks that the input, if it is present, holds a single element.
[[nodiscard]] Result<> check_scalar(const NodeReader& node, size_t input, std::string_view name);
[[nodiscard]] Result<> check_not_negative(DimsView items, std::string_view name);
[[nodiscard]] Result<> check_min_rank(DimsView dims, size_t rank);
/// Checks that a string attribute is one of `choices`.
[[nodiscard]] Result<> check_choice(const NodeReader& node, std::string_view name,
                                    std::initializer_list<std::string_view> choices);

using Expanded = Result<std::vector<ValueId>>;

/// The type in which a decomposition sums elements: float32 in place of the 16-bit floats.
tenon_element summing_element(tenon_element element);
/// Adds a Cast, unless the two types are the same.
ValueId cast(Expansion& node, ValueId value, tenon_element from, tenon_element to);

}  // namespace tenon::core::ops
