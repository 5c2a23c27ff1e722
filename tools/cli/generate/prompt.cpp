#include "generate/prompt.hpp"

#include <random>

#include "base/console.hpp"
#include "base/encoding.hpp"
#include "base/files.hpp"
#include "tensors/npy.hpp"

namespace tenon::cli {

Result<std::optional<std::string>> read_given_text(const GenerateFlags& flags,
                                                   std::string_view flag) {
  if (flags.text && flags.text_file) return invalid("give ", flag, " or ", flag, "-file, not both");
  std::optional<std::string> text = flags.text;
  if (const auto& path = flags.text_file) {
    TENON_TRY_ASSIGN(const std::string bytes, read_file(*path).context(*path));
    text = as_utf8(bytes);
    if (!text) return invalid(*path, ": it is not valid UTF-16; save it as UTF-8");
  }
  if (const auto offset = text ? find_invalid_utf8(*text) : std::nullopt)
    return invalid(flags.text_file.value_or(std::string(flag)), ": the byte at offset ", *offset,
                   " is not valid UTF-8");
  return text;
}

Result<TokenIds> read_token_ids(const std::string& path) {
  TENON_TRY_ASSIGN(const std::string bytes, read_file(path));
  if (!is_npy(bytes)) return invalid("it is not a .npy file");
  TENON_TRY_ASSIGN(const Tensor tensor, read_npy(bytes));
  const TensorView view = tensor.view();
  const bool is_row = view.dims.size() == 1 || (view.dims.size() == 2 && view.dims[0] == 1);
  if (!view.format->is_integer() || !is_row)
    return invalid("it holds ", view.type_text(), ", not one axis of integers");
  TokenIds ids(view.count());
  for (size_t at = 0; at < ids.size(); ++at) {
    if (view.at(at) < 0 || view.at(at) > INT32_MAX)
      return invalid(number_text(view.at(at), *view.format), " is not a token's id");
    ids[at] = static_cast<int32_t>(view.at(at));
  }
  return ids;
}

Result<GenerationOptions> generation_options(const GenerateFlags& flags) {
  constexpr uint32_t default_max_tokens = 1024;
  if (flags.top_p > 1) return invalid("--top-p must be from 0 to 1");
  if (flags.repetition_penalty == 0)
    return invalid("--repetition-penalty must be above 0; 1 is off");
  if (!flags.chat && (flags.system || flags.chat_variables))
    return invalid(flags.system ? "--system" : "--chat-variables", " needs --chat");
  if (!flags.temperature && (flags.top_k || flags.top_p))
    print_note("--top-k and --top-p have no effect without a --temperature above 0");
  return GenerationOptions{.max_tokens = flags.max_tokens.value_or(default_max_tokens),
                           .ignore_stop_tokens = flags.ignore_eos,
                           .repetition_penalty = flags.repetition_penalty.value_or(1),
                           .temperature = flags.temperature.value_or(0),
                           // A top-p of 0 keeps only the likeliest token.
                           .top_k = flags.top_p == 0 ? 1 : flags.top_k.value_or(0),
                           .top_p = flags.top_p.value_or(1),
                           .seed = flags.seed ? *flags.seed : std::random_device()(),
                           .starts_text = flags.chat};
}

}  // namespace tenon::cli
