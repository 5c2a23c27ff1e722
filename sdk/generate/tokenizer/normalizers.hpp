// The steps that rewrite text before it is split into words.
#pragma once

#include <functional>

#include "base/text.hpp"
#include "tokenizer/pattern.hpp"

namespace tenon::generate {

using Normalizer = std::function<Result<Text>(const Text&)>;

enum class NormalForm { nfc, nfd, nfkc, nfkd };

Normalizer unicode_normalizer(NormalForm form);
Normalizer prepend_normalizer(std::string prefix);
Normalizer replace_normalizer(Pattern pattern, std::string replacement);

}  // namespace tenon::generate
