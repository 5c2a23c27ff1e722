#include "conform/case_spec.hpp"

#include <algorithm>

#include "tensors/elements.hpp"

namespace tenon::cli::conform {
namespace {

constexpr TypeVariant all_variants[] = {
    {"float32", TENON_FLOAT32},
    {"live", TENON_FLOAT32, TENON_UNDEFINED, true},
    {"wint8", TENON_FLOAT32, TENON_INT8},
    {"wint4", TENON_FLOAT32, TENON_INT4},
    {"qint8", TENON_INT8, TENON_INT8},
    {"quint8", TENON_UINT8, TENON_UINT8},
    {"qint16", TENON_INT16, TENON_INT8},
    {"float16", TENON_FLOAT16},
    {"bfloat16", TENON_BFLOAT16},
    {"float64", TENON_FLOAT64},
    {"int8", TENON_INT8},
    {"int16", TENON_INT16},
    {"int32", TENON_INT32},
    {"int64", TENON_INT64},
    {"uint8", TENON_UINT8},
    {"uint16", TENON_UINT16},
    {"uint32", TENON_UINT32},
    {"uint64", TENON_UINT64},
    {"bool", TENON_BOOL},
};

template <class T>
Result<T> number_in(std::string_view text) {
  if (const std::optional<T> number = parse_number<T>(text)) return *number;
  return invalid("'", text, "' is not a number");
}

// Reads "(1,2)" or "[1,2]".
template <class T>
Result<std::vector<T>> numbers_in(std::string_view text) {
  if (text.size() < 2 || text.back() != (text[0] == '(' ? ')' : ']'))
    return invalid("'", text, "' is not a list");
  std::vector<T> numbers;
  if (text.size() == 2) return numbers;
  for (const std::string& part : split(text.substr(1, text.size() - 2), ',')) {
    TENON_TRY_ASSIGN(numbers.emplace_back(), number_in<T>(part));
  }
  return numbers;
}

Result<Attribute::Data> attribute_in(std::string_view text) {
  const auto as_data = [](const auto& read) {
    return read ? Result<Attribute::Data>(*read) : read.error();
  };
  const bool is_real = text.find('.') != std::string_view::npos;
  if (text.starts_with('('))
    return is_real ? as_data(numbers_in<float>(text)) : as_data(numbers_in<int64_t>(text));
  if (!number_in<double>(text)) return std::string(text);
  return is_real ? as_data(number_in<float>(text)) : as_data(number_in<int64_t>(text));
}

Status apply_suffix(std::string_view suffix, const TypeVariant& variant, Operand& operand) {
  if (const size_t dots = suffix.find(".."); dots != std::string_view::npos) {
    TENON_TRY_ASSIGN(const double low, number_in<double>(suffix.substr(0, dots)));
    TENON_TRY_ASSIGN(const double high, number_in<double>(suffix.substr(dots + 2)));
    if (!(low < high)) return invalid("the range is empty");
    operand.range = {low, high};
  } else if (suffix.starts_with("axis")) {
    TENON_TRY_ASSIGN(operand.axis, number_in<int32_t>(suffix.substr(4)));
    if (*operand.axis < 0 || *operand.axis >= std::ssize(operand.dims))
      return invalid("there is no such axis");
  } else if (suffix == "same") {
    operand.element = variant.is_quantized() ? TENON_FLOAT32 : variant.element;
  } else {
    const Span<const ElementFormat> formats = element_formats();
    const auto* format = std::ranges::find(formats, suffix, &ElementFormat::name);
    if (format == formats.end()) return invalid("'", suffix, "' is not a type");
    operand.element = format->element;
  }
  return {};
}

Result<Operand> bare_operand(std::string_view text, size_t step) {
  constexpr std::pair<char, Role> drawn[] = {
      {'x', Role::input}, {'w', Role::weights}, {'b', Role::bias}, {'c', Role::constant}};
  Operand operand;
  if (text.empty() || text == "_") return operand;
  if (const auto* kind = std::ranges::find(drawn, text[0], &std::pair<char, Role>::first);
      kind != std::end(drawn)) {
    operand.role = kind->second;
    TENON_TRY_ASSIGN(operand.dims, numbers_in<int64_t>(text.substr(1)));
  } else if (text[0] == '%' || text[0] == '$') {
    operand.role = text[0] == '%' ? Role::result : Role::same_input;
    TENON_TRY_ASSIGN(const size_t number, text == "%" ? step : number_in<size_t>(text.substr(1)));
    operand.index = number - 1;
  } else if (text[0] == '(') {
    TENON_TRY_ASSIGN(operand.items, numbers_in<double>(text));
    operand = {Role::literal, {std::ssize(operand.items)}, TENON_INT64, {}, {}, operand.items};
  } else {
    operand.role = Role::literal;
    TENON_TRY_ASSIGN(operand.items.emplace_back(), number_in<double>(text));
  }
  return operand;
}

Status add_word(const std::string& word, CaseSpec& spec) {
  Step& step = spec.steps.back();
  if (const size_t equals = word.find('='); equals != std::string::npos) {
    TENON_TRY_ASSIGN(Attribute::Data value, attribute_in(word.substr(equals + 1)));
    step.node.attributes.push_back({word.substr(0, equals), std::move(value)});
  } else if (word[0] == '>') {
    TENON_TRY_ASSIGN(const uint8_t count, number_in<uint8_t>(word.substr(1)));
    step.node.outputs.resize(std::max<size_t>(count, 1));
  } else if (word == "^") {
    step.is_output = true;
  } else {
    const Strings parts = split(word, ':');
    TENON_TRY_ASSIGN(Operand operand, bare_operand(parts[0], spec.steps.size() - 1));
    for (const std::string& suffix : Span<const std::string>(parts).subspan(1))
      TENON_TRY(apply_suffix(suffix, *spec.variant, operand));
    step.operands.push_back(std::move(operand));
  }
  return {};
}

// Reads "Add", "tenon.SgdStep" or "com.example.Gate/2".
Result<NewNode> node_named(std::string_view word, size_t step) {
  NewNode node{.name = concat("step", step + 1)};
  if (const size_t slash = word.find('/'); slash != std::string_view::npos) {
    TENON_TRY_ASSIGN(node.version, number_in<uint32_t>(word.substr(slash + 1)));
    word = word.substr(0, slash);
  }
  const size_t dot = word.rfind('.');
  node.op = word.substr(dot + 1);
  if (dot != std::string_view::npos) node.domain = word.substr(0, dot);
  return node;
}

}  // namespace

Span<const TypeVariant> variants() { return all_variants; }

Result<CaseSpec> CaseSpec::parse(std::string_view text) {
  Strings words = split(text, ' ');
  std::erase(words, "");
  if (words.size() < 2) return invalid("a case needs a type and an operator");
  CaseSpec spec;
  TENON_TRY_ASSIGN(spec.variant, find_named(all_variants, words[0], "type"));
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "|") continue;
    if (i == 1 || words[i - 1] == "|") {
      TENON_TRY_ASSIGN(NewNode node, node_named(words[i], spec.steps.size()));
      spec.steps.push_back({std::move(node)});
    } else {
      TENON_TRY(add_word(words[i], spec).context('\'', words[i], '\''));
    }
  }
  if (spec.steps.empty()) return invalid("a case needs an operator");
  spec.steps.back().is_output = true;
  return spec;
}

std::string CaseSpec::subject() const { return steps.size() > 1 ? "patterns" : steps[0].node.op; }

bool CaseSpec::has_custom_operator() const {
  return std::ranges::any_of(steps, [](const Step& step) {
    return !step.node.domain.empty() && step.node.domain != TENON_DOMAIN_TENON;
  });
}

}  // namespace tenon::cli::conform
