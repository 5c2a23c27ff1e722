#include "bundle/bundled_config.hpp"

#include <filesystem>

#include "base/files.hpp"
#include "options/json_field.hpp"

namespace tenon::cli {
namespace {

void set_if_given(Json& config, const char* key, const auto& value) {
  if (value) config[key] = *value;
}

Json plain_settings(const Settings& settings) {
  Json config = Json::object();
  set_if_given(config, "signature", settings.signature);
  set_if_given(config, "backends", settings.backends);
  set_if_given(config, "threads", settings.threads);
  set_if_given(config, "scheduler", settings.scheduler);
  set_if_given(config, "executor", settings.executor);
  set_if_given(config, "planner", settings.planner);
  set_if_given(config, "strict", settings.strict);
  set_if_given(config, "quantize", settings.quantize);
  set_if_given(config, "top", settings.top);
  set_if_given(config, "time_limit_ms", settings.time_limit_ms);
  for (const auto& [name, limit] : limit_names)
    if (settings.limits.*limit != 0) config["limits"][name] = settings.limits.*limit;
  for (const auto& [plugin, name, value] : settings.plugin_options)
    config["plugin_options"][plugin][name] = value;
  for (const auto& [name, dims] : settings.shapes.value_or(std::vector<InputShape>()))
    config["shapes"][name] = dims;
  for (const auto& [output, input] : settings.feed.value_or(std::vector<Feed>()))
    config["feed"].push_back(concat(output, '=', input));
  for (const PlacementRule& rule : settings.operator_rules.value_or(std::vector<PlacementRule>()))
    config["placement"]["operators"][rule.op] = rule.backend;
  for (const PlacementRule& rule : settings.node_rules.value_or(std::vector<PlacementRule>()))
    config["placement"]["nodes"][rule.nodes] = rule.backend;
  return config;
}

// `text` is [NAME=]FILE[:ARRAY]. FILE may contain '=' or ':', so try each way to split it.
Result<std::string> copy_data_file(const std::string& text, const std::string& config,
                                   StagingFolder& folder) {
  for (const size_t start : {size_t{0}, text.find('=') + 1}) {
    for (const size_t end : {text.size(), text.rfind(':')}) {
      if (end > text.size() || end <= start) continue;
      if (const std::string file = resolve_beside(config, text.substr(start, end - start));
          exists(file)) {
        TENON_TRY_ASSIGN(const std::string place, folder.copy_into(file, "data"));
        return concat(text.substr(0, start), place, text.substr(end));
      }
    }
  }
  return fail(TENON_NOT_FOUND, "the training data '", text, "' does not exist");
}

Status copy_training_files(Json& train, const std::string& config, StagingFolder& folder) {
  for (const char* key : {"inputs", "targets"}) {
    if (!train.contains(key)) continue;
    for (Json& source : train[key]) {  // Iterating a JSON string visits it once.
      TENON_TRY_ASSIGN(source, copy_data_file(source.get<std::string>(), config, folder));
    }
  }
  for (const char* key : {"checkpoint", "export"})
    if (train.contains(key)) train[key] = std::filesystem::path(text_at(train, key)).filename();
  return train.contains("validation") ? copy_training_files(train["validation"], config, folder)
                                      : Status();
}

// Copies the "image" and "train" sections from the original config as they are written.
Status add_written_keys(const std::string& path, Json& config, StagingFolder& folder) {
  TENON_TRY_ASSIGN(const std::string text, read_text(path));
  TENON_TRY_ASSIGN(const Json original, parse_json(text));
  for (const char* key : {"image", "train"})
    if (original.contains(key)) config[key] = original[key];
  return config.contains("train") ? copy_training_files(config["train"], path, folder) : Status();
}

}  // namespace

Result<Json> bundled_config(const BundleContents& contents, StagingFolder& folder) {
  const Settings& settings = contents.settings;
  Json config{{"config_version", 1}};
  TENON_TRY_ASSIGN(config["model"], folder.copy_into(settings.model, "model"));
  if (contents.names_folder) config["model"] = "model";
  for (const std::string& name : contents.plan.at("external_files").get<Strings>())
    TENON_TRY(folder.copy(resolve_beside(settings.model, name), join_path("model", name)));
  for (const std::string& file : contents.other_files) TENON_TRY(folder.copy_into(file, "model"));
  if (settings.labels) {
    TENON_TRY_ASSIGN(config["labels"], folder.copy_into(*settings.labels, "model"));
  }
  // Pin the files so far, but not the cost table: it is measured again on each kind of machine.
  for (const std::string& place : folder.places()) {
    TENON_TRY_ASSIGN(config["file_pins"][place], folder.sha256(place));
  }
  if (settings.costs) {
    TENON_TRY_ASSIGN(config["costs"], folder.copy_into(*settings.costs, "model"));
  }
  for (const auto& [name, file] : contents.input_files) {
    TENON_TRY_ASSIGN(config["inputs"][name], folder.copy_into(file, "data"));
  }
  config.update(plain_settings(settings));
  if (!settings.config.empty()) TENON_TRY(add_written_keys(settings.config, config, folder));
  return config;
}

}  // namespace tenon::cli
