// A folder of pictures, with a sub-folder for each class.
#pragma once

#include "data/column.hpp"
#include "tensors/image.hpp"

namespace tenon::cli {

struct PictureFolder {
  std::string path;
  Strings classes;
  Strings files;                ///< Relative to `path`.
  std::vector<int64_t> labels;  ///< For each file, an index into `classes`.

  /// Uses the `known` classes, or if that is empty, the sub-folder names sorted bytewise.
  static Result<PictureFolder> scan(const std::string& path, const Strings& known, Strings& notes);

  /// `wanted` includes the batch axis. Its dynamic dimensions are taken from the first picture.
  /// Each batch is decoded on `threads` threads.
  Result<ColumnPointer> pictures(ExpectedType wanted, const ImageSettings& image,
                                 uint32_t threads) const;
  ColumnPointer label_column() const;
};

bool is_folder(const std::string& path);

}  // namespace tenon::cli
