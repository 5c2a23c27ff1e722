#pragma once

#include "jinja/lexer.hpp"
#include "jinja/syntax.hpp"

namespace tenon::generate::jinja {

/// Reads tokens, and parses expressions with Jinja's precedence.
class ExpressionParser {
 public:
  explicit ExpressionParser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  /// Whether a token is this name or symbol.
  bool is_at(std::string_view word, size_t ahead = 0) const;
  /// Takes the next token if it matches.
  bool accept(std::string_view word);
  bool accept(Token::Type type);
  /// The same, but anything else is an error.
  void expect(std::string_view word);
  std::string expect(Token::Type type, std::string_view description);

  Expression expression();
  /// An expression that stops before `if`.
  Expression disjunction();

  [[nodiscard]] Nesting nest() { return {depth_, 40}; }

 private:
  using Type = Expression::Type;

  [[noreturn]] void unexpected(std::string_view wanted) const;
  Expression conjunction();
  Expression negation();
  Expression comparison();
  Expression arithmetic(size_t level);
  Expression unary();
  Expression primary();
  Expression brackets(Kind kind, std::string_view closing);
  Expression postfix(Expression subject);
  Expression subscript(Expression subject);
  Expression filters(Expression subject);
  Expression test(Expression subject);
  Expression with_arguments(Expression call);

  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

}  // namespace tenon::generate::jinja
