#include "jinja/renderer.hpp"

#include <map>

#include "jinja/filters.hpp"
#include "jinja/formatting.hpp"
#include "jinja/globals.hpp"
#include "jinja/operators.hpp"
#include "jinja/strings.hpp"

namespace tenon::generate::jinja {
namespace {

using Variables = std::map<std::string, Value, std::less<>>;

struct Scope {
  const Scope* parent = nullptr;
  Variables variables{};

  Value lookup(std::string_view name) const {
    for (const Scope* scope = this; scope; scope = scope->parent)
      if (const auto found = scope->variables.find(name); found != scope->variables.end())
        return found->second;
    return {};
  }

  /// Unpacks `value` if there are several names.
  void assign(const std::vector<std::string>& names, const Value& value) {
    const Items items = names.size() == 1 ? Items{value} : value.iterate();
    if (items.size() != names.size())
      reject("cannot unpack ", items.size(), " values into ", names.size());
    for (size_t i = 0; i < names.size(); ++i) variables[names[i]] = items[i];
  }
};

Variables variables_in(const Value& dict) {
  Variables variables;
  for (const Value& entry : entries_of(dict))
    variables[std::string(entry.items()[0].text().view())] = entry.items()[1];
  return variables;
}

/// The variable `loop` for one of a loop's items.
Value loop_variable(const Items& items, size_t at) {
  static const Items names{Text("index"),    Text("index0"),    Text("first"),  Text("last"),
                           Text("revindex"), Text("revindex0"), Text("length"), Text("previtem"),
                           Text("nextitem"), Text("depth"),     Text("depth0")};
  const auto index = static_cast<int64_t>(at);
  const int64_t length = std::ssize(items);
  const bool is_last = index + 1 == length;
  const Value values[] = {index + 1,
                          index,
                          index == 0,
                          is_last,
                          length - index,
                          length - index - 1,
                          length,
                          at > 0 ? items[at - 1] : Value(),
                          is_last ? Value() : items[at + 1],
                          int64_t{1},
                          int64_t{0}};
  Items entries;
  for (size_t i = 0; i < names.size(); ++i) entries.insert(entries.end(), {names[i], values[i]});
  return Value::container(Kind::dict, std::move(entries));
}

class Renderer {
 public:
  explicit Renderer(const Value& variables) : top_{nullptr, variables_in(variables)} {
    for (const GlobalFunction& function : global_functions()) {
      top_.variables.emplace(function.name, Value::handle(Kind::function, functions_.size()));
      functions_.emplace_back(&function);
    }
  }

  Text render(const Block& block) { return capture(block, top_); }

 private:
  enum class Flow { next, break_loop, continue_loop };

  Text capture(const Block& block, Scope& scope) {
    Text out;
    run(block, scope, out);
    return out;
  }

  Flow run(const Block& block, Scope& scope, Text& out) {
    const Nesting nesting = nest();
    for (const Statement& statement : block) {
      try {
        if (const Flow flow = execute(statement, scope, out); flow != Flow::next) return flow;
      } catch (Fault& fault) {
        if (fault.line == 0) fault.line = statement.line;
        throw;
      }
    }
    return Flow::next;
  }

  Flow execute(const Statement& statement, Scope& scope, Text& out) {
    using Type = Statement::Type;
    Scope inner{&scope};
    budget_.spend();
    switch (statement.type) {
      case Type::output:
        write(to_string(evaluate(statement.expressions[0], scope)).text(), out);
        break;
      case Type::branch:
        return branch(statement, scope, out);
      case Type::loop:
        if (!loop(statement, scope, out) && statement.blocks.size() > 1)
          run(statement.blocks[1], inner, out);
        break;
      case Type::assign:
        scope.assign(statement.names, evaluate(statement.expressions[0], scope));
        break;
      case Type::assign_member:
        assign_member(statement, scope);
        break;
      case Type::capture:
        scope.assign(statement.names, capture(statement.blocks[0], inner));
        break;
      case Type::macro:
        if (&scope != &top_) refuse("a macro inside a loop or a macro");
        scope.variables[statement.names[0]] = Value::handle(Kind::function, functions_.size());
        functions_.emplace_back(&statement);
        break;
      case Type::group:
        return run(statement.blocks[0], inner, out);
      case Type::break_loop:
        return Flow::break_loop;
      case Type::continue_loop:
        return Flow::continue_loop;
    }
    return Flow::next;
  }

  void write(const Text& text, Text& out) {
    budget_.spend(text.size());
    append_bounded(out, text);
  }

  Flow branch(const Statement& statement, Scope& scope, Text& out) {
    size_t taken = 0;
    while (taken < statement.expressions.size() &&
           !evaluate(statement.expressions[taken], scope).is_true())
      ++taken;
    return taken < statement.blocks.size() ? run(statement.blocks[taken], scope, out) : Flow::next;
  }

  /// Returns whether a pass reached the end of the body. If none did, Jinja runs the `else` block.
  bool loop(const Statement& statement, const Scope& scope, Text& out) {
    constexpr size_t pass_cost = 512;
    const auto scope_for = [&](const Value& item) {
      budget_.spend(pass_cost);
      Scope inner{&scope};
      inner.assign(statement.names, item);
      return inner;
    };
    Items items = evaluate(statement.expressions[0], scope).iterate();
    budget_.spend(items.size() * sizeof(Value));
    if (statement.expressions.size() > 1)
      std::erase_if(items, [&](const Value& item) {
        return !evaluate(statement.expressions[1], scope_for(item)).is_true();
      });
    bool has_finished_pass = false;
    for (size_t at = 0; at < items.size(); ++at) {
      Scope inner = scope_for(items[at]);
      inner.variables["loop"] = loop_variable(items, at);
      const Flow flow = run(statement.blocks[0], inner, out);
      if (flow == Flow::break_loop) break;
      has_finished_pass = has_finished_pass || flow == Flow::next;
    }
    return has_finished_pass;
  }

