#include "train/optimizer.hpp"

#include <algorithm>
#include <cfloat>

namespace tenon::core::train {
namespace {

Settings defaults_of(std::string_view optimizer) {
  Settings settings{
      {"learning_rate", 1e-3}, {"weight_decay", optimizer == "adamw" ? 1e-2 : 0}, {"clip_norm", 0}};
  if (optimizer == "sgd") {
    settings.insert({{"momentum", 0}, {"nesterov", 0}});
  } else {
    settings.insert({{"beta1", 0.9}, {"beta2", 0.999}, {"epsilon", 1e-8}});
  }
  return settings;
}

Result<Settings> with_default_settings(const std::string& optimizer, const Settings& given) {
  const std::vector<std::string> optimizers{"sgd", "adam", "adamw"};
  if (std::ranges::count(optimizers, optimizer) == 0)
    return invalid("there is no optimizer '{}'; {}", optimizer, suggestion(optimizer, optimizers));
  Settings settings = defaults_of(optimizer);
  std::vector<std::string> known;
  for (const auto& [name, value] : settings) known.push_back(name);
  for (const auto& [name, value] : given) {
    if (!settings.contains(name))
      return invalid("{} has no setting '{}'; {}", optimizer, name, suggestion(name, known));
    TRY(check_setting(name, value));
    settings[name] = value;
  }
  return settings;
}

}  // namespace

Result<> check_setting(const std::string& name, double value) {
  const bool is_fraction = name.starts_with("beta");
  if (value >= 0 && value <= FLT_MAX && (!is_fraction || static_cast<float>(value) < 1)) return {};
  return invalid("{} is {}, but must be {}", name, value,
                 is_fraction ? "at least 0 and below 1" : "finite and not negative");
}

Result<Optimizer> Optimizer::create(const std::string& name, const Settings& given) {
  TRY_ASSIGN(const Settings settings, with_default_settings(name, given));
  const auto get = [&](const char* setting) { return static_cast<float>(settings.at(setting)); };
  Optimizer optimizer{name, get("learning_rate"), get("clip_norm")};
  if (name == "sgd") {
    const bool has_momentum = get("momentum") > 0;
    const bool nesterov = get("nesterov") != 0;
    if (nesterov && !has_momentum) return invalid("nesterov needs a momentum");
    optimizer.op = Operator::tenon("SgdStep");
    optimizer.attributes = {{"momentum", get("momentum")}, {"nesterov", int64_t{nesterov}}};
    if (has_momentum) optimizer.state = {"velocity"};
  } else {
    optimizer.op = Operator::tenon("AdamStep");
    optimizer.attributes = {{"beta1", get("beta1")},
                            {"beta2", get("beta2")},
                            {"epsilon", get("epsilon")},
                            {"decoupled", int64_t{name == "adamw"}}};
    optimizer.reads_step_count = true;
    optimizer.state = {"mean", "mean_square"};
  }
  optimizer.attributes.push_back({"weight_decay", get("weight_decay")});
  return optimizer;
}

}  // namespace tenon::core::train
