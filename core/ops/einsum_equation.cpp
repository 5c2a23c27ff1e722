#include "ops/einsum_equation.hpp"

#include <algorithm>

namespace tenon::core::ops {
namespace {

constexpr std::string_view ellipsis = "...";
// The decomposition takes time cubic in the rank.
constexpr size_t max_rank = 128;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// An ellipsis, if there is one, stands for `hidden` axes.
Result<Labels> parse_term(std::string_view term, int64_t hidden) {
  const size_t dots = term.find(ellipsis);
  Labels labels;
  for (size_t at = 0; at < term.size(); ++at) {
    if (at == dots) {
      for (int64_t label = -hidden; label < 0; ++label) labels.push_back(label);
      at += ellipsis.size() - 1;
    } else if (is_letter(term[at])) {
      labels.push_back(term[at]);
    } else {
      return invalid("'{}' may hold only letters and one ellipsis", term);
    }
  }
  return labels;
}

Result<std::vector<Labels>> parse_inputs(std::string_view text, const std::vector<Dims>& shapes) {
  if (const int64_t terms = std::ranges::count(text, ',') + 1; terms != std::ssize(shapes))
    return invalid("it has {} terms for {} inputs", terms, shapes.size());
  std::vector<Labels> inputs;
  for (const Dims& dims : shapes) {
    if (dims.size() > max_rank)
      return fail(TENON_UNSUPPORTED, "an input has over {} axes", max_rank);
    const std::string_view term = text.substr(0, text.find(','));
    text.remove_prefix(std::min(term.size() + 1, text.size()));
    TRY_ASSIGN(inputs.emplace_back(),
               parse_term(term, std::ssize(dims) - std::ranges::count_if(term, is_letter)));
    if (inputs.back().size() != dims.size())
      return invalid("'{}' does not fit an input of shape {}", term, to_string(dims));
  }
  return inputs;
}

// The output of an equation without "->": the ellipsis, then the letters used once, in ASCII order.
Labels implied_output(const Labels& sorted) {
  Labels output;
  for (auto at = sorted.begin(); at != sorted.end();) {
    const auto next = std::upper_bound(at, sorted.end(), *at);
    if (*at < 0 || next - at == 1) output.push_back(*at);
    at = next;
  }
  return output;
}

Result<Labels> parse_output(std::string_view term, const Labels& sorted) {
  TRY_ASSIGN(Labels output, parse_term(term, sorted.empty() ? 0 : -sorted.front()));
  for (const int64_t label : output) {
    if (label < 0) continue;
    if (!std::ranges::binary_search(sorted, label))
      return invalid("no input has the label '{}'", static_cast<char>(label));
    if (std::ranges::count(output, label) > 1)
      return invalid("the output has the label '{}' twice", static_cast<char>(label));
  }
  return output;
}

}  // namespace

Result<Equation> Equation::parse(std::string text, const std::vector<Dims>& shapes) {
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  Equation equation;
  TRY_ASSIGN(equation.inputs, parse_inputs(text.substr(0, arrow), shapes));
  Labels all;
  for (const Labels& labels : equation.inputs) all.insert(all.end(), labels.begin(), labels.end());
  std::ranges::sort(all);
  TRY_ASSIGN(equation.output, arrow == std::string::npos
                                  ? implied_output(all)
                                  : parse_output(text.substr(arrow + 2), all));
  return equation;
}

}  // namespace tenon::core::ops