  void assign_member(const Statement& statement, const Scope& scope) {
    const Value target = scope.lookup(statement.names[0]);
    if (!target.is(Kind::space)) reject('\'', statement.names[0], "' is not a namespace");
    Value value = evaluate(statement.expressions[0], scope);
    namespaces_[target.index()].variables[statement.names[1]] = std::move(value);
  }

  Value evaluate(const Expression& expression, const Scope& scope) {
    using Type = Expression::Type;
    const Nesting nesting = nest();
    budget_.spend(expression.name.size());
    if (expression.type == Type::literal) return expression.value;
    if (expression.type == Type::variable) return scope.lookup(expression.name);
    const auto operand = [&](size_t at) { return evaluate(expression.operands[at], scope); };
    if (expression.type == Type::conditional) return operand(operand(1).is_true() ? 0 : 2);
    if (expression.type == Type::logical) {
      Value left = operand(0);
      return left.is_true() == (expression.name == "or") ? left : operand(1);
    }
    Items operands;
    for (size_t at = 0; at < expression.operands.size(); ++at) operands.push_back(operand(at));
    return apply(expression, std::move(operands), scope);
  }

  Value apply(const Expression& expression, Items operands, const Scope& scope) {
    using Type = Expression::Type;
    const std::string& name = expression.name;
    switch (expression.type) {
      case Type::container:
        return make_container(expression.value.kind(), std::move(operands));
      case Type::attribute:
        if (!operands[0].is_defined()) reject("an undefined value has no attribute '", name, '\'');
        refuse_python_attribute(operands[0], name);
        return item(operands[0], Text(name));
      case Type::item:
        return item(operands[0], operands[1]);
      case Type::slice:
        return slice_of(operands[0], operands[1], operands[2], operands[3], budget_);
      case Type::call:
        return call(name, scope, arguments_of(expression, operands, 0));
      case Type::method:
        return call_method(name, operands[0], arguments_of(expression, operands, 1), budget_);
      case Type::filter:
        return apply_filter(name, operands[0], arguments_of(expression, operands, 1), budget_);
      case Type::test:
        return apply_test(name, operands[0], arguments_of(expression, operands, 1), budget_);
      case Type::unary:
        if (name == "not") return !operands[0].is_true();
        return operands[0].is(Kind::real) ? Value::real(-operands[0].number())
                                          : apply_operator("-", int64_t{0}, operands[0], budget_);
      default:
        return apply_operator(name, operands[0], operands[1], budget_);
    }
  }

  Value make_container(Kind kind, Items items) {
    if (kind != Kind::dict) return Value::container(kind, std::move(items));
    Items entries;
    for (size_t at = 0; at < items.size(); at += 2) {
      budget_.spend(at * (items[at].size() + 1));
      set_entry(entries, items[at], items[at + 1]);
    }
    return Value::container(kind, std::move(entries));
  }

  Value item(const Value& subject, const Value& key) {
    if (subject.is(Kind::space)) return namespaces_[subject.index()].lookup(key.text().view());
    return item_of(subject, key, budget_);
  }

  Arguments arguments_of(const Expression& call, const Items& operands, size_t first) {
    Arguments arguments;
    const size_t first_named = operands.size() - call.keywords.size();
    for (size_t at = first; at < operands.size(); ++at) {
      budget_.spend(operands[at].size() + at);
      if (at < first_named) {
        arguments.positional.push_back(operands[at]);
      } else {
        arguments.named.emplace_back(call.keywords[at - first_named], operands[at]);
      }
    }
    return arguments;
  }

  Value call(const std::string& name, const Scope& scope, const Arguments& arguments) {
    const Value callee = scope.lookup(name);
    if (!callee.is(Kind::function)) refuse("calling '", name, '\'');
    if (const auto* macro = std::get_if<const Statement*>(&functions_[callee.index()]))
      return call_macro(**macro, arguments);
    const auto* function = std::get<const GlobalFunction*>(functions_[callee.index()]);
    Value result = function->call(arguments);
    budget_.spend(2 * result.size());
    if (function->name != "namespace") return result;
    namespaces_.push_back({nullptr, variables_in(result)});
    return Value::handle(Kind::space, namespaces_.size() - 1);
  }

  Value call_macro(const Statement& macro, const Arguments& arguments) {
    const std::vector<std::string_view> parameters(macro.names.begin() + 1, macro.names.end());
    const Items values = arguments.bind(parameters);
    const size_t first_default = parameters.size() - macro.expressions.size();
    Scope scope{&top_};
    for (size_t at = 0; at < parameters.size(); ++at) {
      budget_.spend(parameters[at].size() + arguments.named.size());
      const bool is_given =
          at < arguments.positional.size() ||
          std::ranges::count(arguments.named, parameters[at], &NamedValue::first) > 0;
      Value value = is_given || at < first_default
                        ? values[at]
                        : evaluate(macro.expressions[at - first_default], scope);
      scope.variables[macro.names[at + 1]] = std::move(value);
    }
    return capture(macro.blocks[0], scope);
  }

  Nesting nest() { return {depth_, 200}; }

  Scope top_;
  std::vector<Scope> namespaces_;
  std::vector<std::variant<const GlobalFunction*, const Statement*>> functions_;
  Budget budget_;
  size_t depth_ = 0;
};

}  // namespace

Text render_block(const Block& block, const Value& variables) {
  return Renderer(variables).render(block);
}

}  // namespace tenon::generate::jinja
