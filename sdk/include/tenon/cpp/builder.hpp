// Builds graphs, for applications and importers alike.
#pragma once

#include <tenon/cpp/graph.hpp>

#include <deque>

namespace tenon {

/// A value of the graph being built. `{}` leaves an optional input out.
struct ValueId {
  tenon_value_id id = TENON_NO_VALUE;
  explicit operator bool() const { return id != TENON_NO_VALUE; }
};

struct TensorAttribute {
  TensorType type;
  std::vector<std::byte> bytes;
};

/// A branch or a loop's body. A Builder from add_graph converts to one.
struct Subgraph {
  const tenon_builder* builder;
};

struct Attribute {
  using Data = std::variant<int64_t, float, std::string, Dims, std::vector<float>,
                            std::vector<std::string>, TensorAttribute, Subgraph>;
  std::string name;
  Data value;
};
using Attributes = std::vector<Attribute>;

/// See tenon_new_value.
struct NewOutput {
  std::string name{};
  std::optional<TensorType> type{};
  bool is_left_out = false;
};

struct NewNode {
  std::string op;
  std::vector<ValueId> inputs{};
  Attributes attributes{};
  std::vector<NewOutput> outputs = std::vector<NewOutput>(1);
  std::string name{};
  std::string domain = TENON_DOMAIN_ONNX;
  /// By default, the version of an ONNX or tenon operator that these headers describe.
  std::optional<uint32_t> version{};
};

namespace detail {

/// Presents an Attribute, which must outlive this object, as a tenon_attribute.
class LentAttribute {
 public:
  explicit LentAttribute(const Attribute& attribute) {
    lent_.name = attribute.name.c_str();
    lent_.kind = static_cast<tenon_attribute_kind>(attribute.value.index() + TENON_ATTRIBUTE_INT);
    std::visit([this](const auto& value) { this->point_at(value); }, attribute.value);
  }
  LentAttribute(const LentAttribute&) = delete;
  LentAttribute& operator=(const LentAttribute&) = delete;

  const tenon_attribute* get() const { return &lent_; }

 private:
  template <class T>
  void point_at(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      point_at(Span(&value, 1));
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      point_at(strings_ = c_strings(value));
    } else if constexpr (std::is_same_v<T, TensorAttribute>) {
      lent_.tensor_type = type_.emplace(value.type).get();
      point_at(value.bytes);
    } else if constexpr (std::is_same_v<T, Subgraph>) {
      point_at(Span(value.builder, 1));
    } else {
      lent_.count = value.size();
      lent_.data = static_cast<const void*>(value.data());
    }
  }

  std::optional<LentType> type_;
  std::vector<const char*> strings_;
  tenon_attribute lent_ = sized<tenon_attribute>();
};

/// Presents a NewNode, which must outlive this object, as a tenon_new_node.
class LentNode {
 public:
  explicit LentNode(const NewNode& node) {
    for (const ValueId input : node.inputs) inputs_.push_back(input.id);
    for (const NewOutput& output : node.outputs)
      output_pointers_.push_back(output.is_left_out ? nullptr : lend(output));
    for (const Attribute& attribute : node.attributes)
      attribute_pointers_.push_back(attributes_.emplace_back(attribute).get());
    node_.name = node.name.c_str();
    node_.domain = node.domain.c_str();
    node_.op = node.op.c_str();
    node_.version =
        node.version.value_or(node.domain.empty() ? TENON_ONNX_OP_VERSION : TENON_TENON_OP_VERSION);
    node_.input_count = count_of(inputs_);
    node_.inputs = inputs_.data();
    node_.output_count = count_of(output_pointers_);
    node_.outputs = output_pointers_.data();
    node_.attribute_count = count_of(attribute_pointers_);
    node_.attributes = attribute_pointers_.data();
  }
  LentNode(const LentNode&) = delete;
  LentNode& operator=(const LentNode&) = delete;

  const tenon_new_node* get() const { return &node_; }

 private:
  const tenon_new_value* lend(const NewOutput& output) {
    tenon_new_value& lent = outputs_.emplace_back(sized<tenon_new_value>());
    lent.name = output.name.c_str();
    if (output.type) lent.type = types_.emplace_back(*output.type).get();
    return &lent;
  }

