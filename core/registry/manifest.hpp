// NAME.plugin.json: all that is known of a plugin before its library is loaded.
#pragma once

#include <map>

#include "base/aligned_bytes.hpp"

namespace tenon::core {

enum class PluginKind { backend, importer };
const char* to_string(PluginKind kind);

/// Magic bytes that identify a file format.
struct FileSignature {
  uint64_t offset = 0;
  std::string bytes;
  uint64_t within = 0;  ///< How far past `offset` the bytes may start.
  std::string advice;   ///< For Manifest::mistakes: the error to show the user.

  bool matches(Bytes file) const;
};

using PluginOptions = std::map<std::string, std::string>;

struct Manifest {
  std::string name;
  std::string version;
  std::string description;
  PluginKind kind = PluginKind::backend;
  uint32_t abi_min = 0;  ///< The range of host ABI versions that it supports, inclusive.
  uint32_t abi_max = 0;
  std::string library;                 ///< Relative to the manifest.
  std::vector<std::string> libraries;  ///< Dependencies, loaded first and in this order.
  std::string architecture;
  std::vector<std::string> cpu_features;
  PluginOptions options;  ///< Option names and default values.
  std::vector<FileSignature> signatures;
  std::vector<FileSignature> mistakes;
  std::vector<std::string> domains;  ///< The domains of its custom operators.
  bool folds_constants = false;
  bool prefers_float32 = false;
  bool fuses_weight_casts = false;
};

/// Unknown keys are ignored. The caller adds the file's name to an error.
[[nodiscard]] Result<Manifest> parse_manifest(std::string_view json);

/// Returns text such as "1.0", or "1.x" for any minor version.
std::string abi_to_string(uint32_t version);

}  // namespace tenon::core
