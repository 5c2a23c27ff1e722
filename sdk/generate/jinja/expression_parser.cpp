#include "jinja/expression_parser.hpp"

#include <charconv>

namespace tenon::generate::jinja {
namespace {

/// The height is limited because evaluating and destroying a tree both recurse.
void add_operand(Expression& parent, Expression operand) {
  constexpr size_t max_height = 128;
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > max_height) reject("an expression nests over ", max_height, " levels deep");
  parent.operands.push_back(std::move(operand));
}

template <class... Operands>
Expression make_node(Expression::Type type, std::string name, Operands... operands) {
  Expression node{type, std::move(name)};
  (add_operand(node, std::move(operands)), ...);
  return node;
}

Expression literal(Value value) { return {.value = std::move(value)}; }

Value parse_number(const std::string& text) {
  const char* end = text.data() + text.size();
  const auto parses = [&](auto& number) {
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    return stop == end && error == std::errc();
  };
  if (int64_t integer = 0; parses(integer)) return integer;
  if (double real = 0; text.find_first_of(".eE") != std::string::npos && parses(real))
    return Value::real(real);
  refuse("the number ", text);
}

}  // namespace

bool ExpressionParser::is_at(std::string_view word, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.type == Token::Type::name || token.type == Token::Type::symbol) &&
         token.text == word;
}

bool ExpressionParser::accept(std::string_view word) { return is_at(word) && ++at_ > 0; }

bool ExpressionParser::accept(Token::Type type) { return peek().type == type && ++at_ > 0; }

void ExpressionParser::expect(std::string_view word) {
  if (!accept(word)) unexpected(concat('\'', word, '\''));
}

std::string ExpressionParser::expect(Token::Type type, std::string_view description) {
  std::string text = peek().text;
  if (!accept(type)) unexpected(description);
  return text;
}

void ExpressionParser::unexpected(std::string_view wanted) const {
  if (peek().type == Token::Type::end) reject("expected ", wanted, " before the end");
  refuse('\'', peek().text, "' in place of ", wanted);
}

Expression ExpressionParser::expression() {
  const Nesting nesting = nest();
  Expression result = disjunction();
  while (accept("if")) {
    Expression condition = disjunction();
    Expression otherwise = accept("else") ? expression() : Expression();
    result = make_node(Type::conditional, "", std::move(result), std::move(condition),
                       std::move(otherwise));
  }
  return result;
}

Expression ExpressionParser::disjunction() {
  Expression result = conjunction();
  while (accept("or")) result = make_node(Type::logical, "or", std::move(result), conjunction());
  return result;
}

Expression ExpressionParser::conjunction() {
  Expression result = negation();
  while (accept("and")) result = make_node(Type::logical, "and", std::move(result), negation());
  return result;
}

Expression ExpressionParser::negation() {
  if (!accept("not")) return comparison();
  const Nesting nesting = nest();
  return make_node(Type::unary, "not", negation());
}

Expression ExpressionParser::comparison() {
  Expression left = arithmetic(0);
  const bool is_negated = is_at("in", 1) && accept("not");
  for (const char* symbol : {"==", "!=", "<", "<=", ">", ">=", "in"}) {
    if (!accept(symbol)) continue;
    Expression result = make_node(Type::binary, symbol, std::move(left), arithmetic(0));
    return is_negated ? make_node(Type::unary, "not", std::move(result)) : std::move(result);
  }
  return left;
}

Expression ExpressionParser::arithmetic(size_t level) {
  static const std::vector<std::string> levels[] = {{"+", "-"}, {"~"}, {"*", "/", "//", "%"}};
  if (level == std::size(levels)) return filters(unary());
  Expression result = arithmetic(level + 1);
  for (;;) {
    const auto symbol =
        std::ranges::find_if(levels[level], [&](const std::string& word) { return accept(word); });
    if (symbol == levels[level].end()) return result;
    result = make_node(Type::binary, *symbol, std::move(result), arithmetic(level + 1));
  }
}

Expression ExpressionParser::unary() {
  if (!accept("-")) return postfix(primary());
  const Nesting nesting = nest();
  return make_node(Type::unary, "-", unary());
}

