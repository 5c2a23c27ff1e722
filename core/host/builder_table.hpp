#pragma once

#include <map>

#include "base/limits.hpp"
#include "host/metadata.hpp"
#include "host/parameter_store.hpp"
#include "ir/builder.hpp"
#include "ir/views.hpp"

namespace tenon::core {

class PluginOperators;

/// Implements the C tenon_builder table, which applications and importers call, on a GraphBuilder.
class BuilderTable : NonCopyable {
 public:
  /// For an If or Loop subgraph, `parent` is the builder of the enclosing graph.
  explicit BuilderTable(BuilderTable* parent = nullptr);
  /// For importers: enforces the runtime's limits while the graph is being built.
  BuilderTable(const Limits& limits, PluginOperators& operators);

  /// Checks the node count and nesting depth, including subgraphs.
  [[nodiscard]] Result<> check_within(const Limits& limits) const;

  const tenon_builder* table() const { return &table_; }
  static BuilderTable& of(void* self) { return *static_cast<BuilderTable*>(self); }

  /// Constants that lie in this file are borrowed rather than copied.
  void add_file(std::shared_ptr<const MappedFile> file) { files_.push_back(std::move(file)); }
  const MappedFiles& files() const { return root_->files_; }

  /// Returns a copy of the graph, with the states as its last inputs and their next values as its
  /// last outputs.
  Graph finish() const;
  size_t state_count() const { return next_values_.size(); }
  const Metadata& metadata() const { return metadata_; }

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
  // These five members are used only in the root builder, not in those of subgraphs.
  Limits limits_{UINT64_MAX, Limits::deepest_nesting, UINT64_MAX, UINT64_MAX};
  PluginOperators* operators_ = nullptr;
  uint64_t node_count_ = 0;
  uint64_t greatest_depth_ = 0;
  uint64_t copied_bytes_ = 0;
  GraphBuilder builder_;
  std::map<ValueId, ValueId> next_values_;                       ///< Keyed by state.
  std::map<const void*, std::unique_ptr<BuilderTable>> nested_;  ///< Keyed by table address.
  MappedFiles files_;
  ParameterStore parameters_{files_};
  Metadata metadata_;
  std::deque<ValueView> views_;  ///< Indexed by value id.
  tenon_builder table_;
};

}  // namespace tenon::core
