#include "format/training_defaults.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "format/entry_point.hpp"

namespace tenon::tflite {
namespace {

constexpr const char* entry_name = "CIRCLE_TRAINING";

// Quotes and escapes `text`, without validating it as UTF-8.
std::string json_string(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string json = "\"";
  for (const char letter : text) {
    const auto code = static_cast<uint8_t>(letter);
    const bool is_plain = code >= ' ' && letter != '"' && letter != '\\';
    json += is_plain ? concat(letter) : concat("\\u00", digits[code / 16], digits[code % 16]);
  }
  return json + '"';
}

template <class Items>
std::string enclosed(char open, const Items& items, char close) {
  std::string json;
  for (const std::string& item : items) json += concat(json.empty() ? "" : ",", item);
  return concat(open, json, close);
}

class JsonObject {
 public:
  void add(std::string_view key, const std::string& json) {
    members_.push_back(concat(json_string(key), ':', json));
  }

  // Omits zero, which means "unset". Floats get the shortest digits that round-trip.
  template <class Number>
  Status add_number(std::string_view key, Number number) {
    if (number < 0 || !std::isfinite(number)) return invalid("its ", key, " is ", number);
    std::array<char, 32> text{};
    char* end = std::to_chars(text.begin(), text.end(), number).ptr;
    if (number != 0) add(key, {text.data(), end});
    return {};
  }

  std::string text() const { return enclosed('{', members_, '}'); }

 private:
  std::vector<std::string> members_;
};

template <class Enum>
Result<std::string> name_of(Enum code, std::string_view what,
                            const std::vector<std::string_view>& names) {
  const auto index = static_cast<uint8_t>(code);
  if (index >= names.size()) return invalid("its ", what, " has the unknown number ", index);
  return json_string(names[index]);
}

Result<std::string> optimizer_of(const format::Training& training) {
  JsonObject json;
  TENON_TRY_ASSIGN(const auto name, name_of(training.optimizer(), "optimiser", {"sgd", "adam"}));
  json.add("name", name);
  if (const auto* sgd = training.settings_as_Sgd())
    TENON_TRY(json.add_number("learning_rate", sgd->learning_rate()));
  if (const auto* adam = training.settings_as_Adam()) {
    if (training.optimizer() != format::Optimizer::ADAM)
      return invalid("it has Adam's settings for SGD");
    TENON_TRY(json.add_number("learning_rate", adam->learning_rate()));
    TENON_TRY(json.add_number("beta1", adam->beta1()));
    TENON_TRY(json.add_number("beta2", adam->beta2()));
    TENON_TRY(json.add_number("epsilon", adam->epsilon()));
  }
  return json.text();
}

// The constants that the `wanted` operators read, directly or through constant-foldable operators.
Result<std::set<std::string>> constants_of(const ModelFile& file, uint32_t graph,
                                           const Dims& wanted) {
  const auto tensors = items_of(file.graph(graph).tensors());
  const auto operators = items_of(file.graph(graph).operators());
  std::vector<bool> is_fixed;
  is_fixed.reserve(tensors.size());
  for (const format::Tensor* tensor : tensors) is_fixed.push_back(!file.contents(*tensor).empty());
  const auto is_fixed_input = [&](int32_t index) { return index == no_tensor || is_fixed[index]; };
  for (const format::Operator* op : operators)
    if (std::ranges::all_of(items_of(op->inputs()), is_fixed_input))
      for (const int32_t output : items_of(op->outputs())) is_fixed[output] = true;

  std::set<int32_t> read;
  const auto read_inputs = [&](const format::Operator& op) {
    for (const int32_t input : items_of(op.inputs()))
      if (input != no_tensor && is_fixed[input]) read.insert(input);
  };
  for (const int64_t index : wanted) {
    if (index < 0 || index >= std::ssize(operators))
      return invalid("it names operator ", index, " of ", operators.size());
    read_inputs(*operators[index]);
  }
  for (size_t index = operators.size(); index-- > 0;)
    for (const int32_t output : items_of(operators[index]->outputs()))
      if (read.erase(output) != 0) read_inputs(*operators[index]);
  std::set<std::string> names;
  for (const int32_t index : read) names.insert(json_string(file.tensor_names(graph)[index]));
  return names;
}

Result<std::string> training_json(const ModelFile& file, uint32_t graph, Bytes entry) {
  // Copy the bytes, because FlatBuffers needs them aligned and a buffer's data may not be.
  const auto aligned = entry.first(std::min<size_t>(entry.size(), INT32_MAX - 1)).to_vector();
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t*>(aligned.data()), aligned.size());
  if (aligned.size() < 8 || !flatbuffers::BufferHasIdentifier(aligned.data(), "CTR0"))
    return invalid("it lacks the identifier CTR0");
  if (!verifier.VerifyBuffer<format::Training>(nullptr))
    return invalid("it does not pass the FlatBuffers verifier");
  const auto& training = *flatbuffers::GetRoot<format::Training>(aligned.data());

  JsonObject json;
  TENON_TRY_ASSIGN(const auto loss,
                   name_of(training.loss(), "loss", {"cross_entropy", "cross_entropy", "mse"}));
  json.add("loss", loss);
  TENON_TRY_ASSIGN(const auto reduction,
                   name_of(training.reduction(), "reduction", {"mean", "sum"}));
  json.add("reduction", reduction);
  TENON_TRY_ASSIGN(const auto optimizer, optimizer_of(training));
  json.add("optimizer", optimizer);
  TENON_TRY(json.add_number("batch_size", training.batch_size()));
  TENON_TRY(json.add_number("epochs", training.epochs()));
  // trainable_operators indexes the first subgraph only.
  if (graph != 0) return json.text();
  TENON_TRY_ASSIGN(const auto names,
                   constants_of(file, 0, dims_of(training.trainable_operators())));
  if (!names.empty()) json.add("trainable", enclosed('[', names, ']'));
  return json.text();
}

}  // namespace

Result<std::string> training_defaults(const Import& source) {
  TENON_TRY_ASSIGN(const ModelFile file, ModelFile::open(source));
  TENON_TRY_ASSIGN(const EntryPoint entry, find_entry_point(file, source.signature()));
  for (const format::NamedIndex* metadata : items_of(file.root().metadata()))
    if (flatbuffers::GetString(metadata->name()) == entry_name)
      return training_json(file, entry.graph, file.buffer(metadata->index()))
          .context("its metadata ", entry_name, " is damaged");
  return "{}";
}

}  // namespace tenon::tflite
