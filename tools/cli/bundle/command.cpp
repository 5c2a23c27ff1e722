// `tenon bundle`: finds out which plugins a model needs, and copies them with the programs.
#include "bundle/command.hpp"

#include <filesystem>

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/programs.hpp"
#include "base/table.hpp"
#include "bundle/bundled_config.hpp"
#include "bundle/libraries.hpp"
#include "commands/commands.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace {

constexpr const char* plugin_folder = "lib/tenon";
/// The same in an installation and in a bundle, so that a bundle can write another bundle.
constexpr const char* notices_path = "share/doc/tenon/THIRD_PARTY_NOTICES.md";

struct Trial {
  Workload workload;
  Json plan;
};

// Whether planning takes some dynamic dimension as 1, for want of a sample.
Result<bool> guesses_sizes(const Settings& settings) {
  TENON_TRY_ASSIGN(const Runtime runtime, start_runtime(settings, false));
  TENON_TRY_ASSIGN(const Model model,
                   Model::load(runtime, settings.model, settings.signature.value_or("")));
  TENON_TRY_ASSIGN(const Slots slots,
                   fill_slots(model.signature().inputs(), settings, MissingInputs::generate));
  return std::ranges::any_of(slots, [](const Slot& slot) {
    return !slot.file && slot.is_required() && slot.wanted.dims &&
           std::ranges::count(*slot.wanted.dims, TENON_OPEN_DIM) > 0;
  });
}

// Plans the model once, which loads every plugin that a run needs.
Result<Trial> try_out(const Settings& settings, bool verbose) {
  Result<Workload> workload = Workload::prepare(settings, verbose, MissingInputs::generate);
  const Result<std::string> plan = workload ? workload->plan() : workload.error();
  if (plan) return Trial{*std::move(workload), Json::parse(*plan)};
  if (plan.error().code() != TENON_INVALID) return plan.error();
  if (const Result<bool> guesses = guesses_sizes(settings); !guesses || !*guesses)
    return plan.error();
  return invalid(
      plan.error().message(),
      "; bundle plans the model once, so give it a sample with --input, which it does not keep");
}

// Returns the default backends that were assigned a node, so that the others can be left out.
// Returns nullopt unless they alone can compile the model with its dynamic dimensions unfixed.
std::optional<Strings> fewer_backends(const Trial& trial) {
  const Settings& settings = trial.workload.settings;
  if (settings.backends || settings.train || settings.feed || settings.scheduler == "heft" ||
      trial.plan.at("stages") != 1)
    return std::nullopt;
  Strings used = trial.plan.at("backends");
  std::erase_if(used, [&](const std::string& name) {
    return std::ranges::none_of(trial.plan.at("nodes"),
                                [&](const Json& node) { return node.at("backend") == name; });
  });
  SessionOptions options = placement_options(settings);
  options.backends = used;
  options.shapes = settings.shapes.value_or(options.shapes);
  if (used.empty() || used.size() == trial.plan.at("backends").size() ||
      !Session::create(trial.workload.model, options))
    return std::nullopt;
  return used;
}

Result<Trial> leanest_trial(Settings settings, bool verbose) {
  TENON_TRY_ASSIGN(Trial trial, try_out(settings, verbose));
  settings.backends = fewer_backends(trial);
  if (settings.backends)
    if (Result<Trial> leaner = try_out(settings, false)) return leaner;
  return trial;
}

Status add_programs(const Strings& names, const std::vector<Library>& libraries,
                    StagingFolder& folder) {
  for (const std::string& name : names) {
    TENON_TRY_ASSIGN(const std::string program, sibling_program(name));
    TENON_TRY(folder.copy(program, join_path("bin", name)));
  }
  for (const auto& [name, path] : libraries) TENON_TRY(folder.copy(path, join_path("lib", name)));
  return {};
}

// Slim container images drop share/doc, so missing notices are reported but are not an error.
Status add_notices(StagingFolder& folder) {
  TENON_TRY_ASSIGN(const std::string program, sibling_program("tenon"));
  const std::string notices = resolve_beside(program, join_path("..", notices_path));
  if (exists(notices)) return folder.copy(notices, notices_path);
  print_note(
      concat(notices, " is missing; add the third-party notices before shipping the bundle"));
  return {};
}

