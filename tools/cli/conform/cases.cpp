#include "conform/cases.hpp"

#include <algorithm>

#include "conform/case_lines.hpp"
#include "conform/case_spec.hpp"

namespace tenon::cli::conform {
namespace {

// Appends one line for each combination of the "{a;b}" alternatives.
void expand_alternatives(const std::string& line, Strings& lines) {
  const size_t open = line.find('{');
  if (open == std::string::npos) {
    lines.push_back(line);
    return;
  }
  const size_t close = line.find('}', open);
  for (const std::string& choice : split(line.substr(open + 1, close - open - 1), ';'))
    expand_alternatives(concat(line.substr(0, open), choice, line.substr(close + 1)), lines);
}

// False for a variant that changes only weights when the line has none: it would repeat float32.
bool differs_from_float32(const TypeVariant& variant, const std::string& line) {
  const auto has = [&](const char* word) { return line.find(word) != std::string::npos; };
  if (variant.has_dynamic_weights) return has(" w[") || has(" c[");
  return variant.is_quantized() || variant.weights == TENON_UNDEFINED || has(" w[");
}

void add_variants(std::string line, Strings& cases) {
  Strings only;
  if (line.starts_with('@')) {
    only = split(line.substr(1, line.find(' ') - 1), ',');
    line.erase(0, line.find(' ') + 1);
  }
  Strings words = split(line, ' ');
  std::erase(words, "");
  for (const TypeVariant& variant : variants())
    if (only.empty() ? differs_from_float32(variant, line)
                     : std::ranges::count(only, variant.name) > 0)
      cases.push_back(concat(variant.name, ' ', join(words, " ")));
}

}  // namespace

Strings all_cases(const Strings& custom) {
  Strings lines;
  for (const std::string& line : split(case_lines, '\n'))
    if (!line.empty() && !line.starts_with('#')) expand_alternatives(line, lines);
  for (const std::string& op : custom)
    for (const char* shape :
         {" x[6]", " x[1,2]", " x[3,7]", " x[2,3,4,8]", " x[64,258]", " x[0,4]"})
      expand_alternatives(concat(op, shape, " {;", shape, ';', shape, shape, '}'), lines);
  Strings cases;
  for (const std::string& line : lines) add_variants(line, cases);
  return cases;
}

}  // namespace tenon::cli::conform
