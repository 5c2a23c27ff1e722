#include "commands/json_reports.hpp"

#include "commands/json.hpp"

namespace tenon::cli {
namespace {

/// JSON has no infinity and no NaN, so they become null.
Json number_json(Number number, const ElementFormat& format) {
  if (format.kind == Kind::real) return static_cast<double>(number);
  return number < 0 ? Json(static_cast<int64_t>(number)) : Json(static_cast<uint64_t>(number));
}

Json output_json(const Output& output) {
  const ElementFormat& format = *output.tensor.format;
  Json json{
      {"name", output.name}, {"element", format.name()}, {"shape", output.tensor.dims.to_vector()}};
  if (const auto& statistics = output.statistics) {
    json["min"] = number_json(statistics->least, format);
    json["max"] = number_json(statistics->most, format);
    json["mean"] = static_cast<double>(statistics->mean);
  }
  json["nan_count"] = output.nan_count;
  if (!output.file.empty()) json["file"] = output.file;
  return json;
}

Json classes_json(const Classification& classification, const ElementFormat& format) {
  Json samples = Json::array();
  for (const auto& classes : classification.samples) {
    Json& sample = samples.emplace_back(Json::array());
    for (const auto& [index, label, score] : classes)
      sample.push_back({{"index", index}, {"label", label}, {"score", number_json(score, format)}});
  }
  return samples;
}

const char* code_name(tenon_status code) {
  constexpr std::pair<tenon_status, const char*> names[] = {
      {TENON_UNSUPPORTED, "unsupported"}, {TENON_INVALID, "invalid"},
      {TENON_NOT_FOUND, "not_found"},     {TENON_OUT_OF_MEMORY, "out_of_memory"},
      {TENON_CANCELLED, "cancelled"},     {TENON_DEVICE_LOST, "device_lost"},
  };
  for (const auto& [known, name] : names)
    if (known == code) return name;
  return "failed";
}

void add_once(Strings& names, std::string name) {
  if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
}

}  // namespace

std::string to_json(const RunResult& result) {
  Json outputs = Json::array();
  for (const Output& output : result.outputs) outputs.push_back(output_json(output));
  if (const auto& found = result.classification)
    outputs[found->output]["top"] =
        classes_json(*found, *result.outputs[found->output].tensor.format);
  return json_text({{"outputs", outputs}});
}

std::string to_json(const BenchResult& result) {
  return json_text({
      {"load_ms", result.load_ms},
      {"first_run_ms", result.first_run_ms},
      {"min_ms", result.min_ms},
      {"median_ms", result.median_ms},
      {"p90_ms", result.p90_ms},
      {"max_ms", result.max_ms},
      {"warmup_runs", result.warmup_runs},
      {"runs", result.runs},
      {"peak_rss_bytes", result.peak_rss_bytes},
  });
}

std::string to_json(const Error& error) {
  return json_text({{"error", {{"code", code_name(error.code())}, {"message", error.message()}}}});
}

Fallbacks fallbacks_in(const std::string& plan) {
  const Json report = Json::parse(plan);
  Fallbacks fallbacks;
  for (const Json& node : report.at("nodes")) {
    ++fallbacks.node_count;
    if (!node.value("fell_back", false)) continue;
    ++fallbacks.count;
    add_once(fallbacks.backends, text_at(node, "backend"));
    add_once(fallbacks.operators, text_at(node, "op"));
  }
  return fallbacks;
}

}  // namespace tenon::cli
