#pragma once

#include <map>

#include "ir/builder.hpp"
#include "ir/views.hpp"

namespace tenon::core {

using MappedFiles = std::vector<std::shared_ptr<const MappedFile>>;

/// A GraphBuilder behind the tenon_builder that applications and importers call.
class BuilderTable : Pinned {
 public:
  /// A branch or a body has the builder around it as its `parent`.
  explicit BuilderTable(const BuilderTable* parent = nullptr);

  const tenon_builder* table() const { return &table_; }
  static BuilderTable& of(void* self) { return *static_cast<BuilderTable*>(self); }

  /// Constants that lie in this file are borrowed rather than copied.
  void add_file(std::shared_ptr<const MappedFile> file) { files_.push_back(std::move(file)); }
  const MappedFiles& files() const { return parent_ ? parent_->files() : files_; }

  /// The graph as it stands. The states come after the other inputs, and their next values after
  /// the other outputs.
  Graph finish() const;
  size_t state_count() const { return next_values_.size(); }

 private:
  const Graph& graph() const { return builder_.graph(); }
  Result<Constant> contents(const tenon_new_value& value) const;
  Result<ValueId> add_input(const tenon_new_value& value);
  Result<ValueId> add_constant(const tenon_new_value& value);
  Result<ValueId> add_state(const tenon_new_value& value);
  Result<> set_state(ValueId state, ValueId next);
  Result<> add_graph(const tenon_builder*& out);
  Result<Subgraph> find_graph(const void* table) const;
  Result<> add_node(const tenon_new_node& node, tenon_value_id* out);
  const tenon_value* describe(ValueId value) noexcept;

  template <Result<ValueId> (BuilderTable::*Add)(const tenon_new_value&)>
  static tenon_status add_value(void* self, const tenon_new_value* value, tenon_value_id* out,
                                const tenon_sink* errors);

  const BuilderTable* parent_;
  GraphBuilder builder_;
  std::map<ValueId, ValueId> next_values_;                       ///< For each state.
  std::map<const void*, std::unique_ptr<BuilderTable>> nested_;  ///< By their tables.
  MappedFiles files_;
  std::map<ValueId, ValueView> described_;
  tenon_builder table_;
};

}  // namespace tenon::core
