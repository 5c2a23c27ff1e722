#include "reports/json_reports.hpp"

#include <map>

#include "reports/json.hpp"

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

Json classes_json(const Classification& classification) {
  const ElementFormat& format = *classification.format;
  Json samples = Json::array();
  for (const auto& classes : classification.samples) {
    Json& sample = samples.emplace_back(Json::array());
    for (const auto& [index, label, score] : classes)
      sample.push_back({{"index", index}, {"label", label}, {"score", number_json(score, format)}});
  }
  return samples;
}

Json steps_json(const std::vector<StepTime>& times, bool transfers) {
  Json steps = Json::array();
  for (const auto& [step, calls, bytes, ms, share] : times)
    if (step.is_transfer == transfers)
      steps.push_back({{transfers ? "value" : "name", step.name},
                       {transfers ? "route" : "op", step.detail},
                       {"backend", step.backend},
                       {"median_ms", ms},
                       {"share", share},
                       {"calls", calls},
                       {"bytes", bytes}});
  return steps;
}

constexpr int trace_process = 1;

Json trace_metadata(const char* name, size_t track, Json args) {
  return {{"ph", "M"},
          {"name", name},
          {"pid", trace_process},
          {"tid", track},
          {"args", std::move(args)}};
}

Json trace_event(const Slice& slice, size_t track, uint64_t origin_ns) {
  const Step& step = *slice.step;
  const auto microseconds = [](uint64_t ns) { return static_cast<double>(ns) / 1000; };
  return {{"ph", "X"},
          {"name", step.is_transfer ? "transfer " + step.name : step.name},
          {"cat", step.is_transfer ? "transfer" : "kernel"},
          {"pid", trace_process},
          {"tid", track},
          {"ts", microseconds(slice.start_ns - origin_ns)},
          {"dur", microseconds(slice.end_ns - slice.start_ns)},
          {"args",
           {{step.is_transfer ? "route" : "op", step.detail},
            {"backend", step.backend},
            {"bytes", slice.bytes}}}};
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
    outputs[found->output]["top"] = classes_json(*found);
  return json_text({{"outputs", outputs}});
}

std::string to_json(const BenchResult& result) {
  Json slow_operators = Json::array();
  for (const auto& [op, share] : result.slow_operators)
    slow_operators.push_back({{"op", op}, {"share", share}});
  Json report{
      {"load_ms", result.load_ms},
      {"first_run_ms", result.first_run_ms},
      {"min_ms", result.min_ms},
      {"median_ms", result.median_ms},
      {"p90_ms", result.p90_ms},
      {"max_ms", result.max_ms},
      {"warmup_runs", result.warmup_runs},
      {"runs", result.runs},
      {"peak_rss_bytes", result.peak_rss_bytes},
      {"observed_runs", result.observed_runs},
      {"reference_share", result.reference_share},
      {"slow_operators", slow_operators},
      {"nodes", steps_json(result.steps, false)},
      {"transfers", steps_json(result.steps, true)},
  };
  if (const auto& rates = result.token_rates)
    report.update(
        {{"prefill_tokens_per_s", rates->prefill}, {"decode_tokens_per_s", rates->decode}});
  return json_text(report);
}

std::string to_json(const Error& error) {
  return json_text({{"error", {{"code", code_name(error.code())}, {"message", error.message()}}}});
}

std::string files_to_json(const Strings& files) { return json_text({{"files", files}}); }

std::string to_trace(const std::vector<Slice>& slices, const std::string& model) {
  std::map<std::pair<std::string_view, uint32_t>, size_t> tracks;
  uint64_t origin_ns = UINT64_MAX;
  for (const Slice& slice : slices) {
    tracks[{slice.step->backend, slice.thread}];
    origin_ns = std::min(origin_ns, slice.start_ns);
  }
  // Serialise one event at a time: a JSON tree of them all would take many times the memory.
  std::string text = "{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n ";
  text += json_text(trace_metadata("process_name", 0, {{"name", "tenon " + model}}), -1);
  const auto add = [&text](const Json& event) { text += ',' + json_text(event, -1); };
  size_t last_track = trace_process;  // Viewers label the track with tid == pid as the main thread.
  for (auto& [owner, track] : tracks) {
    track = ++last_track;
    const std::string name = concat(owner.first, ", thread ", owner.second);
    add(trace_metadata("thread_name", track, {{"name", name}}));
  }
  for (const Slice& slice : slices)
    add(trace_event(slice, tracks[{slice.step->backend, slice.thread}], origin_ns));
  return text + "]}\n";
}

Fallbacks fallbacks_in(const std::string& plan) {
  Fallbacks fallbacks;
  // Skip the parse if possible: for a large plan it can take longer than the inference.
  if (plan.find("fell_back_from") == std::string::npos) return fallbacks;
  const Json report = Json::parse(plan);
  for (const Json& node : report.at("nodes")) {
    ++fallbacks.node_count;
    if (!node.value("fell_back", false)) continue;
    ++fallbacks.count;
    add_once(fallbacks.from, text_at(node, "fell_back_from"));
    add_once(fallbacks.to, text_at(node, "backend"));
    add_once(fallbacks.operators, text_at(node, "op"));
  }
  return fallbacks;
}

}  // namespace tenon::cli
