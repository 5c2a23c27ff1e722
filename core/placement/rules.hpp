// Manual placement: which backend the user wants first for a node.
#pragma once

#include <set>
#include <unordered_map>

#include "placement/placement.hpp"

namespace tenon::core {

/// Glob matching, where * matches any text and ? any one character.
bool matches_pattern(std::string_view pattern, std::string_view text);

/// A rule matches nodes of the original model, and applies to every node that passes derive from
/// them. Rules are indexed, so lookup stays fast with thousands of them.
class Rules {
 public:
  /// A later rule overrides an earlier one of its kind.
  void add_for_operator(const std::string& op, BackendId backend);
  void add_for_nodes(const std::string& pattern, BackendId backend);

  /// Matches the model's nodes against the rules once, and caches the results.
  void bind(const Graph& model);

  /// Returns nullopt if no rule matches. The result borrows from this object.
  std::optional<Preference> find(const Node& node) const;

  /// Returns a warning for each rule that has matched no node in bind() or find(). Set
  /// `may_add_nodes` if passes have yet to run on part of the model, and so may add operators.
  std::vector<std::string> warnings(bool may_add_nodes) const;

 private:
  using RuleId = Index<struct RuleTag>;
  struct Rule {
    std::string subject;
    BackendId backend;
    std::string label;
    mutable bool is_used = false;
    std::string core_op;  ///< Set if it matches an If or Loop, which the core runs itself.
  };

  std::vector<RuleId> all_for_name(const std::string& name) const;
  RuleId for_name(const std::string& name) const;
  RuleId for_operator(std::string_view op) const;
  void note_match(RuleId id, const Node& node);

  IndexedVector<RuleId, Rule> rules_;
  std::unordered_map<std::string, RuleId> by_operator_;
  std::unordered_map<std::string, RuleId> by_name_;  ///< The matches that bind() cached.
  /// Node patterns, keyed by their longest substring without wildcards.
  std::unordered_map<std::string, std::vector<RuleId>> patterns_;
  std::set<std::string> operators_;   ///< The operators in the model.
  std::set<size_t> literal_lengths_;  ///< The key lengths of the patterns that have wildcards.
};

}  // namespace tenon::core
