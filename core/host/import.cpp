#include "host/import.hpp"

#include <filesystem>

#include "base/abi.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;

// The model's files, each mapped once.
class ModelFiles : Pinned {
 public:
  ModelFiles(const std::string& model, BuilderTable& builder)
      : folder_(fs::path(model).parent_path()), builder_(&builder) {}

  Result<const tenon_file*> map(const std::string& path) {
    if (const auto known = files_.find(path); known != files_.end()) return &known->second;
    TRY_ASSIGN(const auto file, MappedFile::open(path));
    builder_->add_file(file);
    auto& [name, view] = *files_.emplace(path, tenon_file()).first;
    view = {TENON_SIZED(tenon_file), .path = name.c_str(), .data = file->bytes().data(),
            .size = file->bytes().size()};
    return &view;
  }

  // Only the spelling is checked: model hubs keep their files behind symbolic links.
  Result<const tenon_file*> map_beside(const std::string& relative_path) {
    const fs::path normal = fs::path(relative_path).lexically_normal();
    if (normal.empty() || normal.is_absolute() || *normal.begin() == "..")
      return invalid("'{}' is not inside the model's folder", relative_path);
    const std::string path = folder_ / normal;
    return with_context(map(path), [&] { return std::string_view(path); });
  }

 private:
  fs::path folder_;
  BuilderTable* builder_;
  std::map<std::string, tenon_file> files_;
};

}  // namespace

Result<> import_file(Registry& registry, const std::string& path, const std::string& signature,
                     BuilderTable& builder) {
  ModelFiles files(path, builder);
  TRY_ASSIGN(const tenon_file* file, files.map(path));
  TRY_ASSIGN(const Plugin* plugin, registry.importer_for(builder.files().front()->bytes()));
  tenon_import_args args{TENON_SIZED(tenon_import_args), .file = file, .builder = builder.table(),
                         .self = &files, .signature = signature.c_str()};
  args.map_file = [](void* self, const char* relative_path, const tenon_file** out,
                     const tenon_sink* errors) {
    return guard(errors, [&]() -> Result<> {
      TRY_ASSIGN(*out, static_cast<ModelFiles*>(self)->map_beside(text_or(relative_path)));
      return {};
    });
  };
  return call(plugin->importer.import_model, plugin->instance.get(), &args);
}

}  // namespace tenon::core
