#include "host/import.hpp"

#include <filesystem>

#include "base/abi.hpp"

namespace tenon::core {

namespace fs = std::filesystem;

SourceView::SourceView(ModelSource source, BuilderTable* builder)
    : source_(std::move(source)), builder_(builder) {
  args_ = {TENON_SIZED(tenon_import_args),
           .file = show(source_.path, *source_.files.at(source_.absolute_path)),
           .builder = builder ? builder->table() : nullptr, .self = this,
           .signature = source_.signature.c_str()};
  args_.map_file = [](void* self, const char* relative_path, const tenon_file** out,
                      const tenon_sink* errors) {
    return guard(errors, [&]() -> Result<> {
      TRY_ASSIGN(*out, static_cast<SourceView*>(self)->map_beside(text_or(relative_path)));
      return {};
    });
  };
}

const tenon_file* SourceView::show(const std::string& path, const MappedFile& file) {
  auto& [name, view] = *shown_.try_emplace(path).first;
  view = {TENON_SIZED(tenon_file), .path = name.c_str(), .data = file.bytes().data(),
          .size = file.bytes().size()};
  return &view;
}

// Only the spelling is checked: model hubs keep their files behind symbolic links.
Result<const tenon_file*> SourceView::map_beside(const std::string& relative_path) {
  const fs::path normal = fs::path(relative_path).lexically_normal();
  if (normal.empty() || normal.is_absolute() || *normal.begin() == "..")
    return invalid("'{}' is not inside the model's folder", relative_path);
  const std::string path = fs::path(source_.path).parent_path() / normal;
  const std::string absolute = fs::path(source_.absolute_path).parent_path() / normal;
  if (!source_.files.contains(absolute)) {
    TRY_ASSIGN(auto file,
               with_context(MappedFile::open(absolute), [&] { return std::string_view(path); }));
    if (builder_) builder_->add_file(file);
    source_.files[absolute] = std::move(file);
  }
  return show(path, *source_.files[absolute]);
}

Result<ModelSource> import_file(Registry& registry, const std::string& path,
                                const std::string& signature, BuilderTable& builder) {
  TRY_ASSIGN(const auto file, MappedFile::open(path));
  builder.add_file(file);
  TRY_ASSIGN(const Plugin* plugin, registry.importer_for(file->bytes()));
  // The process may have changed its folder by the time of an export.
  std::error_code failure;
  std::string absolute = fs::absolute(path, failure);
  if (failure) absolute = path;
  SourceView view({plugin, path, signature, {{absolute, file}}, absolute}, &builder);
  TRY(call(plugin->importer.import_model, plugin->instance.get(), view.get()));
  return view.source();
}

}  // namespace tenon::core
