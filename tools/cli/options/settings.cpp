#include "options/settings.hpp"

#include <algorithm>

#include "options/config.hpp"

namespace tenon::cli {

Result<Dims> parse_shape(std::string_view text) {
  Dims dims;
  if (text.empty()) return dims;
  for (const std::string& part : split(text, 'x')) {
    const std::optional<int64_t> extent = parse_integer(part);
    if (part != "?" && (!extent || *extent < 0))
      return invalid("'", text, "' is not a shape such as 1x3x224x224");
    dims.push_back(extent.value_or(TENON_OPEN_DIM));
  }
  return dims;
}

Result<Feed> parse_feed(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
    return invalid("'", text, "' is not of the form OUTPUT=INPUT");
  return Feed{text.substr(0, equals), text.substr(equals + 1)};
}

Result<Settings> settings_for(const std::string& target, const Settings& flags) {
  Settings settings;
  if (is_config(target)) {
    TENON_TRY_ASSIGN(settings, read_config(target).context(target));
  } else {
    settings.model = target;
  }
  const auto replace = [&](auto... members) {
    ((settings.*members = flags.*members ? flags.*members : settings.*members), ...);
  };
  replace(&Settings::backends, &Settings::threads, &Settings::plugin_path, &Settings::inputs,
          &Settings::shapes, &Settings::scheduler, &Settings::executor, &Settings::planner,
          &Settings::strict, &Settings::labels, &Settings::top, &Settings::feed,
          &Settings::signature, &Settings::quantize, &Settings::costs, &Settings::operator_rules,
          &Settings::node_rules);
  // Of two values for one option, the runtime takes the later.
  std::ranges::copy(flags.plugin_options, std::back_inserter(settings.plugin_options));
  settings.stream = flags.stream;
  return settings;
}

}  // namespace tenon::cli
