#include "tokenizer/added_tokens.hpp"

#include <utf8proc.h>

#include <span>

#include "base/utf8.hpp"

namespace tenon::generate {
namespace {

/// Unicode's \w: what is alphabetic, marks, decimal digits, connectors and joiners.
bool is_word_character(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(code));
  const auto within = [code](char32_t first, char32_t last) {
    return code >= first && code <= last;
  };
  const bool is_enclosed_letter = within(0x24B6, 0x24E9) || within(0x1F130, 0x1F149) ||
                                  within(0x1F150, 0x1F169) || within(0x1F170, 0x1F189);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) ||
         category == UTF8PROC_CATEGORY_PC || within(0x200C, 0x200D) || is_enclosed_letter;
}

bool touches_word(std::string_view before, std::string_view after) {
  return (!before.empty() && is_word_character(last_character(before).code)) ||
         (!after.empty() && is_word_character(first_character(after).code));
}

}  // namespace

AddedTokenMatcher::AddedTokenMatcher(std::vector<AddedToken> tokens) {
  for (AddedToken& token : tokens) {
    const Origin writer = token.is_special ? Origin::program : Origin::user;
    if (!token.content.empty()) entries_.push_back({std::move(token), writer});
  }
  std::ranges::stable_sort(
      entries_, {}, [](const Entry& entry) -> const std::string& { return entry.token.content; });
}

void AddedTokenMatcher::reserve_tokens_in(std::string_view chat_template) {
  for (auto& [token, writer] : entries_) {
    const bool is_markup = token.content.find_first_of("<[") != std::string::npos;
    if (writer == Origin::user && is_markup &&
        chat_template.find(token.content) != std::string_view::npos)
      writer = Origin::model;
  }
}

const AddedToken* AddedTokenMatcher::longest_at(const Text& text, size_t start) const {
  const AddedToken* longest = nullptr;
  std::span<const Entry> candidates = entries_;
  Origin origin = Origin::program;
  for (size_t size = 0; !candidates.empty() && start + size < text.size(); ++size) {
    const auto next_byte = [size](const Entry& entry) {
      const std::string& content = entry.token.content;
      return size < content.size() ? static_cast<uint8_t>(content[size]) : -1;
    };
    const int byte = static_cast<uint8_t>(text.view()[start + size]);
    candidates = std::ranges::equal_range(candidates, byte, {}, next_byte);
    origin = std::max(origin, text.origin(start + size));
    if (!candidates.empty() && candidates.front().token.content.size() == size + 1 &&
        origin <= candidates.front().least_trusted_writer)
      longest = &candidates.front().token;
  }
  return longest;
}

std::vector<AddedTokenMatcher::Segment> AddedTokenMatcher::split(const Text& text) const {
  const std::string_view bytes = text.view();
  std::vector<Segment> segments;
  size_t taken = 0;
  for (size_t at = 0; at < bytes.size();) {
    const AddedToken* token = longest_at(text, at);
    size_t start = at;
    at += token ? token->content.size() : 1;
    if (!token || (token->is_single_word && touches_word(bytes.substr(0, start), bytes.substr(at))))
      continue;
    if (token->strips_left && start > taken)
      start -= trailing_size(bytes.substr(taken, start - taken), is_white_space);
    if (start > taken) segments.push_back({taken, start - taken, std::nullopt});
    taken = at + (token->strips_right ? leading_size(bytes.substr(at), is_white_space) : 0);
    segments.push_back({start, taken - start, token->id});
  }
  if (taken < bytes.size()) segments.push_back({taken, bytes.size() - taken, std::nullopt});
  return segments;
}

}  // namespace tenon::generate
