// Helpers for the shape inference functions and decompositions in ops/defs.
#pragma once

#include "ops/schema.hpp"

namespace tenon::core::ops {

/// An int32 or int64 input whose contents shape inference reads, such as Slice's `starts`.
constexpr Port shape_input(Name name) { return Port{name, elements::indices}.shaping(); }

/// The result of shape inference for an operator with one output.
TensorTypes one_output(tenon_element element, Dims dims);
/// One output whose dimensions are all dynamic. If `rank` is `open_dim`, the rank is unknown too.
TensorTypes dynamic_output(tenon_element element, int64_t rank);
/// Shape inference for an operator whose output has its first input's type.
[[nodiscard]] Result<TensorTypes> infer_same(InferenceContext& node);

/// Whether two dimensions are equal, or could be because one is dynamic.
constexpr bool may_equal(int64_t a, int64_t b) { return a == b || a == open_dim || b == open_dim; }
/// Applies may_equal to each dimension. The ranks must be equal.
bool may_match(DimsView a, DimsView b);
/// Merges two dimensions that must be equal, preferring the known one.
constexpr int64_t merge_dim(int64_t a, int64_t b) { return a == open_dim ? b : a; }
/// These return `open_dim` if an operand is dynamic, and fail on overflow.
[[nodiscard]] Result<int64_t> add_dims(int64_t a, int64_t b);
[[nodiscard]] Result<int64_t> multiply_dims(int64_t a, int64_t b);

/// The axes in [first, end).
Dims axis_range(size_t first, size_t end);
/// Checks the axis against `rank` and makes it non-negative.
[[nodiscard]] Result<int64_t> resolve_axis(int64_t axis, size_t rank);
/// Applies resolve_axis to each axis, in order. Fails on a duplicate.
[[nodiscard]] Result<Dims> resolve_axes(DimsView axes, size_t rank);
/// Resolves the attribute `axis` and records the result as its canonical form.
[[nodiscard]] Result<int64_t> canonicalize_axis(InferenceContext& node, size_t rank);
/// Transposes `dims`. `name` is the attribute that `perm` came from, for the error message.
[[nodiscard]] Result<Dims> permute(DimsView dims, DimsView perm, Name name);

[[nodiscard]] Result<Dims> broadcast(DimsView a, DimsView b);
/// Checks that the input, if it is present, broadcasts to `target` without enlarging it.
[[nodiscard]] Result<> check_broadcasts_to(const NodeReader& node, size_t input, Name name,
                                           DimsView target);

/// The length of a 1-D input, or `open_dim`. A scalar counts as length 1; a higher rank fails.
[[nodiscard]] Result<int64_t> list_length(const NodeReader& node, size_t input, Name name);
/// Checks that the input, if it is present, is a list of `length` items.
[[nodiscard]] Result<> check_list(const NodeReader& node, size_t input, Name name, int64_t length);
/// Checks that the input, if it is present, has the shape `wanted`.
[[nodiscard]] Result<> check_shape(const NodeReader& node, size_t input, Name name,
                                   DimsView wanted);
/// Checks that the input, if it is present, holds a single element.
[[nodiscard]] Result<> check_scalar(const NodeReader& node, size_t input, Name name);
[[nodiscard]] Result<> check_not_negative(DimsView items, Name name);
[[nodiscard]] Result<> check_min_rank(DimsView dims, size_t rank);

/// The single integer that an input holds, or `open_dim` while it is not known.
[[nodiscard]] Result<int64_t> read_count(const NodeReader& node, size_t input, Name name,
                                         int64_t lowest = 0);
/// Reads an integer attribute, which must be at least 1.
[[nodiscard]] Result<int64_t> read_positive(const NodeReader& node, Name name);
/// The element type that attribute `name` gives, or the first input's if the attribute is absent.
[[nodiscard]] Result<tenon_element> read_element(const NodeReader& node, Name name,
                                                 ElementSet allowed);

using Decomposed = Result<std::vector<ValueId>>;

/// The type that decompositions compute in: float32 for 16-bit floats, and otherwise `element`.
tenon_element accumulator_type(tenon_element element);
/// Adds a Cast, unless the two types are the same.
ValueId cast(DecompositionBuilder& node, ValueId value, tenon_element from, tenon_element to);
/// These cast an input to the first input's accumulator type, and a result back from it.
ValueId to_accumulator(DecompositionBuilder& node, size_t input);
ValueId from_accumulator(DecompositionBuilder& node, ValueId result);

/// A value's dimensions at the non-negative `axes`, with `open_dim` for those not known yet.
Dims known_dims(DecompositionBuilder& node, ValueId value, const Dims& axes);
/// The same dimensions as an int64 tensor: a constant if all are known, otherwise Shape + Gather.
ValueId dims_tensor(DecompositionBuilder& node, ValueId value, const Dims& axes);

}  // namespace tenon::core::ops
