// Fuzzes the reader of tokenizer.json, and encoding and decoding with what it read.
#include <cstdlib>

#include "target.hpp"
#include "tokenizer/tokenizer_json.hpp"

void tenon::fuzzing::fuzz(std::string_view bytes) {
  using namespace generate;
  const Result<Tokenizer> tokenizer = read_tokenizer_json(bytes);
  if (!tokenizer) return;
  // The file's start spells out its added tokens.
  for (const std::string_view text :
       {bytes.substr(0, 1000), {"  It's 12 cafe\u0301s\r\n\U0001f600"}}) {
    for (const Origin origin : {Origin::program, Origin::user}) {
      const Result<TokenIds> ids = tokenizer->encode(Text(text, origin), true);
      if (!ids) continue;
      TextStream stream(*tokenizer, true, true);
      for (const TokenId id : *ids) {
        std::string piece;
        stream.add(id, piece);
        if (!check_utf8(piece)) std::abort();
      }
    }
  }
}
