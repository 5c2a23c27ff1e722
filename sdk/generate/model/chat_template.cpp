#include "model/chat_template.hpp"

#include "base/json.hpp"
#include "base/utf8.hpp"

namespace tenon::generate {
namespace {

using jinja::Items;
using jinja::Kind;

jinja::Value value_of_json(const Json& json) {
  if (json.is_null()) return jinja::Value::none();
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return jinja::Value::real(json.get<double>());
  if (json.is_string()) return Text(json.get_ref<const std::string&>(), Origin::user);
  Items items;
  for (const auto& [key, value] : json.items()) {
    if (json.is_object()) items.emplace_back(Text(key, Origin::user));
    items.push_back(value_of_json(value));
  }
  return jinja::Value::container(json.is_object() ? Kind::dict : Kind::list, std::move(items));
}

jinja::Value value_of_message(const Message& message) {
  // Some templates spell a control token from the role, as in '<|' + role + '|>'.
  const bool is_plain_role =
      message.role.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
  const Origin writer = message.role == "assistant" ? Origin::model : Origin::user;
  return jinja::Value::container(
      Kind::dict, {Text("role"), Text(message.role, is_plain_role ? Origin::program : Origin::user),
                   Text("content"), Text(message.content, writer)});
}

}  // namespace

Result<ChatTemplate> ChatTemplate::compile(std::string_view source, SpecialTokens special_tokens) {
  ChatTemplate result;
  TENON_TRY_ASSIGN(result.template_, jinja::Template::compile(source).context("the chat template"));
  result.special_tokens_ = std::move(special_tokens);
  return result;
}

Result<Text> ChatTemplate::render(Span<const Message> messages, std::string_view variables) const {
  for (size_t i = 0; i < messages.size(); ++i)
    for (const std::string_view text : {messages[i].role, messages[i].content})
      TENON_TRY(check_utf8(text).context("message ", i + 1));
  TENON_TRY_ASSIGN(
      const Json given,
      parse_json(variables.empty() ? "{}" : variables).context("the chat's variables"));
  if (!given.is_object()) return invalid("the chat's variables must be a JSON object");
  const auto make_variables = [&] {
    Items listed;
    for (const Message& message : messages) listed.push_back(value_of_message(message));
    // A later entry of the same name wins.
    Items entries{Text("add_generation_prompt"),
                  true,
                  Text("tools"),
                  jinja::Value::none(),
                  Text("documents"),
                  jinja::Value::none(),
                  Text("messages"),
                  jinja::Value::container(Kind::list, listed)};
    for (const auto& [name, token] : special_tokens_)
      entries.insert(entries.end(), {Text(name), Text(token)});
    for (const auto& [name, value] : given.items())
      entries.insert(entries.end(), {Text(name), value_of_json(value)});
    return jinja::Value::container(Kind::dict, std::move(entries));
  };
  return template_.render(make_variables).context("the chat template");
}

}  // namespace tenon::generate
