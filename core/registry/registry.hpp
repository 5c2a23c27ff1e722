#pragma once

#include <mutex>

#include "registry/discovery.hpp"
#include "registry/plugin.hpp"

namespace tenon::core {

/// The plugins of one runtime. Each is loaded when it is first asked for, and lives as long as the
/// registry. Safe from any thread, once the options are set.
class Registry {
 public:
  /// `host` must outlive the registry.
  Registry(const std::vector<std::string>& plugin_paths, const tenon_host* host,
           std::span<const LinkedPlugin> linked = {});

  /// Overrides a default of a plugin's manifest.
  [[nodiscard]] Result<> set_option(const std::string& plugin, const std::string& name,
                                    std::string value);
  /// Fails unless the plugin of that name is as described. What is empty is not checked.
  [[nodiscard]] Result<> check_pin(const std::string& plugin, const std::string& version,
                                   std::string sha256) const;

  const std::vector<SearchFolder>& folders() const { return folders_; }
  /// In search order. Only the first of a name is usable.
  const std::vector<Candidate>& candidates() const { return candidates_; }
  /// The first of that name, usable or not; null if there is none.
  const Candidate* find(std::string_view name) const;
  /// The same, or an error that says where it was looked for.
  [[nodiscard]] Result<const Candidate*> require(const std::string& name) const;
  bool is_loaded(const Candidate& candidate);

  /// Takes one of candidates(). The error gives only the cause.
  [[nodiscard]] Result<const Plugin*> try_load(const Candidate& candidate);
  /// These errors also name the plugin and its manifest.
  [[nodiscard]] Result<const Plugin*> load(const Candidate& candidate);
  [[nodiscard]] Result<const Plugin*> backend(const std::string& name);
  [[nodiscard]] Result<const Plugin*> importer_for(Bytes file);

 private:
  std::vector<std::string> names_of(std::optional<PluginKind> kind) const;
  std::string searched() const;

  const tenon_host* host_;
  std::vector<SearchFolder> folders_;
  std::vector<Candidate> candidates_;
  std::map<std::string, PluginOptions> overrides_;
  std::mutex mutex_;
  std::map<std::string, Plugin> loaded_;
};

}  // namespace tenon::core
