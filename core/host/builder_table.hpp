#pragma once

#include <map>

#include "ir/builder.hpp"
#include "ir/views.hpp"

namespace tenon::core {

using MappedFiles = std::vector<std::shared_ptr<const MappedFile>>;

/// A GraphBuilder behind the tenon_builder that applications and importers call.
class BuilderTable : Pinned {
 public:
  BuilderTable();

  const tenon_builder* table() const { return &table_; }
  static BuilderTable& of(void* self) { return *static_cast<BuilderTable*>(self); }

  /// Constants that lie in this file are borrowed rather than copied.
  void add_file(std::shared_ptr<const MappedFile> file) { files_.push_back(std::move(file)); }
  const MappedFiles& files() const { return files_; }
  const Graph& graph() const { return builder_.graph(); }

 private:
  Result<Constant> contents(const tenon_new_value& value) const;
  Result<ValueId> add_input(const tenon_new_value& value);
  Result<ValueId> add_constant(const tenon_new_value& value);
  Result<> add_node(const tenon_new_node& node, tenon_value_id* out);
  const tenon_value* describe(ValueId value) noexcept;

  template <Result<ValueId> (BuilderTable::*Add)(const tenon_new_value&)>
  static tenon_status add_value(void* self, const tenon_new_value* value, tenon_value_id* out,
                                const tenon_sink* errors);

  GraphBuilder builder_;
  MappedFiles files_;
  std::map<ValueId, ValueView> described_;
  tenon_builder table_;
};

}  // namespace tenon::core
