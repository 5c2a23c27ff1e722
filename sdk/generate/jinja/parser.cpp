#include "jinja/expression_parser.hpp"

namespace tenon::generate::jinja {
namespace {

class StatementParser {
 public:
  explicit StatementParser(std::vector<Token> tokens) : in_(std::move(tokens)) {}

  Block whole_template() try { return block_until({}); } catch (Fault& fault) {
    fault.line = in_.peek().line;
    throw;
  }

 private:
  using Type = Statement::Type;

  std::string name() { return in_.expect(Token::Type::name, "a name"); }
  void close_tag() { in_.expect(Token::Type::close, "the end of the tag"); }

  /// Stops at the name of one of the tags in `ends`, or if there are none at the template's end.
  Block block_until(std::initializer_list<std::string_view> ends) {
    const Nesting nesting = in_.nest();
    Block block;
    while (!in_.accept(Token::Type::end)) {
      Statement statement{.line = in_.peek().line};
      if (in_.accept(Token::Type::open_tag)) {
        if (std::ranges::any_of(ends, [&](std::string_view end) { return in_.is_at(end); }))
          return block;
        tag(statement);
        close_tag();
      } else if (in_.accept(Token::Type::open_output)) {
        statement.expressions.push_back(in_.expression());
        close_tag();
      } else {
        statement.expressions.push_back({.value = Text(in_.expect(Token::Type::data, "text"))});
      }
      block.push_back(std::move(statement));
    }
    if (ends.size() > 0) reject("'", std::data(ends)[ends.size() - 1], "' is missing");
    return block;
  }

  /// Closes the opening tag, and reads the block after it.
  void add_block(Statement& statement, std::initializer_list<std::string_view> ends) {
    close_tag();
    statement.blocks.push_back(block_until(ends));
  }

  /// A block that `break` cannot leave, up to the name of its closing tag.
  void add_closed_block(Statement& statement, std::string_view end) {
    const bool was_in_loop = std::exchange(in_loop_, false);
    add_block(statement, {end});
    in_loop_ = was_in_loop;
    in_.expect(end);
  }

  void tag(Statement& statement) {
    const std::string word = name();
    if (word == "if") {
      branch(statement);
    } else if (word == "for") {
      loop(statement);
    } else if (word == "set") {
      assignment(statement);
    } else if (word == "macro") {
      macro(statement);
    } else if (word == "generation") {  // Hugging Face's mark of the assistant's part.
      statement.type = Type::group;
      add_closed_block(statement, "endgeneration");
    } else if (word == "break" || word == "continue") {
      if (!in_loop_) reject("'", word, "' is outside a loop");
      statement.type = word == "break" ? Type::break_loop : Type::continue_loop;
    } else {
      refuse("the tag '", word, '\'', word.starts_with("end") || word == "else" ? " here" : "");
    }
  }

  void branch(Statement& statement) {
    statement.type = Type::branch;
    do {
      statement.expressions.push_back(in_.expression());
      add_block(statement, {"elif", "else", "endif"});
    } while (in_.accept("elif"));
    if (in_.accept("else")) add_block(statement, {"endif"});
    in_.expect("endif");
  }

  void targets(Statement& statement) {
    const bool has_parentheses = in_.accept("(");
    do statement.names.push_back(name());
    while (in_.accept(","));
    if (has_parentheses) in_.expect(")");
  }

  void loop(Statement& statement) {
    statement.type = Type::loop;
    targets(statement);
    in_.expect("in");
    statement.expressions.push_back(in_.disjunction());
    if (in_.accept("if")) statement.expressions.push_back(in_.expression());
    const bool was_in_loop = std::exchange(in_loop_, true);
    add_block(statement, {"else", "endfor"});
    in_loop_ = was_in_loop;
    if (in_.accept("else")) {
      add_closed_block(statement, "endfor");
    } else {
      in_.expect("endfor");
    }
  }

  void assignment(Statement& statement) {
    statement.type = Type::assign;
    targets(statement);
    if (statement.names.size() == 1 && in_.accept(".")) {
      statement.type = Type::assign_member;
      statement.names.push_back(name());
    }
    if (statement.names.size() == 1 && !in_.is_at("=")) {
      statement.type = Type::capture;
      add_closed_block(statement, "endset");
    } else {
      in_.expect("=");
      statement.expressions.push_back(in_.expression());
    }
  }

  void macro(Statement& statement) {
    statement.type = Type::macro;
    statement.names.push_back(name());
    in_.expect("(");
    for (bool has_comma = true; has_comma && !in_.is_at(")"); has_comma = in_.accept(",")) {
      statement.names.push_back(name());
      if (statement.expressions.empty() && !in_.is_at("=")) continue;
      in_.expect("=");
      statement.expressions.push_back(in_.expression());
    }
    in_.expect(")");
    add_closed_block(statement, "endmacro");
  }

  ExpressionParser in_;
  bool in_loop_ = false;
};

}  // namespace

Block parse(std::string_view source) { return StatementParser(lex(source)).whole_template(); }

}  // namespace tenon::generate::jinja
