#include "tokenizer/normalizers.hpp"

#include <utf8proc.h>

#include <cstdlib>

namespace tenon::generate {
namespace {

/// Appends the normal form of a range of `text`.
Status append_normalized(const Text& text, size_t start, size_t size, utf8proc_option_t options,
                         Text& result) {
  const std::string_view part = text.view().substr(start, size);
  uint8_t* bytes = nullptr;
  const ptrdiff_t mapped = utf8proc_map(reinterpret_cast<const uint8_t*>(part.data()),
                                        std::ssize(part), &bytes, options);
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (mapped < 0) return fail(TENON_FAILED, "cannot normalise the text: ", utf8proc_errmsg(mapped));
  const std::string_view normal(reinterpret_cast<const char*>(bytes), static_cast<size_t>(mapped));
  if (normal == part) {
    result.append(text, start, size);
  } else {
    result.append(normal, text.origin(start, size));
  }
  return {};
}

/// An ASCII character never combines with the one before it, so the text is normalised in runs that
/// start at one. That keeps the origins, and skips plain ASCII.
Result<Text> normalize_unicode(const Text& text, utf8proc_option_t options) {
  const auto is_ascii = [&](size_t at) { return static_cast<uint8_t>(text.view()[at]) < 0x80; };
  Text result;
  for (size_t start = 0, end = 0; start < text.size(); start = end) {
    for (end = start + 1; end < text.size() && !is_ascii(end);) ++end;
    if (end == start + 1) {
      result.append(text, start, 1);
    } else {
      TENON_TRY(append_normalized(text, start, end - start, options, result));
    }
  }
  return result;
}

}  // namespace

Normalizer unicode_normalizer(NormalForm form) {
  const bool composes = form == NormalForm::nfc || form == NormalForm::nfkc;
  const bool is_compatibility = form == NormalForm::nfkc || form == NormalForm::nfkd;
  const auto options = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | (composes ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
      (is_compatibility ? UTF8PROC_COMPAT : 0));
  return [options](const Text& text) { return normalize_unicode(text, options); };
}

Normalizer prepend_normalizer(std::string prefix) {
  return [prefix = std::move(prefix)](const Text& text) -> Result<Text> {
    Text result(text.empty() ? "" : prefix);
    result.append(text);
    return result;
  };
}

Normalizer replace_normalizer(Pattern pattern, std::string replacement) {
  return [pattern = std::move(pattern),
          replacement = std::move(replacement)](const Text& text) -> Result<Text> {
    TENON_TRY_ASSIGN(const auto segments, pattern.segments(text.view()));
    Text result;
    for (const auto& [start, size, is_match] : segments) {
      if (is_match) {
        result.append(replacement, text.origin(start, size));
      } else {
        result.append(text, start, size);
      }
    }
    return result;
  };
}

}  // namespace tenon::generate
