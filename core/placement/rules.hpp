// Manual placement: which backend the user wants first for a node.
#pragma once

#include <set>
#include <unordered_map>

#include "placement/placement.hpp"

namespace tenon::core {

/// Whether the text fits a pattern in which * is any text and ? any one character.
bool matches_pattern(std::string_view pattern, std::string_view text);

/// Rules speak of the model's nodes, and hold for all that the passes make of those. Finding a
/// node's rule takes about as long among thousands of rules as among a few.
class Rules {
 public:
  /// A later rule overrides an earlier one of its kind.
  void add_for_operator(const std::string& op, BackendId backend);
  void add_for_nodes(const std::string& pattern, BackendId backend);

  /// Looks up the names of the model's nodes once and for all.
  void bind(const Graph& model);

  /// Nothing for a node without a rule. The result borrows from this object.
  std::optional<Preference> find(const Node& node) const;

  /// A warning for each rule that can move no node: none of the model's, and none that `find` has
  /// met. With `may_add_nodes`, the passes are yet to see part of the model.
  std::vector<std::string> warnings(bool may_add_nodes) const;

 private:
  using RuleId = Index<struct RuleTag>;
  struct Rule {
    std::string subject;
    BackendId backend;
    std::string label;
    mutable bool is_used = false;
    std::string core_op;  ///< Of a node that it matches, but that no backend is offered.
  };

  std::vector<RuleId> all_for_name(const std::string& name) const;
  RuleId for_name(const std::string& name) const;
  RuleId for_operator(std::string_view op) const;
  void note_match(RuleId id, const Node& node);

  IndexedVector<RuleId, Rule> rules_;
  std::unordered_map<std::string, RuleId> by_operator_;
  std::unordered_map<std::string, RuleId> by_name_;  ///< What `bind` found.
  /// Each pattern, under its longest stretch of plain text.
  std::unordered_map<std::string, std::vector<RuleId>> patterns_;
  std::set<std::string> operators_;   ///< The model's.
  std::set<size_t> literal_lengths_;  ///< Of the patterns that have wildcards.
};

}  // namespace tenon::core
