#include "train/files/export_files.hpp"

#include <algorithm>

#include "base/abi.hpp"

namespace tenon::core::train {

bool ExportFiles::is_source_data(const std::string& path) const {
  return std::ranges::any_of(source_->files, [&](const auto& file) {
    std::error_code missing;
    return file.first != source_->absolute_path &&
           std::filesystem::equivalent(file.first, path, missing);
  });
}

Result<const tenon_new_file*> ExportFiles::start(const std::string& path) {
  File& file = files_.emplace_back(path);
  TRY(file.contents.start());
  file.view = {TENON_SIZED(tenon_new_file), .name = file.name.c_str(), .self = &file.contents};
  file.view.append = [](void* self, const void* data, uint64_t size, const tenon_sink* errors) {
    return guard(errors, [&] {
      return static_cast<AtomicFile*>(self)->append({static_cast<const std::byte*>(data), size});
    });
  };
  return &file.view;
}

Result<const tenon_new_file*> ExportFiles::start_beside(const std::string& suffix) {
  if (suffix.empty() || suffix.find('/') != std::string::npos)
    return invalid("the file suffix '{}' must not be empty or contain '/'", suffix);
  std::string path = path_ + suffix;
  std::error_code missing;
  for (int number = 1;
       is_source_data(path) || std::filesystem::equivalent(source_->absolute_path, path, missing);
       ++number)
    path = formatted("{}.{}{}", path_, number, suffix);
  return start(path);
}

Result<> ExportFiles::commit() {
  if (is_source_data(path_))
    return invalid("'{}' holds weights of the model, so it is not replaced", path_);
  for (File& file : files_) TRY(file.contents.flush());
  // Commit the model file last, so that it never refers to a missing data file.
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) TRY(file->contents.commit());
  return {};
}

}  // namespace tenon::core::train
