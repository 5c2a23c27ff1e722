#include "ops/shape_utils.hpp"

#include <algorithm>
#include <numeric>

#include "base/checked.hpp"

namespace tenon::core::ops {
namespace {

// A rank may come from the declared length of a shape input. Treat a huge one as unknown instead of
// allocating that many dimensions.
constexpr int64_t max_claimed_rank = 1024;

int64_t from_end(DimsView dims, size_t distance) {
  return distance < dims.size() ? dims[dims.size() - 1 - distance] : 1;
}

}  // namespace

TensorTypes one_output(tenon_element element, Dims dims) {
  return {TensorType{element, std::move(dims)}};
}

TensorTypes dynamic_output(tenon_element element, int64_t rank) {
  if (rank < 0 || rank > max_claimed_rank) return {TensorType{element, {}, false}};
  return one_output(element, Dims(rank, open_dim));
}

Result<TensorTypes> infer_same(InferenceContext& node) { return TensorTypes{node.input(0)}; }

bool may_match(DimsView a, DimsView b) { return std::ranges::equal(a, b, may_equal); }

Result<int64_t> add_dims(int64_t a, int64_t b) {
  return a == open_dim || b == open_dim ? open_dim : checked_add(a, b);
}

Result<int64_t> multiply_dims(int64_t a, int64_t b) {
  return a == open_dim || b == open_dim ? open_dim : checked_multiply(a, b);
}

Dims axis_range(size_t first, size_t end) {
  Dims axes(std::max(first, end) - first);
  std::iota(axes.begin(), axes.end(), static_cast<int64_t>(first));
  return axes;
}

Result<int64_t> resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (count == 0) return invalid("a scalar has no axis {}", axis);
  if (axis < -count || axis >= count)
    return invalid("axis {} is outside [{}, {}]", axis, -count, count - 1);
  return axis < 0 ? axis + count : axis;
}

Result<Dims> resolve_axes(DimsView axes, size_t rank) {
  Dims resolved;
  std::vector<bool> is_named(rank);
  for (const int64_t given : axes) {
    TRY_ASSIGN(const int64_t axis, resolve_axis(given, rank));
    if (is_named[axis]) return invalid("[{}] names axis {} twice", joined(axes), axis);
    is_named[axis] = true;
    resolved.push_back(axis);
  }
  return resolved;
}

Result<int64_t> canonicalize_axis(InferenceContext& node, size_t rank) {
  TRY_ASSIGN(const int64_t axis, resolve_axis(node.attribute<int64_t>("axis"), rank));
  node.canonicalize("axis", axis);
  return axis;
}

Result<Dims> permute(DimsView dims, DimsView perm, Name name) {
  const auto axes = resolve_axes(perm, dims.size());
  if (perm.size() != dims.size() || !axes || !std::ranges::equal(*axes, perm))
    return invalid("{} [{}] is not a permutation of the axes of {}", name, joined(perm),
                   to_string(dims));
  return transformed(perm, [&](int64_t axis) { return dims[axis]; });
}

Result<Dims> broadcast(DimsView a, DimsView b) {
  Dims dims(std::max(a.size(), b.size()));
  for (size_t distance = 0; distance < dims.size(); ++distance) {
    const int64_t left = from_end(a, distance);
    const int64_t right = from_end(b, distance);
    int64_t& dim = dims[dims.size() - 1 - distance];
    if (left == 1 || right == 1) {
      dim = left == 1 ? right : left;
    } else if (may_equal(left, right)) {
      dim = merge_dim(left, right);
    } else {
      return invalid("the shapes {} and {} do not broadcast", to_string(a), to_string(b));
    }
  }
  return dims;
}

Result<> check_broadcasts_to(const NodeReader& node, size_t input, Name name, DimsView target) {
  if (!node.has_input(input)) return {};
  const Dims dims = node.input(input).dims;
  bool fits = dims.size() <= target.size();
  for (size_t distance = 0; fits && distance < dims.size(); ++distance) {
    const int64_t dim = from_end(dims, distance);
    fits = dim == 1 || may_equal(dim, from_end(target, distance));
  }
  if (fits) return {};
  return invalid("'{}' of shape {} does not broadcast to {}", name, to_string(dims),
                 to_string(target));
}

