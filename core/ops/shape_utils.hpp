// What the shape rules of several families have in common.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// An input of integers whose contents the shape rule reads.
constexpr Port amounts(Name name) { return Port{name, elements::indices}.shaping(); }

/// What a rule returns for an operator with one output.
TensorTypes one_output(tenon_element element, Dims dims);
/// Likewise, when only the rank is known. A rank of `open_dim` means that not even that is.
TensorTypes open_output(tenon_element element, int64_t rank);
/// The rule of an operator whose output has its first input's type.
[[nodiscard]] Result<TensorTypes> infer_same(Inference& node);

/// Whether two extents are equal, or may yet turn out to be.
constexpr bool may_equal(int64_t a, int64_t b) { return a == b || a == open_dim || b == open_dim; }
/// Likewise for two shapes.
bool may_match(DimsView a, DimsView b);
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
[[nodiscard]] Result<Dims> permute(DimsView dims, DimsView perm, Name name);

[[nodiscard]] Result<Dims> broadcast(DimsView a, DimsView b);
/// Checks that the input, if it is present, broadcasts to `target` without enlarging it.
[[nodiscard]] Result<> check_broadcasts_to(const NodeReader& node, size_t input, Name name,
                                           DimsView target);

/// The length of an input that has to be a list, or `open_dim`. A scalar counts as one item.
[[nodiscard]] Result<int64_t> list_length(const NodeReader& node, size_t input, Name name);
/// Checks that the input, if it is present, is a list of `length` items.
[[nodiscard]] Result<> check_list(const NodeReader& node, size_t input, Name name, int64_t length);
/// Checks that the input, if it is present, has the shape that the first input calls for.
[[nodiscard]] Result<> check_shape(const NodeReader& node, size_t input, Name name,
                                   DimsView wanted);
/// Checks that the input, if it is present, holds a single element.
[[nodiscard]] Result<> check_scalar(const NodeReader& node, size_t input, Name name);
[[nodiscard]] Result<> check_not_negative(DimsView items, Name name);
[[nodiscard]] Result<> check_min_rank(DimsView dims, size_t rank);
/// Checks that a string attribute is one of `choices`.
[[nodiscard]] Result<> check_choice(const NodeReader& node, Name name,
                                    std::initializer_list<std::string_view> choices);

/// The single integer that an input holds, or `open_dim` while it is not known.
[[nodiscard]] Result<int64_t> read_count(const NodeReader& node, size_t input, Name name,
                                         int64_t lowest = 0);
/// An integer attribute that has to be 1 or more.
[[nodiscard]] Result<int64_t> read_positive(const NodeReader& node, Name name);
/// The element type that an attribute names, or without the attribute the first input's.
[[nodiscard]] Result<tenon_element> read_element(const NodeReader& node, Name name,
                                                 ElementSet allowed);

using Expanded = Result<std::vector<ValueId>>;

/// The type in which a decomposition sums elements: float32 in place of the 16-bit floats.
tenon_element summing_element(tenon_element element);
/// Adds a Cast, unless the two types are the same.
ValueId cast(DecompositionBuilder& node, ValueId value, tenon_element from, tenon_element to);
/// An input in the first input's summing type, and a result back in that input's own type.
ValueId widened(DecompositionBuilder& node, size_t input);
ValueId narrowed(DecompositionBuilder& node, ValueId result);

/// What is known so far of a value's extents along `axes`, which are not negative.
Dims known_extents(DecompositionBuilder& node, ValueId value, const Dims& axes);
/// The same as an int64 list, which is a constant if they are all known.
ValueId extents(DecompositionBuilder& node, ValueId value, const Dims& axes);

}  // namespace tenon::core::ops
