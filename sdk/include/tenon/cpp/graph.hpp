// Read-only views of a graph. Each is valid for as long as the C struct that it wraps.
#pragma once

#include <tenon/graph.h>
#include <tenon/cpp/tensor_type.hpp>

#include <cstring>

namespace tenon {

class Node;
using NodeList = ViewList<Node, tenon_node>;

/// Converts to false if it stands for an omitted optional operand.
class Value {
 public:
  Value() = default;
  explicit Value(const tenon_value* value) : value_(value) {}
  explicit operator bool() const { return value_ != nullptr; }
  bool operator==(const Value& other) const { return value_ == other.value_; }
  bool operator!=(const Value& other) const { return value_ != other.value_; }
  const tenon_value* get() const { return value_; }

  tenon_value_id id() const { return value_->id; }
  std::string_view name() const { return value_->name; }
  TypeView type() const { return TypeView(value_->type); }
  tenon_element element() const { return type().element(); }
  DimsView dims() const { return type().dims(); }
  size_t rank() const { return type().rank(); }

  bool is_constant() const { return (value_->flags & TENON_VALUE_CONSTANT) != 0; }
  bool is_graph_output() const { return (value_->flags & TENON_VALUE_GRAPH_OUTPUT) != 0; }
  bool has_default() const { return (value_->flags & TENON_VALUE_HAS_DEFAULT) != 0; }
  bool is_fed() const { return (value_->flags & TENON_VALUE_FED) != 0; }

  bool has_data() const { return value_->data != nullptr; }
  /// The contents, if known. They may be unaligned.
  Span<const std::byte> bytes() const {
    return {static_cast<const std::byte*>(value_->data), static_cast<size_t>(value_->size)};
  }
  /// One element of the known contents. `T` is the element type.
  template <class T>
  T at(size_t index) const {
    T item;
    std::memcpy(&item, bytes().data() + index * sizeof(T), sizeof(T));
    return item;
  }
  template <class T>
  std::vector<T> to_vector() const {
    std::vector<T> items(bytes().size() / sizeof(T));
    if (!items.empty()) std::memcpy(items.data(), value_->data, items.size() * sizeof(T));
    return items;
  }

  inline Node producer() const;
  NodeList consumers() const { return {value_->consumers, value_->consumer_count}; }

 private:
  const tenon_value* value_ = nullptr;
};

using ValueList = ViewList<Value, tenon_value>;

/// A node's attribute or an item of a model's metadata. Converts to false if there is none.
class AttributeView {
 public:
  explicit AttributeView(const tenon_attribute* attribute) : attribute_(attribute) {}
  explicit operator bool() const { return attribute_ != nullptr; }
  bool is(tenon_attribute_kind kind) const { return attribute_ && attribute_->kind == kind; }

  /// These return zero or empty if it is missing or of another kind.
  int64_t integer() const {
    const auto items = read<int64_t>(TENON_ATTRIBUTE_INT);
    return items.empty() ? 0 : items[0];
  }
  float real() const {
    const auto items = read<float>(TENON_ATTRIBUTE_FLOAT);
    return items.empty() ? 0 : items[0];
  }
  std::string_view text() const {
    const auto items = read<char>(TENON_ATTRIBUTE_STRING);
    return {items.data(), items.size()};
  }
  DimsView integers() const { return read<int64_t>(TENON_ATTRIBUTE_INTS); }
  Span<const float> reals() const { return read<float>(TENON_ATTRIBUTE_FLOATS); }
  Span<const char* const> texts() const { return read<const char*>(TENON_ATTRIBUTE_STRINGS); }

 private:
  template <class T>
  Span<const T> read(tenon_attribute_kind kind) const {
    if (!is(kind)) return {};
    return {static_cast<const T*>(attribute_->data), static_cast<size_t>(attribute_->count)};
  }

  const tenon_attribute* attribute_;
};

class Node {
 public:
  Node() = default;
  explicit Node(const tenon_node* node) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }
  bool operator==(const Node& other) const { return node_ == other.node_; }
  bool operator!=(const Node& other) const { return node_ != other.node_; }
  const tenon_node* get() const { return node_; }

  uint32_t id() const { return node_->id; }
  std::string_view name() const { return node_->name; }
  std::string_view domain() const { return node_->domain; }
  std::string_view op() const { return node_->op; }
  uint32_t version() const { return node_->version; }

  /// Whether the operator is an ONNX or tenon one, at the version that these headers describe. The
  /// two domains have no name in common.
  bool is_standard() const {
    return (domain().empty() && version() == TENON_ONNX_OP_VERSION) ||
           (domain() == TENON_DOMAIN_TENON && version() == TENON_TENON_OP_VERSION);
  }
  bool is(std::string_view standard_op) const { return op() == standard_op && is_standard(); }
  bool is(std::string_view in_domain, std::string_view named, uint32_t at_version) const {
    return op() == named && domain() == in_domain && version() == at_version;
  }

  ValueList inputs() const { return {node_->inputs, node_->input_count}; }
  ValueList outputs() const { return {node_->outputs, node_->output_count}; }
  Value input(size_t index) const { return inputs()[index]; }
  Value output(size_t index = 0) const { return outputs()[index]; }

  /// Null if the node has no such attribute.
  const tenon_attribute* attribute(std::string_view name) const {
    for (const tenon_attribute* item : Span(node_->attributes, node_->attribute_count))
      if (name == item->name) return item;
    return nullptr;
  }
  /// These return zero or empty if the attribute is missing or of another kind.
  int64_t integer(std::string_view name) const { return view(name).integer(); }
  float real(std::string_view name) const { return view(name).real(); }
  std::string_view text(std::string_view name) const { return view(name).text(); }
  DimsView integers(std::string_view name) const { return view(name).integers(); }
  Span<const float> reals(std::string_view name) const { return view(name).reals(); }
  Span<const char* const> texts(std::string_view name) const { return view(name).texts(); }

 private:
  AttributeView view(std::string_view name) const { return AttributeView(attribute(name)); }

  const tenon_node* node_ = nullptr;
};

Node Value::producer() const { return Node(value_->producer); }

}  // namespace tenon