Result<int64_t> list_length(const NodeReader& node, size_t input, Name name) {
  const Dims dims = node.input(input).dims;
  if (dims.size() > 1)
    return invalid("'{}' has shape {}, but must be a list", name, to_string(dims));
  return dims.empty() ? 1 : dims[0];
}

Result<> check_list(const NodeReader& node, size_t input, Name name, int64_t length) {
  if (!node.has_input(input)) return {};
  TRY_ASSIGN(const int64_t actual, list_length(node, input, name));
  if (may_equal(actual, length)) return {};
  return invalid("'{}' has shape {}, but must be [{}] for an input of shape {}", name,
                 to_string(node.input(input).dims), length, to_string(node.input(0).dims));
}

Result<> check_shape(const NodeReader& node, size_t input, Name name, DimsView wanted) {
  if (!node.has_input(input) || may_match(node.input(input).dims, wanted)) return {};
  return invalid("'{}' has shape {}, but must be {} for an input of shape {}", name,
                 to_string(node.input(input).dims), to_string(wanted),
                 to_string(node.input(0).dims));
}

Result<> check_scalar(const NodeReader& node, size_t input, Name name) {
  if (!node.has_input(input)) return {};
  const Dims dims = node.input(input).dims;
  if (std::ranges::all_of(dims, [](int64_t dim) { return may_equal(dim, 1); })) return {};
  return invalid("'{}' has shape {}, but must be a scalar", name, to_string(dims));
}

Result<> check_not_negative(DimsView items, Name name) {
  if (std::ranges::all_of(items, [](int64_t item) { return item >= 0; })) return {};
  return invalid("{} [{}] has a negative entry", name, joined(items));
}

Result<> check_min_rank(DimsView dims, size_t rank) {
  if (dims.size() >= rank) return {};
  return invalid("the input has shape {}, but needs at least {} axes", to_string(dims), rank);
}

Result<int64_t> read_count(const NodeReader& node, size_t input, Name name, int64_t lowest) {
  TRY(check_scalar(node, input, name));
  const auto items = node.integers(input);
  if (!items) return open_dim;
  if (items->front() < lowest)
    return invalid("'{}' is {}, but must be at least {}", name, items->front(), lowest);
  return items->front();
}

Result<int64_t> read_positive(const NodeReader& node, Name name) {
  const int64_t number = node.attribute<int64_t>(name);
  if (number < 1) return invalid("{} {} is not positive", name, number);
  return number;
}

Result<tenon_element> read_element(const NodeReader& node, Name name, ElementSet allowed) {
  const int64_t number =
      node.has_attribute(name) ? node.attribute<int64_t>(name) : node.input(0).element;
  if (number <= TENON_UNDEFINED || number > INT32_MAX)
    return invalid("{} is not an element type", number);
  const auto element = static_cast<tenon_element>(number);
  if (!elements::any.contains(element))
    return fail(TENON_UNSUPPORTED, "the element type {} (number {}) is not supported",
                tenon_element_name(element), number);
  if (!allowed.contains(element))
    return invalid("its output cannot be {}", tenon_element_name(element));
  return element;
}

tenon_element accumulator_type(tenon_element element) {
  return element == TENON_FLOAT16 || element == TENON_BFLOAT16 ? TENON_FLOAT32 : element;
}

ValueId cast(DecompositionBuilder& node, ValueId value, tenon_element from, tenon_element to) {
  return from == to ? value : node.apply("Cast", {value}, {{"to", int64_t{to}}});
}

ValueId to_accumulator(DecompositionBuilder& node, size_t input) {
  return cast(node, node.value(input), node.input(input).element,
              accumulator_type(node.input(0).element));
}

ValueId from_accumulator(DecompositionBuilder& node, ValueId result) {
  const tenon_element element = node.input(0).element;
  return cast(node, result, accumulator_type(element), element);
}

Dims known_dims(DecompositionBuilder& node, ValueId value, const Dims& axes) {
  Dims known(axes.size(), open_dim);
  if (!value || !node.builder().type(value).has_rank) return known;
  for (size_t i = 0; i < axes.size(); ++i) known[i] = node.builder().type(value).dims[axes[i]];
  return known;
}

ValueId dims_tensor(DecompositionBuilder& node, ValueId value, const Dims& axes) {
  if (const Dims known = known_dims(node, value, axes); is_fixed(known)) return node.list(known);
  const ValueId shape = node.apply("Shape", {value});
  return node.apply("Gather", {shape, node.list(axes)});
}

}  // namespace tenon::core::ops
