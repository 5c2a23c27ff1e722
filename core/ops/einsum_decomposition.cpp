#include "ops/einsum_decomposition.hpp"

#include <algorithm>

#include "ops/shape_utils.hpp"

namespace tenon::core::ops {
namespace {

bool has(const Labels& labels, int64_t label) { return std::ranges::count(labels, label) > 0; }

Labels within(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return !has(others, label); });
  return labels;
}

Labels without(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](int64_t label) { return has(others, label); });
  return labels;
}

Labels operator+(Labels first, const Labels& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Term {
  Dims axes_of(const Labels& wanted) const {
    Dims axes;
    for (const int64_t label : wanted)
      axes.push_back(std::ranges::find(labels, label) - labels.begin());
    return axes;
  }

  ValueId value;
  Labels labels;
};

class Contraction {
 public:
  explicit Contraction(DecompositionBuilder& node) : node_(&node) {}

  /// Takes diagonals until no label is repeated.
  Term diagonals(Term term) {
    for (int64_t second = std::ssize(term.labels); second-- > 0;) {
      const int64_t first = term.axes_of({term.labels[second]})[0];
      if (first != second) return diagonals(diagonal(term, first, second));
    }
    return term;
  }

  /// Sums over the labels that are not `needed`.
  Term summed(const Term& term, const Labels& needed) {
    const Dims axes = term.axes_of(without(term.labels, needed));
    if (axes.empty()) return term;
    return {node_->apply("ReduceSum", {term.value, node_->list(axes)}, {{"keepdims", 0}}),
            within(term.labels, needed)};
  }

  Term contract_pair(const Term& first, const Term& second, const Labels& needed) {
    const Term a = summed(first, needed + second.labels);
    const Term b = summed(second, needed + first.labels);
    const Labels shared = within(a.labels, b.labels);
    const Labels batch = within(shared, needed);
    const Labels inner = without(shared, needed);
    const Labels rows = without(a.labels, shared);
    const Labels columns = without(b.labels, shared);
    if (inner.empty()) {
      const Labels all = a.labels + columns;
      const ValueId left = aligned(a, all);
      return {node_->apply("Mul", {left, aligned(b, all)}), all};
    }
    const ValueId left = matrices(stretched(a, b, inner), batch, rows, inner);
    const ValueId right = matrices(stretched(b, a, inner), batch, inner, columns);
    Term result{node_->apply("MatMul", {left, right}), batch + rows + columns};
    if (rows.size() != 1 || columns.size() != 1)
      result.value =
          reshaped(result.value, {dims_tensor(*node_, result.value, axis_range(0, batch.size())),
                                  dims_of(a, rows), dims_of(b, columns)});
    return result;
  }

  ValueId ordered(const Term& term, const Labels& order) {
    return transposed(term.value, term.axes_of(order));
  }

 private:
  ValueId transposed(ValueId value, const Dims& perm) {
    return std::ranges::is_sorted(perm) ? value
                                        : node_->apply("Transpose", {value}, {{"perm", perm}});
  }

  ValueId reshaped(ValueId value, std::vector<ValueId> parts) {
    const ValueId shape = node_->apply("Concat", std::move(parts), {{"axis", 0}});
    return node_->apply("Reshape", {value, shape}, {{"allowzero", 1}});
  }

  ValueId dims_of(const Term& term, const Labels& labels) {
    return dims_tensor(*node_, term.value, term.axes_of(labels));
  }

  ValueId size_of(const Term& term, const Labels& labels) {
    return labels.empty() ? node_->list({1}) : node_->apply("ReduceProd", {dims_of(term, labels)});
  }

  // The diagonal of a flattened n x n matrix is every (n + 1)th element.
  Term diagonal(const Term& term, int64_t first, int64_t second) {
    const Dims others = without(axis_range(0, term.labels.size()), {first, second});
    const ValueId side = dims_tensor(*node_, term.value, {first});
    const ValueId area = node_->apply("Mul", {side, side});
    const ValueId squares = transposed(term.value, others + Dims{first, second});
    const ValueId flat = reshaped(squares, {dims_tensor(*node_, term.value, others), area});
    const ValueId step = node_->apply("Add", {side, node_->list({1})});
    Term result{node_->apply("Slice", {flat, node_->list({0}), area, node_->list({-1}), step})};
    for (const int64_t axis : others + Dims{first}) result.labels.push_back(term.labels[axis]);
    return result;
  }

  // Transposes and unsqueezes the term to have one axis per label of `all`, for broadcasting.
  ValueId aligned(const Term& term, const Labels& all) {
    const ValueId value = ordered(term, within(all, term.labels));
    const Dims missing = Term{{}, all}.axes_of(without(all, term.labels));
    return missing.empty() ? value : node_->apply("Unsqueeze", {value, node_->list(missing)});
  }

  // MatMul does not broadcast its reduction axis. So if an `inner` dimension may be 1 here but not
  // in `other`, expand it first.
  Term stretched(const Term& term, const Term& other, const Labels& inner) {
    const Dims own = known_dims(*node_, term.value, term.axes_of(inner));
    const Dims theirs = known_dims(*node_, other.value, other.axes_of(inner));
    if (std::ranges::equal(own, theirs,
                           [](int64_t a, int64_t b) { return !may_equal(a, 1) || b == 1; }))
      return term;
    const Labels order = without(term.labels, inner) + inner;
    const ValueId value = ordered(term, order);
    return {node_->apply("Expand", {value, dims_of(other, inner)}), order};
  }

  // Reshapes the term to [batch..., rows, columns], merging all row and all column labels.
  ValueId matrices(const Term& term, const Labels& batch, const Labels& rows,
                   const Labels& columns) {
    const ValueId value = ordered(term, batch + rows + columns);
    if (rows.size() == 1 && columns.size() == 1) return value;
    return reshaped(value, {dims_of(term, batch), size_of(term, rows), size_of(term, columns)});
  }

  DecompositionBuilder* node_;
};

}  // namespace

ValueId contract(DecompositionBuilder& node, const Equation& equation) {
  // needed[i] holds the labels that the output or an input after i still uses.
  std::vector<Labels> needed(equation.inputs.size(), equation.output);
  for (size_t i = needed.size() - 1; i > 0; --i)
    needed[i - 1] = needed[i] + without(equation.inputs[i], needed[i]);

  Contraction steps(node);
  const auto operand = [&](size_t i) {
    return steps.diagonals({node.value(i), equation.inputs[i]});
  };
  Term result = operand(0);
  for (size_t i = 1; i < needed.size(); ++i)
    result = steps.contract_pair(result, operand(i), needed[i]);
  const ValueId output = steps.ordered(steps.summed(result, equation.output), equation.output);
  return output == node.value(0) ? node.apply("Identity", {output}) : output;
}

}  // namespace tenon::core::ops