Expression ExpressionParser::primary() {
  if (accept("(")) return brackets(Kind::tuple, ")");
  if (accept("[")) return brackets(Kind::list, "]");
  if (accept("{")) return brackets(Kind::dict, "}");
  if (accept("true") || accept("True")) return literal(true);
  if (accept("false") || accept("False")) return literal(false);
  if (accept("none") || accept("None")) return literal(Value::none());
  if (peek().type == Token::Type::number)
    return literal(parse_number(expect(Token::Type::number, "")));
  if (peek().type != Token::Type::string)
    return make_node(Type::variable, expect(Token::Type::name, "a value"));
  Text text;
  while (peek().type == Token::Type::string) text.append(expect(Token::Type::string, ""));
  return literal(std::move(text));
}

Expression ExpressionParser::brackets(Kind kind, std::string_view closing) {
  Expression result{.type = Type::container, .value = Value::container(kind, {})};
  bool has_comma = true;
  while (has_comma && !is_at(closing)) {
    add_operand(result, expression());
    if (kind == Kind::dict) {
      expect(":");
      add_operand(result, expression());
    }
    has_comma = accept(",");
  }
  expect(closing);
  const bool only_groups = kind == Kind::tuple && result.operands.size() == 1 && !has_comma;
  return std::move(only_groups ? result.operands.front() : result);
}

Expression ExpressionParser::postfix(Expression subject) {
  for (;;) {
    if (accept("[")) {
      subject = subscript(std::move(subject));
    } else if (is_at(".") && peek(1).type == Token::Type::number) {
      expect(".");
      subject = make_node(Type::item, "", std::move(subject), primary());
    } else if (accept(".")) {
      subject = make_node(Type::attribute, expect(Token::Type::name, "a name"), std::move(subject));
    } else if (is_at("(") && (subject.type == Type::variable || subject.type == Type::attribute)) {
      subject.type = subject.type == Type::variable ? Type::call : Type::method;
      subject = with_arguments(std::move(subject));
    } else {
      return subject;
    }
  }
}

Expression ExpressionParser::subscript(Expression subject) {
  const auto bound = [&] {
    return is_at(":") || is_at("]") ? literal(Value::none()) : expression();
  };
  Expression result = make_node(Type::item, "", std::move(subject));
  add_operand(result, is_at(":") ? bound() : expression());
  if (accept(":")) {
    result.type = Type::slice;
    add_operand(result, bound());
    add_operand(result, accept(":") ? bound() : literal(Value::none()));
  }
  expect("]");
  return result;
}

Expression ExpressionParser::filters(Expression subject) {
  for (;;) {
    if (accept("|")) {
      const std::string name = expect(Token::Type::name, "a filter");
      subject = with_arguments(make_node(Type::filter, name, std::move(subject)));
    } else if (accept("is")) {
      subject = test(std::move(subject));
    } else {
      return subject;
    }
  }
}

Expression ExpressionParser::test(Expression subject) {
  const bool is_negated = accept("not");
  const std::string name = expect(Token::Type::name, "a test");
  Expression result = make_node(Type::test, name, std::move(subject));
  // One argument needs no parentheses, as in `x is divisibleby 3`.
  const Token::Type next = peek().type;
  const bool is_name = next == Token::Type::name && !is_at("else") && !is_at("or") && !is_at("and");
  if (is_name || next == Token::Type::string || next == Token::Type::number || is_at("[") ||
      is_at("{")) {
    add_operand(result, postfix(primary()));
  } else {
    result = with_arguments(std::move(result));
  }
  return is_negated ? make_node(Type::unary, "not", std::move(result)) : std::move(result);
}

Expression ExpressionParser::with_arguments(Expression call) {
  if (!accept("(")) return call;
  for (bool has_comma = true; has_comma && !is_at(")"); has_comma = accept(",")) {
    if (is_at("=", 1) || !call.keywords.empty()) {
      call.keywords.push_back(expect(Token::Type::name, "an argument's name"));
      expect("=");
    }
    add_operand(call, expression());
  }
  expect(")");
  return call;
}

}  // namespace tenon::generate::jinja
