// The plugins of a static build, which searches no folder and loads no library.
#include "registry/discovery.hpp"

// The build generates linked_plugins.inc, with a PLUGIN(entry, manifest) line for each plugin.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name that is declared.
#define PLUGIN(entry, manifest) extern "C" decltype(tenon_plugin_entry) entry;
#include <linked_plugins.inc>
#undef PLUGIN

namespace tenon::core {

std::vector<SearchFolder> search_folders(const std::vector<std::string>& /*configured*/) {
  return {};
}

std::vector<Candidate> discover(const std::vector<SearchFolder>& /*folders*/) {
  std::vector<Candidate> candidates;
#define PLUGIN(entry, manifest) \
  candidates.emplace_back(Candidate::read(#entry, manifest)).linked_entry = entry;
#include <linked_plugins.inc>
  return candidates;
}

Result<PluginEntry> load_entry(const Candidate& /*candidate*/) {
  return fail(TENON_UNSUPPORTED, "this tenon is a static build, and loads no library");
}

}  // namespace tenon::core