  std::deque<LentType> types_;
  std::deque<tenon_new_value> outputs_;
  std::deque<LentAttribute> attributes_;
  std::vector<tenon_value_id> inputs_;
  std::vector<const tenon_new_value*> output_pointers_;
  std::vector<const tenon_attribute*> attribute_pointers_;
  tenon_new_node node_ = sized<tenon_new_node>();
};

}  // namespace detail

/// Borrows a tenon_builder, whose comments say what each call does.
class Builder {
 public:
  explicit Builder(const tenon_builder* table) : table_(table) {}
  const tenon_builder* get() const { return table_; }
  operator Subgraph() const { return {table_}; }

  Result<ValueId> add_input(const std::string& name, const TensorType& type,
                            Span<const std::byte> default_bytes = {}) const {
    return add_value(table_->add_input, name, type, default_bytes);
  }

  Result<ValueId> add_constant(const std::string& name, const TensorType& type,
                               Span<const std::byte> bytes) const {
    return add_value(table_->add_constant, name, type, bytes);
  }

  /// An unnamed constant of the given shape.
  template <class T>
  Result<ValueId> constant(const std::vector<T>& items, Dims dims) const {
    return add_constant(
        "", {element_of<T>, std::move(dims)},
        {reinterpret_cast<const std::byte*>(items.data()), items.size() * sizeof(T)});
  }
  template <class T>
  Result<ValueId> constant(const std::vector<T>& items) const {
    return constant(items, {static_cast<int64_t>(items.size())});
  }
  template <class T>
  Result<ValueId> scalar(T item) const {
    return constant(std::vector<T>{item}, {});
  }

  Result<std::vector<ValueId>> add_node(const NewNode& node) const {
    std::vector<tenon_value_id> ids(node.outputs.size());
    TENON_TRY(
        detail::call(table_->add_node, table_->self, detail::LentNode(node).get(), ids.data()));
    std::vector<ValueId> outputs;
    outputs.reserve(ids.size());
    for (const tenon_value_id id : ids) outputs.push_back({id});
    return outputs;
  }

  /// Adds an ONNX operator with one output.
  Result<ValueId> apply(std::string op, std::vector<ValueId> inputs,
                        Attributes attributes = {}) const {
    TENON_TRY_ASSIGN(const auto outputs,
                     add_node({std::move(op), std::move(inputs), std::move(attributes)}));
    return outputs.front();
  }

  Status add_output(const std::string& name, ValueId value) const {
    return detail::call(table_->add_output, table_->self, value.id, name.c_str());
  }

  Result<Builder> add_graph() const {
    const tenon_builder* nested = nullptr;
    TENON_TRY(detail::call(table_->add_graph, table_->self, &nested));
    return Builder(nested);
  }

  Result<ValueId> add_state(const std::string& name, const TensorType& type,
                            Span<const std::byte> initial_bytes = {}) const {
    return add_value(table_->add_state, name, type, initial_bytes);
  }
  Status set_state(ValueId state, ValueId next) const {
    return detail::call(table_->set_state, table_->self, state.id, next.id);
  }

  Status add_metadata(const Attribute& item) const {
    if (!TENON_HAS(tenon_builder, table_, add_metadata))
      return unsupported("this version of tenon keeps no metadata");
    return detail::call(table_->add_metadata, table_->self, detail::LentAttribute(item).get());
  }

  Value describe(ValueId value) const { return Value(table_->describe(table_->self, value.id)); }

 private:
  Result<ValueId> add_value(decltype(tenon_builder::add_input) entry, const std::string& name,
                            const TensorType& type, Span<const std::byte> bytes) const {
    const detail::LentType lent(type);
    const tenon_new_value value{sizeof value, name.c_str(), lent.get(), bytes.data(), bytes.size()};
    ValueId added;
    TENON_TRY(detail::call(entry, table_->self, &value, &added.id));
    return added;
  }

  const tenon_builder* table_;
};

}  // namespace tenon
