#include "base/child.hpp"
#include "base/table.hpp"
#include "commands/commands.hpp"
#include "options/config.hpp"
#include "reports/json.hpp"
#include "workload/workload.hpp"

namespace tenon::cli {
namespace {

constexpr uint32_t seconds_to_load = 20;

// Returns "" if the plugin loads. It is loaded in a child process, in case it crashes.
Result<std::string> why_not_loadable(const Runtime& runtime, const std::string& name) {
  const auto load = [&](const MessageCallback& send) {
    if (const Status loaded = runtime.load_plugin(name); !loaded) send(loaded.error().message());
  };
  std::string reason;
  TENON_TRY_ASSIGN(
      const ChildExit end,
      run_in_child(load, [&](const std::string& told) { reason = told; }, seconds_to_load));
  return end.problem.empty() ? reason : end.problem + " while it was being loaded";
}

std::string plugins_text(const Json& report) {
  Table usable("lllll");
  Table rejected("ll");
  for (const Json& plugin : report.at("plugins")) {
    const std::string name = text_at(plugin, "name");
    if (!plugin.value("usable", false)) {
      rejected.add({name, text_at(plugin, "manifest")});
      rejected.add({"", text_at(plugin, "reason")});
      continue;
    }
    if (usable.empty()) usable.add({"NAME", "KIND", "VERSION", "DESCRIPTION", "MANIFEST"});
    usable.add({name, text_at(plugin, "kind"), text_at(plugin, "version"),
                text_at(plugin, "description"), text_at(plugin, "manifest")});
  }
  Table folders("ll");
  for (const Json& folder : report.at("folders"))
    folders.add({text_at(folder, "path"), folder.value("exists", false) ? "" : "(does not exist)"});
  return concat(usable.empty() ? "No usable plugin was found.\n\n" : usable.section("Usable"),
                rejected.section("Rejected"), "Folders searched\n", folders.text("  "));
}

Result<Settings> settings_of(const Invocation& invocation) {
  if (!invocation.target) return invocation.flags;
  if (!is_config(*invocation.target))
    return invalid(*invocation.target, ": there is no JSON config of that name");
  return settings_for(*invocation.target, invocation.flags);
}

}  // namespace

Result<std::string> plugins(const Invocation& invocation) {
  TENON_TRY_ASSIGN(Settings settings, settings_of(invocation));
  settings.threads = 1;  // fork() copies only the calling thread.
  const Result<Runtime> runtime = start_runtime(settings, invocation.verbose);
  if (!runtime)
    return invocation.target ? runtime.error().context(*invocation.target) : runtime.error();
  TENON_TRY_ASSIGN(const std::string found, runtime->describe_plugins());
  Json report = Json::parse(found);
  for (Json& plugin : report.at("plugins")) {
    plugin.erase("loaded");
    if (!plugin.value("usable", false)) continue;
    TENON_TRY_ASSIGN(const std::string reason, why_not_loadable(*runtime, text_at(plugin, "name")));
    if (!reason.empty()) plugin.update({{"usable", false}, {"reason", reason}});
  }
  return invocation.json ? json_text(report) : plugins_text(report);
}

}  // namespace tenon::cli
