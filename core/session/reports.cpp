// The report on plugins.
#include "session/reports.hpp"

#include "session/report_json.hpp"

namespace tenon::core {

std::string describe_plugins(Registry& registry) {
  Json folders = Json::array();
  for (const SearchFolder& folder : registry.folders())
    folders.push_back({{"path", folder.path}, {"exists", folder.exists}});
  Json plugins = Json::array();
  for (const Candidate& candidate : registry.candidates()) {
    const auto loaded = registry.try_load(candidate);
    const Manifest manifest = candidate.manifest.value_or(Manifest());
    Json plugin{{"name", candidate.name},
                {"kind", candidate.manifest ? to_string(manifest.kind) : "unknown"},
                {"version", manifest.version},
                {"description", manifest.description},
                {"usable", loaded.has_value()},
                {"manifest", candidate.manifest_path},
                {"library", candidate.library_path}};
    if (!loaded) plugin["reason"] = loaded.error().message;
    plugins.push_back(std::move(plugin));
  }
  return report_text({{"folders", std::move(folders)}, {"plugins", std::move(plugins)}});
}

}  // namespace tenon::core
