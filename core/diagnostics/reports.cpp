#include "diagnostics/reports.hpp"

#include "diagnostics/report_json.hpp"

namespace tenon::core {

std::string describe_plugins(Registry& registry) {
  Json folders = Json::array();
  for (const SearchFolder& folder : registry.folders())
    folders.push_back(object({{"path", folder.path}, {"exists", folder.exists}}));
  Json plugins = Json::array();
  for (const Candidate& candidate : registry.candidates()) {
    const Manifest manifest = candidate.manifest.value_or(Manifest());
    Json plugin = object({{"name", candidate.name},
                          {"kind", candidate.manifest ? to_string(manifest.kind) : "unknown"},
                          {"version", manifest.version},
                          {"description", manifest.description},
                          {"usable", candidate.usable.has_value()},
                          {"loaded", registry.is_loaded(candidate)},
                          {"manifest", candidate.manifest_path},
                          {"library", candidate.library_path},
                          {"sha256", candidate.sha256()}});
    if (!candidate.usable) plugin["reason"] = candidate.usable.error().message;
    plugins.push_back(std::move(plugin));
  }
  return report_text(object({{"folders", std::move(folders)}, {"plugins", std::move(plugins)}}));
}

}  // namespace tenon::core
