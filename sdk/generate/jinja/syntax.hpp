// A parsed template.
#pragma once

#include "jinja/value.hpp"

namespace tenon::generate::jinja {

struct Expression {
  enum class Type {
    literal,      ///< `value`
    variable,     ///< `name`
    container,    ///< The operands, as a list, tuple or dict like `value`.
    attribute,    ///< a.name
    item,         ///< a[b]
    slice,        ///< a[b:c:d]
    call,         ///< name(a, ...)
    method,       ///< a.name(b, ...)
    filter,       ///< a | name(b, ...)
    test,         ///< a is name(b, ...)
    unary,        ///< name a
    binary,       ///< a name b
    logical,      ///< a name b, where b is evaluated only if it is needed.
    conditional,  ///< a if b else c
  };

  Type type = Type::literal;
  std::string name{};
  Value value{};
  std::vector<Expression> operands{};
  std::vector<std::string> keywords{};  ///< The names of a call's last operands.
  size_t height = 0;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Type {
    output,         ///< {{ a }}
    branch,         ///< if a: block 0, elif b: block 1, ..., else: the last block
    loop,           ///< for names in a if b: block 0, else: block 1
    assign,         ///< set names = a
    assign_member,  ///< set name0.name1 = a
    capture,        ///< set name: block 0
    macro,          ///< macro name0(name1, ...): block 0. The expressions are the last defaults.
    group,          ///< Block 0, in a scope of its own.
    break_loop,
    continue_loop,
  };

  Type type = Type::output;
  size_t line = 0;
  std::vector<std::string> names{};
  std::vector<Expression> expressions{};
  std::vector<Block> blocks{};
};

/// Throws Fault.
Block parse(std::string_view source);

}  // namespace tenon::generate::jinja
