// The plugin's entry point. A GGUF file has weights but no graph, so this builds the one that its
// architecture names.
#include <tenon/cpp/importer.hpp>

#include "import/decoder.hpp"

namespace tenon::gguf {
namespace {

Status import_model(const Import& import) {
  if (!import.signature().empty())
    return invalid("a GGUF file has no signatures, so there is no '", import.signature(), "'");
  TENON_TRY_ASSIGN(const ModelFile file,
                   ModelFile::read(import.bytes(), import.max_tensor_bytes()));
  TENON_TRY(add_decoder(file, import.builder()));
  for (const auto& [name, key] : file.keys) TENON_TRY(import.builder().add_metadata(key));
  return {};
}

}  // namespace
}  // namespace tenon::gguf

TENON_EXPORT_IMPORTER(tenon::gguf::import_model)
