#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "options/settings.hpp"

namespace tenon::cli {

/// Parses and stores one value of a flag.
using Reader = std::function<Status(const std::string& value)>;

Reader text_into(auto& place) {
  return [&place](const std::string& value) {
    place = value;
    return Status();
  };
}

inline Reader count_into(std::optional<uint32_t>& place, uint32_t most, uint32_t least = 1) {
  return [&place, most, least](const std::string& value) -> Status {
    const std::optional<int64_t> count = parse_number(value);
    if (!count || *count < least || *count > most)
      return invalid("'", value, "' is not a whole number from ", least, " to ", most);
    place = static_cast<uint32_t>(*count);
    return {};
  };
}

inline Reader seed_into(std::optional<uint64_t>& place) {
  return [&place](const std::string& value) -> Status {
    place = parse_number<uint64_t>(value);
    if (!place) return invalid("'", value, "' is not a whole number from 0 to ", UINT64_MAX);
    return {};
  };
}

inline Reader learning_rate_into(OptimizerSettings& optimizer) {
  return [&optimizer](std::string_view value) -> Status {
    const double rate = parse_number<double>(value).value_or(NAN);
    if (!std::isfinite(rate) || rate < 0)
      return invalid("'", value, "' is not a rate such as 0.001");
    optimizer.values["learning_rate"] = rate;
    return {};
  };
}

template <class T, class Parse>
Reader list_into(std::optional<std::vector<T>>& place, Parse parse) {
  return [&place, parse](const std::string& value) -> Status {
    TENON_TRY_ASSIGN(T item, Result<T>(parse(value)));
    if (!place) place.emplace();
    place->push_back(std::move(item));
    return {};
  };
}

inline Reader backends_into(std::optional<Strings>& place) {
  return [&place](const std::string& value) -> Status {
    place = split(value, ',');
    if (std::ranges::count(*place, "") > 0)
      return invalid("'", value, "' is not a list such as cpu,reference");
    return {};
  };
}

inline InputSource input_source(const std::string& text) { return {.text = text}; }

inline Result<InputShape> named_shape(const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    return invalid("'", text, "' is not of the form NAME=1x3x224x224");
  TENON_TRY_ASSIGN(Dims dims, parse_shape(text.substr(equals + 1)));
  return InputShape{text.substr(0, equals), std::move(dims)};
}

/// Splits at the last '=', because the pattern may contain one.
template <std::string PlacementRule::* Selector>
Result<PlacementRule> placement_rule(const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size())
    return invalid("'", text, "' is not of the form ",
                   Selector == &PlacementRule::op ? "OP" : "PATTERN", "=BACKEND");
  PlacementRule rule{.backend = text.substr(equals + 1)};
  rule.*Selector = text.substr(0, equals);
  return rule;
}

inline Reader plugin_option_into(std::vector<PluginOption>& options) {
  return [&options](const std::string& text) -> Status {
    const size_t equals = text.find('=');
    const size_t dot = text.rfind('.', equals);
    if (equals == std::string::npos || dot == std::string::npos || dot == 0 || dot + 1 == equals)
      return invalid("'", text, "' is not of the form PLUGIN.NAME=VALUE");
    options.push_back(
        {text.substr(0, dot), text.substr(dot + 1, equals - dot - 1), text.substr(equals + 1)});
    return {};
  };
}

inline Reader each_into(Strings& list) {
  return [&list](const std::string& text) {
    list.push_back(text);
    return Status();
  };
}

inline Reader non_negative_into(std::optional<double>& target) {
  return [&target](const std::string& text) -> Status {
    const double share = parse_number<double>(text).value_or(NAN);
    if (!std::isfinite(share) || share < 0)
      return invalid("'", text, "' is not a number of 0 or more");
    target = share;
    return {};
  };
}

inline Reader limit_into(Limits& limits) {
  return [&limits](const std::string& text) -> Status {
    const size_t equals = text.find('=');
    const std::optional<int64_t> value = parse_number(text.substr(equals + 1));
    if (equals == std::string::npos || !value || *value < 1)
      return invalid("'", text, "' is not of the form NAME=N, with N from 1");
    return set_limit(limits, text.substr(0, equals), *value);
  };
}

}  // namespace tenon::cli
