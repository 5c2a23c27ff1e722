#include "placement/rules.hpp"

#include <algorithm>

#include "ops/catalog.hpp"
#include "passes/layout.hpp"

namespace tenon::core {
namespace {

// Strips the domain and layout suffix: "tenon.ConvChannelsLast" becomes "Conv".
std::string plain_name(std::string_view op) {
  return std::string(without_channel_order(op.substr(op.rfind('.') + 1)));
}

bool is_known_operator(std::string_view op) {
  return std::ranges::any_of(all_schemas(), [name = plain_name(op)](const OpSchema* schema) {
    return schema->op.name == name;
  });
}

std::string_view longest_literal(std::string_view pattern) {
  std::string_view longest;
  for (size_t start = 0, end = 0; start < pattern.size(); start = end + 1) {
    end = std::min(pattern.find_first_of("*?", start), pattern.size());
    if (end - start > longest.size()) longest = pattern.substr(start, end - start);
  }
  return longest;
}

// The offset of the next UTF-8 character after the one at `at`.
size_t next_character(std::string_view text, size_t at) {
  ++at;
  while (at < text.size() && (static_cast<unsigned char>(text[at]) & 0xc0U) == 0x80U) ++at;
  return at;
}

}  // namespace

// Backtracks only to the last star, so no pattern takes exponential time.
bool matches_pattern(std::string_view pattern, std::string_view text) {
  size_t in_pattern = 0;
  size_t after_star = 0;
  size_t star_end = 0;
  for (size_t in_text = 0; in_text < text.size();) {
    const std::string_view rest = pattern.substr(in_pattern);
    if (rest.starts_with('*')) {
      after_star = ++in_pattern;
      star_end = in_text;
    } else if (rest.starts_with('?') || rest.starts_with(text[in_text])) {
      in_text = rest[0] == '?' ? next_character(text, in_text) : in_text + 1;
      ++in_pattern;
    } else if (after_star > 0) {
      in_pattern = after_star;
      in_text = star_end = next_character(text, star_end);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', in_pattern) == std::string_view::npos;
}

void Rules::add_for_operator(const std::string& op, BackendId backend) {
  RuleId& latest = by_operator_[plain_name(op)];
  if (latest) rules_[latest].is_used = true;  // Do not warn that an overridden rule is unused.
  latest = rules_.push({op, backend, "rule for operator " + op});
}

void Rules::add_for_nodes(const std::string& pattern, BackendId backend) {
  const std::string literal(longest_literal(pattern));
  patterns_[literal].push_back(rules_.push({pattern, backend, "rule for nodes " + pattern}));
  if (literal != pattern) literal_lengths_.insert(literal.size());
}

std::vector<Rules::RuleId> Rules::all_for_name(const std::string& name) const {
  std::vector<RuleId> matching;
  const auto try_literal = [&](const std::string& literal) {
    const auto found = patterns_.find(literal);
    if (found == patterns_.end()) return;
    for (const RuleId id : found->second)
      if (matches_pattern(rules_[id].subject, name)) matching.push_back(id);
  };
  try_literal(name);
  for (const size_t length : literal_lengths_)
    for (size_t at = 0; at + length <= name.size() && (length > 0 || at == 0); ++at)
      try_literal(name.substr(at, length));
  return matching;
}

Rules::RuleId Rules::for_name(const std::string& name) const {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  const std::vector<RuleId> matching = all_for_name(name);
  return matching.empty() ? RuleId() : std::ranges::max(matching);
}

Rules::RuleId Rules::for_operator(std::string_view op) const {
  const auto found = by_operator_.find(plain_name(op));
  return found == by_operator_.end() ? RuleId() : found->second;
}

void Rules::note_match(RuleId id, const Node& node) {
  if (kind_of(node.op) == OpKind::control) {
    rules_[id].core_op = node.op.name;
  } else {
    rules_[id].is_used = true;
  }
}

void Rules::bind(const Graph& model) {
  if (rules_.size() == 0) return;
  for (const Node& node : model.nodes) {
    operators_.insert(plain_name(node.op.name));
    if (const RuleId id = for_operator(node.op.name)) note_match(id, node);
    const std::vector<RuleId> matching = all_for_name(node.name);
    for (const RuleId id : matching) note_match(id, node);
    by_name_[node.name] = matching.empty() ? RuleId() : std::ranges::max(matching);
    for (const Attribute& attribute : node.attributes)
      if (const auto* inner = std::get_if<Subgraph>(&attribute.value)) bind(**inner);
  }
}

std::vector<std::string> Rules::warnings(bool may_add_nodes) const {
  std::vector<std::string> warnings;
  for (const RuleId id : rules_.ids()) {
    const Rule& rule = rules_[id];
    const bool is_for_operator = for_operator(rule.subject) == id;
    if (rule.is_used) continue;
    if (!rule.core_op.empty()) {
      warnings.push_back(formatted(
          "the {} has no effect, as the core runs {} itself; give rules for the nodes inside it",
          rule.label, rule.core_op));
    } else if (!is_for_operator) {
      warnings.push_back(formatted("the {} matches no node of the model", rule.label));
    } else if (!may_add_nodes || !is_known_operator(rule.subject)) {
      warnings.push_back(
          formatted("the {} matches no node of the model; {}", rule.label,
                    suggestion(rule.subject, {operators_.begin(), operators_.end()})));
    }
  }
  return warnings;
}

std::optional<Preference> Rules::find(const Node& node) const {
  if (rules_.size() == 0) return std::nullopt;
  const RuleId own = for_operator(node.op.name);
  if (own && kind_of(node.op) != OpKind::control) rules_[own].is_used = true;
  RuleId id = for_name(node.origin->name);
  if (!id) {
    const RuleId inherited = for_operator(node.origin->op);
    id = own && inherited ? std::max(own, inherited) : own ? own : inherited;
  }
  if (!id) return std::nullopt;
  // A Transpose that a pass added follows its node's rule if it can, but may go elsewhere.
  return Preference{rules_[id].backend, rules_[id].label, id == own || !is_added_transpose(node)};
}

}  // namespace tenon::core
