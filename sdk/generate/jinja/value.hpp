// The values of a template, which behave as Python's do.
#pragma once

#include <array>
#include <memory>

#include "base/text.hpp"
#include "jinja/fault.hpp"

namespace tenon::generate::jinja {

class Value;
using Items = std::vector<Value>;

/// Immutable, and cheap to copy.
class Value {
 public:
  enum class Kind : uint8_t {
    undefined,
    none,
    boolean,
    integer,
    real,
    string,
    list,
    tuple,
    view,       ///< What range() and a dict's methods give. It can be measured and iterated.
    generator,  ///< What select() and the like give. It can be iterated once.
    dict,
    space,     ///< A namespace(), by its index in the renderer.
    function,  ///< A macro or a global function, by its index in the renderer.
  };

  Value() = default;
  Value(bool value) : kind_(Kind::boolean), integer_(value) {}
  Value(int64_t value) : kind_(Kind::integer), integer_(value) {}
  Value(Text text);
  Value(const char*) = delete;
  static Value none() { return handle(Kind::none, 0); }
  static Value real(double value);
  static Value handle(Kind kind, size_t index);
  /// A dict's items are its keys and values in turn.
  static Value container(Kind kind, Items items);

  Kind kind() const { return kind_; }
  bool is(auto... kinds) const { return ((kind_ == kinds) || ...); }
  bool is_defined() const { return kind_ != Kind::undefined; }
  bool is_integer() const { return is(Kind::boolean, Kind::integer); }
  bool is_number() const { return is_integer() || is(Kind::real); }
  bool is_container() const { return kind_ >= Kind::list && kind_ <= Kind::dict; }
  const char* type_name() const;

  /// These reject a value of another kind.
  int64_t integer() const;
  double number() const;
  const Text& text() const;
  const Items& items() const;
  size_t index() const { return static_cast<size_t>(integer_); }

  bool is_true() const;
  /// What a loop over the value visits.
  Items iterate() const;
  size_t length() const;
  /// A dict's value for `key`, or null.
  const Value* find(std::string_view key) const;

  /// The bytes that the value takes, without and with what its items hold.
  size_t size() const;
  size_t deep_size() const;

  bool operator==(const Value& other) const;

 private:
  struct Contents;

  Kind kind_ = Kind::undefined;
  int64_t integer_ = 0;
  std::shared_ptr<Contents> contents_;
};

using Kind = Value::Kind;

/// Adds a key to the items of a dict, or replaces its value.
void set_entry(Items& entries, Value key, Value value);

using NamedValue = std::pair<std::string, Value>;

/// The arguments of a call.
struct Arguments {
  Items positional{};
  std::vector<NamedValue> named{};

  /// Returns a value for each parameter, undefined if none is given.
  Items bind(Span<const std::string_view> parameters) const;
  template <class... Names>
  std::array<Value, sizeof...(Names)> take(Names... names) const {
    const std::array<std::string_view, sizeof...(Names)> parameters{names...};
    std::array<Value, sizeof...(Names)> values;
    std::ranges::move(bind(parameters), values.begin());
    return values;
  }
};

}  // namespace tenon::generate::jinja
