#include "format/entry_point.hpp"

namespace tenon::tflite {
namespace {

SignatureNames names_of(const std::vector<const format::NamedIndex*>& entries) {
  SignatureNames names;
  for (const format::NamedIndex* entry : entries)
    names.emplace(entry->index(), flatbuffers::GetString(entry->name()));
  return names;
}

}  // namespace

Result<EntryPoint> find_entry_point(const ModelFile& file, std::string_view signature) {
  if (signature.empty()) return EntryPoint();
  std::vector<std::string> keys;
  for (const format::Signature* entry : file.signatures())
    if (keys.emplace_back(flatbuffers::GetString(entry->key())) == signature)
      return EntryPoint{entry->graph(), names_of(items_of(entry->inputs())),
                        names_of(items_of(entry->outputs()))};
  return invalid("the model has no signature '", signature, "'; it has ",
                 keys.empty() ? "none" : concat(keys));
}

}  // namespace tenon::tflite
