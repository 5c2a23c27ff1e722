#pragma once

#include "host/builder_table.hpp"
#include "registry/registry.hpp"

namespace tenon::core {

/// Maps a model file, and has the importer that recognises it call `builder`. The caller adds the
/// file's name to an error.
[[nodiscard]] Result<> import_file(Registry& registry, const std::string& path,
                                   const std::string& signature, BuilderTable& builder);

}  // namespace tenon::core
