#include "decoding/ports.hpp"

namespace tenon::generate {
namespace {

using Role = DecoderPorts::Role;

Error not_a_decoder(const auto&... reason) {
  return unsupported("this is not a language model that tenon can run: ", reason...);
}

std::string_view port_name(const ModelConfig& config, std::string_view usual) {
  const auto found = config.port_names.find(usual);
  return found == config.port_names.end() ? usual : found->second;
}

Value port_named(ValueList ports, std::string_view name) {
  for (const Value port : ports)
    if (port.name() == name) return port;
  return {};
}

std::optional<Role> role_of(std::string_view input, const ModelConfig& config) {
  static constexpr std::pair<std::string_view, Role> roles[] = {
      {"input_ids", Role::tokens},           {"position_ids", Role::positions},
      {"cache_position", Role::positions},   {"attention_mask", Role::mask},
      {"use_cache_branch", Role::has_past},  {"num_logits_to_keep", Role::logits_count},
      {"logits_to_keep", Role::logits_count}};
  for (const auto& [usual, role] : roles)
    if (input == port_name(config, usual)) return role;
  return std::nullopt;
}

/// The output that continues a cache, or null if `input` is not one.
Value present_of(std::string_view input, ValueList outputs, const ModelConfig& config) {
  std::vector<Feed> patterns = config.cache_names;
  patterns.insert(patterns.end(), {{"present%d", "past_key_values%d"}, {"present%d", "past%d"}});
  for (auto& [present, past] : patterns) {
    const size_t start = past.find("%d");
    if (start == std::string::npos || present.find("%d") == std::string::npos) continue;
    const std::string suffix = past.substr(start + 2);
    if (!input.starts_with(past.substr(0, start)) || !input.substr(start).ends_with(suffix))
      continue;
    present.replace(present.find("%d"), 2,
                    input.substr(start, input.size() - start - suffix.size()));
    if (const Value output = port_named(outputs, present)) return output;
  }
  return {};
}

Status add_cache_shape(Value input, const ModelConfig& config, std::vector<InputShape>& shapes) {
  const DimsView dims = input.dims();
  if (dims.size() != 4 || (dims[1] != TENON_OPEN_DIM && dims[3] != TENON_OPEN_DIM)) return {};
  const int64_t heads = dims[1] == TENON_OPEN_DIM ? config.cache_heads : dims[1];
  const int64_t head_size = dims[3] == TENON_OPEN_DIM ? config.head_size : dims[3];
  if (heads == 0 || head_size == 0)
    return invalid("the cache '", input.name(), "' is ", input.type().to_string(),
                   ", and no genai_config.json or config.json gives its heads' count and size");
  shapes.push_back({std::string(input.name()), Dims{1, heads, 0, head_size}});
  return {};
}

}  // namespace

Result<DecoderPorts> DecoderPorts::find(Signature signature, const ModelConfig& config) {
  DecoderPorts ports{.logits = std::string(port_name(config, "logits"))};
  const Value logits = port_named(signature.outputs(), ports.logits);
  if (!logits) return not_a_decoder("it has no output '", ports.logits, '\'');
  if (logits.type().has_rank() && logits.rank() != 3)
    return not_a_decoder("its logits are ", logits.type().to_string());
  if (logits.rank() == 3 && logits.dims().back() > 0)
    ports.vocabulary_size = static_cast<size_t>(logits.dims().back());

  for (const Value input : signature.inputs()) {
    const std::string name(input.name());
    if (const std::optional<Role> role = role_of(name, config)) {
      ports.roles[name] = *role;
    } else if (const Value present = present_of(name, signature.outputs(), config)) {
      ports.caches.push_back({std::string(present.name()), name});
      TENON_TRY(add_cache_shape(input, config, ports.cache_shapes));
    } else if (!input.has_default()) {
      return not_a_decoder("it has the unknown input '", name, '\'');
    }
  }
  if (!ports.input_for(Role::tokens)) return not_a_decoder("it has no input 'input_ids'");
  return ports;
}

const char* DecoderPorts::input_for(Role role) const {
  for (const auto& [name, found] : roles)
    if (found == role) return name.c_str();
  return nullptr;
}

}  // namespace tenon::generate
