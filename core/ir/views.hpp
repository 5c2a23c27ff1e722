// Exposes the IR as the C structs that plugins and applications read. A view holds pointers to its
// own members, so it cannot be copied or moved.
#pragma once

#include <deque>
#include <forward_list>

#include "ir/graph.hpp"

namespace tenon::core {

class NonCopyable {
 public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

/// The result points into `parameters`.
tenon_quantization view_of(const Quantization& parameters);

/// A tenon_tensor_type that owns a copy of its TensorType.
class TypeView : NonCopyable {
 public:
  explicit TypeView(TensorType type, std::vector<std::string> dim_names = {});
  const tenon_tensor_type* get() const { return &view_; }
  const TensorType& type() const { return type_; }
  /// `dims` must have the current rank.
  void set_dims(DimsView dims);
  void assign(const TensorType& type);

 private:
  void update_view();

  TensorType type_;
  std::vector<std::string> dim_names_;
  std::vector<const char*> name_pointers_;
  tenon_quantization quantization_{};
  tenon_tensor_type view_{};
};

/// A tenon_value that owns a copy of its Value. GraphView fills in the producer and consumers.
class ValueView : NonCopyable {
 public:
  ValueView(ValueId id, const Value& value, std::vector<std::string> dim_names = {});
  tenon_value* get() { return &view_; }
  const tenon_value* get() const { return &view_; }
  /// Updates the type and the contents.
  void refresh(const Value& value);

 private:
  void update_data();

  std::string name_;
  std::optional<Constant> data_;
  TypeView type_;
  tenon_value view_{};
};

/// The C structs for a whole graph, which must outlive the view. Only types, contents and canonical
/// attributes may change in the graph, and each change needs a call to refresh().
class GraphView : NonCopyable {
 public:
  explicit GraphView(const Graph& graph);

  const Graph& graph() const { return *graph_; }
  /// Null for an omitted operand.
  const tenon_value* value(ValueId id) const { return id ? values_[id.value()].get() : nullptr; }
  const tenon_node* node(NodeId id) const { return &nodes_[id.value()].view; }
  std::vector<const tenon_value*> values(std::span<const ValueId> ids) const;
  std::vector<const tenon_node*> nodes(std::span<const NodeId> ids) const;

  void refresh(ValueId id);
  void refresh(NodeId id);

 private:
  struct NodeView {
    tenon_node view{};
    std::vector<const tenon_value*> inputs;
    std::vector<const tenon_value*> outputs;
    std::vector<tenon_attribute> attributes;
    std::vector<const tenon_attribute*> attribute_pointers;
    std::forward_list<TypeView> attribute_types;
    std::forward_list<std::vector<const char*>> attribute_strings;

    void add(const Attribute& attribute);
  };

  void add_node(NodeId id);

  const Graph* graph_;
  std::deque<ValueView> values_;
  std::vector<NodeView> nodes_;
  std::vector<std::vector<const tenon_node*>> consumers_;
};

}  // namespace tenon::core
