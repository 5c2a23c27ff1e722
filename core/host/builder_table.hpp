#pragma once

#include <map>

#include "base/limits.hpp"
#include "ir/builder.hpp"
#include "ir/views.hpp"

namespace tenon::core {

using MappedFiles = std::vector<std::shared_ptr<const MappedFile>>;

class PluginOperators;

/// A GraphBuilder behind the tenon_builder that applications and importers call.
class BuilderTable : NonCopyable {
 public:
  /// A branch or a body has the builder around it as its `parent`.
  explicit BuilderTable(BuilderTable* parent = nullptr);
  /// An importer's builder knows its runtime, so it holds to the limits as the graph grows.
  BuilderTable(const Limits& limits, PluginOperators& operators);

  /// Of all that has been added, in subgraphs too.
  [[nodiscard]] Result<> check_within(const Limits& limits) const;

  const tenon_builder* table() const { return &table_; }
  static BuilderTable& of(void* self) { return *static_cast<BuilderTable*>(self); }

  /// Constants that lie in this file are borrowed rather than copied.
  void add_file(std::shared_ptr<const MappedFile> file) { files_.push_back(std::move(file)); }
  const MappedFiles& files() const { return root_->files_; }

  /// The graph as it stands. The states come after the other inputs, and their next values after
  /// the other outputs.
  Graph finish() const;
  size_t state_count() const { return next_values_.size(); }

 private:
  const Graph& graph() const { return builder_.graph(); }
  Result<Constant> contents(const tenon_new_value& value);
  Result<ValueId> add_input(const tenon_new_value& value);
  Result<ValueId> add_constant(const tenon_new_value& value);
  Result<ValueId> add_state(const tenon_new_value& value);
  Result<> set_state(ValueId state, ValueId next);
  Result<> add_graph(const tenon_builder*& out);
  Result<Subgraph> find_graph(const void* table) const;
  Result<> add_node(const tenon_new_node& node, tenon_value_id* out);
  void add_value_views();

  template <Result<ValueId> (BuilderTable::*Add)(const tenon_new_value&)>
  static tenon_status add_value(void* self, const tenon_new_value* value, tenon_value_id* out,
                                const tenon_sink* errors);

  BuilderTable* root_;
  uint64_t depth_;
  // These five are used in the root only.
  Limits limits_{UINT64_MAX, Limits::deepest_nesting, UINT64_MAX, UINT64_MAX};
  PluginOperators* operators_ = nullptr;
  uint64_t node_count_ = 0;
  uint64_t greatest_depth_ = 0;
  uint64_t copied_bytes_ = 0;
  GraphBuilder builder_;
  std::map<ValueId, ValueId> next_values_;                       ///< For each state.
  std::map<const void*, std::unique_ptr<BuilderTable>> nested_;  ///< By their tables.
  MappedFiles files_;
  std::deque<ValueView> views_;  ///< By their ids.
  tenon_builder table_;
};

}  // namespace tenon::core