// Copies a plugin and its shared libraries. The copied manifest lists those libraries, because the
// dynamic loader would not search the bundle for them. Adds the digests of the copies to `pin`.
Status add_plugin(const Json& plugin, const std::vector<Library>& of_program, Json& pin,
                  StagingFolder& folder) {
  const std::string library = text_at(plugin, "library");
  TENON_TRY_ASSIGN(const std::string text, read_text(text_at(plugin, "manifest")));
  Json manifest = Json::parse(text, nullptr, true, true);
  TENON_TRY_ASSIGN(const std::string place, folder.copy_into(library, plugin_folder));
  manifest["library"] = std::filesystem::path(place).filename();
  TENON_TRY_ASSIGN(pin["sha256"], folder.sha256(place));

  std::vector<Library> needed;
  for (const std::string& listed : manifest.value("libraries", Strings())) {
    const std::string path = resolve_beside(text_at(plugin, "manifest"), listed);
    std::ranges::copy(libraries_needed_by(path), std::back_inserter(needed));
    needed.push_back({std::filesystem::path(path).filename(), path});
  }
  std::ranges::copy(libraries_needed_by(library), std::back_inserter(needed));
  Strings places;
  for (const auto& [name, path] : needed) {
    if (std::ranges::count(of_program, name, &Library::name) > 0 ||
        std::ranges::count(places, "../" + name) > 0)
      continue;
    TENON_TRY(folder.copy(path, join_path("lib", name)));
    places.push_back("../" + name);
    TENON_TRY_ASSIGN(pin["libraries_sha256"].emplace_back(), folder.sha256(join_path("lib", name)));
  }
  manifest.erase("libraries");
  if (!places.empty()) manifest["libraries"] = places;
  const std::string name = std::filesystem::path(text_at(plugin, "name")).filename();
  const std::string manifest_place = join_path(plugin_folder, name + ".plugin.json");
  TENON_TRY(folder.write(manifest_place, json_text(manifest)));
  TENON_TRY_ASSIGN(pin["manifest_sha256"], folder.sha256(manifest_place));
  return {};
}

// Adds the programs and every loaded plugin, and pins each plugin's version and files.
Status add_code(const Runtime& runtime, const Strings& programs, Json& config,
                StagingFolder& folder) {
  const std::vector<Library> of_program = libraries_needed_by("");
  TENON_TRY(add_programs(programs, of_program, folder));
  TENON_TRY_ASSIGN(const std::string described, runtime.describe_plugins());
  const Json report = Json::parse(described);
  config["plugin_path"] = {plugin_folder};
  Json pins = Json::object();
  for (const Json& plugin : report.at("plugins")) {
    if (!plugin.value("loaded", false)) continue;
    Json& pin = pins[text_at(plugin, "name")] = {{"version", plugin.at("version")}};
    if (text_at(plugin, "library").empty()) continue;  // Statically linked.
    TENON_TRY(add_plugin(plugin, of_program, pin, folder));
  }
  if (config.contains("plugin_options"))
    for (const Json& plugin : report.at("plugins"))
      if (!pins.contains(plugin.at("name")))
        config["plugin_options"].erase(text_at(plugin, "name"));
  config["pins"] = std::move(pins);
  return {};
}

std::string bundle_summary(const std::string& path, const std::map<std::string, uint64_t>& sizes,
                           const Json& config, const BundleContents& contents, bool as_json) {
  Table table("lr");
  Strings files;
  uint64_t total = 0;
  for (const auto& [place, size] : sizes) {
    if (!place.starts_with("data/")) table.add({place, byte_amount(size)});
    files.push_back(join_path(path, place));
    total += size;
  }
  Strings plugins;
  for (const auto& pin : config.at("pins").items()) plugins.push_back(pin.key());
  if (as_json) return json_text({{"files", files}, {"bytes", total}, {"plugins", plugins}});
  return concat("Wrote ", printable(path), ": ", counted(files.size(), "file"), ", ",
                byte_amount(total), '\n', table.text("  "), "Run it with ",
                printable(join_path(path, "bin/tenon")), ' ', contents.command, ' ',
                printable(join_path(path, "tenon.json")), ' ', contents.flags, '\n');
}

}  // namespace

Result<std::string> write_bundle(const Invocation& invocation, const Runtime& runtime,
                                 BundleContents contents) {
  contents.settings.backends = contents.plan.at("backends").get<Strings>();
  for (const std::string& name : invocation.extra_plugins)
    TENON_TRY(runtime.load_plugin(name).context("--with ", name));
  StagingFolder folder(*invocation.output_dir);
  TENON_TRY_ASSIGN(Json config, bundled_config(contents, folder));
  TENON_TRY(add_code(runtime, contents.programs, config, folder));
  TENON_TRY(add_notices(folder));
  TENON_TRY(folder.write("tenon.json", json_text(config)));
  TENON_TRY_ASSIGN(const auto sizes, folder.publish());
  return bundle_summary(*invocation.output_dir, sizes, config, contents, invocation.json);
}

Result<std::string> bundle(const Invocation& invocation) {
  if (!invocation.output_dir) return invalid("a folder is needed; add --output DIR");
  TENON_TRY(check_empty_or_absent(*invocation.output_dir));
  TENON_TRY_ASSIGN(Settings settings, settings_for(*invocation.target, invocation.flags));
  if (settings.train && !links_training()) return train(invocation);
  if (auto result = as_language_model(invocation, settings)) return *std::move(result);
  TENON_TRY_ASSIGN(Trial trial, leanest_trial(std::move(settings), invocation.verbose));
  BundleContents contents{trial.workload.settings, std::move(trial.plan)};
  if (links_training()) contents.programs.emplace_back("tenon-train");
  for (const Input& input : trial.workload.inputs)
    if (!invocation.flags.inputs && !input.file.empty())
      contents.input_files.emplace_back(input.name, input.file);
  return write_bundle(invocation, trial.workload.runtime, std::move(contents));
}

}  // namespace tenon::cli
