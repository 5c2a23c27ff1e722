#include "registry/discovery.hpp"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/mapped_file.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view manifest_suffix = ".plugin.json";

// Whether the kernel lists the feature for this CPU, under its name in /proc/cpuinfo.
bool cpu_has(const std::string& feature) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("flags") || line.starts_with("Features"))
      return (line + ' ').find(' ' + feature + ' ') != std::string::npos;
  return false;
}

Result<> check_requirements(const Manifest& manifest, const std::string& library) {
  if (TENON_ABI_VERSION < manifest.abi_min || TENON_ABI_VERSION > manifest.abi_max)
    return fail(TENON_UNSUPPORTED, "it needs an ABI version from {} to {}, but this tenon has {}",
                abi_to_string(manifest.abi_min), abi_to_string(manifest.abi_max),
                abi_to_string(TENON_ABI_VERSION));
  utsname system{};
  if (!manifest.architecture.empty() && uname(&system) == 0 &&
      manifest.architecture != system.machine)
    return fail(TENON_UNSUPPORTED, "it is built for {}, but this machine is {}",
                manifest.architecture, &system.machine[0]);
  for (const std::string& feature : manifest.cpu_features)
    if (!cpu_has(feature))
      return fail(TENON_UNSUPPORTED, "it needs the CPU feature {}, which this CPU lacks", feature);
  if (std::error_code ignored; !fs::is_regular_file(library, ignored))
    return fail(TENON_NOT_FOUND, "its library {} does not exist", library);
  return {};
}

Candidate read_candidate(const fs::path& path) {
  const std::string file_name = path.filename();
  Candidate candidate{.name = file_name.substr(0, file_name.size() - manifest_suffix.size()),
                      .manifest_path = path};
  auto manifest = MappedFile::open(path).and_then([](const auto& file) {
    return parse_manifest(
        {reinterpret_cast<const char*>(file->bytes().data()), file->bytes().size()});
  });
  if (!manifest) {
    candidate.usable = while_doing("the manifest cannot be read", manifest.error());
    return candidate;
  }
  candidate.name = manifest->name;
  candidate.library_path = path.parent_path() / manifest->library;
  candidate.usable = check_requirements(*manifest, candidate.library_path);
  candidate.manifest = std::move(*manifest);
  return candidate;
}

std::set<fs::path> manifests_in(const std::string& folder) {
  std::set<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    if (entry->path().native().ends_with(manifest_suffix)) paths.insert(entry->path());
  return paths;
}

}  // namespace

std::vector<SearchFolder> search_folders(const std::vector<std::string>& configured) {
  std::vector<SearchFolder> folders;
  const auto add = [&](const fs::path& given) {
    if (given.empty()) return;
    std::error_code error;
    fs::path path = fs::canonical(given, error);
    if (error) path = fs::absolute(given, error);
    if (std::ranges::count(folders, path.native(), &SearchFolder::path) == 0)
      folders.push_back({path, fs::is_directory(path, error)});
  };
  for (const std::string& folder : configured) add(folder);
  // secure_getenv gives nothing in a privileged process.
  if (const char* variable = secure_getenv("TENON_PLUGIN_PATH")) {
    std::istringstream list(variable);
    for (std::string folder; std::getline(list, folder, ':');) add(folder);
  }
  if (Dl_info self{};
      dladdr(manifest_suffix.data(), &self) != 0 && fs::path(self.dli_fname).has_parent_path())
    add(fs::path(self.dli_fname).parent_path() / "tenon");
  return folders;
}

std::vector<Candidate> discover(const std::vector<SearchFolder>& folders) {
  std::vector<Candidate> candidates;
  for (const SearchFolder& folder : folders) {
    for (const fs::path& path : manifests_in(folder.path)) {
      Candidate candidate = read_candidate(path);
      const auto earlier = std::ranges::find(candidates, candidate.name, &Candidate::name);
      if (earlier != candidates.end() && candidate.usable)
        candidate.usable = invalid("{} has the same name and comes first", earlier->manifest_path);
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

}  // namespace tenon::core
