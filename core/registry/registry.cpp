#include "registry/registry.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

// The length of the longest signature that the file has.
size_t match_length(const Candidate& candidate, Bytes file) {
  size_t longest = 0;
  if (candidate.manifest)
    for (const FileSignature& signature : candidate.manifest->signatures)
      if (signature.matches(file)) longest = std::max(longest, signature.bytes.size());
  return longest;
}

std::string describe(const Candidate& candidate) {
  return formatted("plugin '{}' ({})", candidate.name, candidate.manifest_path);
}

}  // namespace

Registry::Registry(const std::vector<std::string>& plugin_paths, const tenon_host* host)
    : host_(host), folders_(search_folders(plugin_paths)), candidates_(discover(folders_)) {}

const Candidate* Registry::find(std::string_view name) const {
  const auto found = std::ranges::find(candidates_, name, &Candidate::name);
  return found == candidates_.end() ? nullptr : &*found;
}

Result<> Registry::set_option(const std::string& plugin, const std::string& name,
                              std::string value) {
  const Candidate* candidate = find(plugin);
  if (!candidate)
    return fail(TENON_NOT_FOUND, "an option is set for plugin '{}', which was not found; {}",
                plugin, suggestion(plugin, names_of({})));
  if (candidate->manifest && !candidate->manifest->options.contains(name)) {
    std::vector<std::string> known;
    for (const auto& option : candidate->manifest->options) known.push_back(option.first);
    return invalid("{} has no option '{}'; {}", describe(*candidate), name,
                   suggestion(name, known));
  }
  overrides_[plugin][name] = std::move(value);
  return {};
}

Result<const Plugin*> Registry::try_load(const Candidate& candidate) {
  TRY(candidate.usable);
  const std::scoped_lock lock(mutex_);
  if (const auto found = loaded_.find(candidate.name); found != loaded_.end())
    return &found->second;
  PluginOptions options = overrides_[candidate.name];
  options.insert(candidate.manifest->options.begin(), candidate.manifest->options.end());
  TRY_ASSIGN(const PluginEntry entry, load_entry(candidate.library_path));
  TRY_ASSIGN(Plugin plugin, Plugin::start(entry, *candidate.manifest, options, host_));
  return &loaded_.emplace(candidate.name, std::move(plugin)).first->second;
}

Result<const Plugin*> Registry::load(const Candidate& candidate) {
  return with_context(try_load(candidate), [&] { return describe(candidate); });
}

Result<const Plugin*> Registry::backend(const std::string& name) {
  const Candidate* candidate = find(name);
  if (!candidate)
    return fail(TENON_NOT_FOUND, "backend '{}' was not found in {}; {}", name, searched(),
                suggestion(name, names_of(PluginKind::backend)));
  if (candidate->manifest && candidate->manifest->kind != PluginKind::backend)
    return invalid("{} is not a backend", describe(*candidate));
  return load(*candidate);
}

Result<const Plugin*> Registry::importer_for(Bytes file) {
  if (file.empty()) return invalid("the file is empty");
  const auto length = [&](const Candidate& candidate) { return match_length(candidate, file); };
  const auto best = std::ranges::max_element(candidates_, {}, length);
  if (best != candidates_.end() && length(*best) > 0) return load(*find(best->name));

  const std::vector<std::string> importers = names_of(PluginKind::importer);
  std::string message =
      importers.empty()
          ? formatted("no importer was found in {}", searched())
          : formatted("it is not a model, or is truncated: no importer ({}) recognises it",
                      joined(importers));
  // A manifest that could not be read may be the very importer.
  for (const Candidate& candidate : candidates_)
    if (!candidate.manifest)
      message += formatted("; {}: {}", describe(candidate), candidate.usable.error().message);
  return fail(TENON_UNSUPPORTED, "{}", message);
}

std::vector<std::string> Registry::names_of(std::optional<PluginKind> kind) const {
  std::vector<std::string> names;
  for (const Candidate& candidate : candidates_)
    if (candidate.usable && (!kind || candidate.manifest->kind == kind))
      names.push_back(candidate.name);
  return names;
}

std::string Registry::searched() const {
  std::vector<std::string> paths(folders_.size());
  std::ranges::transform(folders_, paths.begin(), &SearchFolder::path);
  return joined(paths);
}

}  // namespace tenon::core
