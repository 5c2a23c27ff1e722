#pragma once

#include <tenon/export.h>

#include "host/import.hpp"
#include "train/files/atomic_file.hpp"

namespace tenon::core::train {

/// The output files of one export. None is renamed into place until all are on disk.
class ExportFiles : NonCopyable {
 public:
  /// `source` must outlive this object. Files may be added to it in the meantime.
  ExportFiles(std::string path, const ModelSource& source)
      : path_(std::move(path)), source_(&source) {}

  /// Call this first.
  [[nodiscard]] Result<const tenon_new_file*> start_model() { return start(path_); }
  /// See tenon_export_args::add_file.
  [[nodiscard]] Result<const tenon_new_file*> start_beside(const std::string& suffix);
  [[nodiscard]] Result<> commit();

 private:
  struct File {
    explicit File(const std::string& path)
        : name(std::filesystem::path(path).filename()), contents(path) {}

    std::string name;
    AtomicFile contents;
    tenon_new_file view{};
  };

  Result<const tenon_new_file*> start(const std::string& path);
  bool is_source_data(const std::string& path) const;

  std::string path_;
  const ModelSource* source_;
  std::deque<File> files_;
};

}  // namespace tenon::core::train
