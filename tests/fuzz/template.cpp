// Fuzzes the compiling and rendering of chat templates.
#include <cstdlib>

#include "base/utf8.hpp"
#include "model/chat_template.hpp"
#include "target.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  using namespace generate;
  const Result<ChatTemplate> chat = ChatTemplate::compile(bytes, {{"eos_token", "</s>"}});
  if (!chat) return;
  const Message messages[] = {{"system", " Be brief.\n"},
                              {"user", "caf\u00e9 \"1\" \x7f"},
                              {"assistant", "<think>\nHm.\n</think>\n\nYes."},
                              {"user", ""}};
  const Result<Text> text =
      chat->render(messages, R"({"tool": {"name": "add", "args": {"z": [1, 2.5, true, null]}}})");
  if (text && !check_utf8(text->view())) std::abort();
}
