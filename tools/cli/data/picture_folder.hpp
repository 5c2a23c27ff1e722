// A folder of pictures, with a sub-folder for each class.
#pragma once

#include "data/column.hpp"
#include "tensors/image.hpp"

namespace tenon::cli {

struct PictureFolder {
  std::string path;
  Strings classes;
  Strings files;                ///< Below `path`.
  std::vector<int64_t> labels;  ///< For each file, an index into `classes`.

  /// The classes are the `known` ones, or else the sub-folders, sorted by their bytes.
  static Result<PictureFolder> scan(const std::string& path, const Strings& known, Strings& notes);

  /// `wanted` has the batch's axis. What it leaves open, the first picture settles. A batch is
  /// decoded on that many threads.
  Result<ColumnPointer> pictures(ExpectedType wanted, const ImageSettings& image,
                                 uint32_t threads) const;
  ColumnPointer label_column() const;
};

bool is_folder(const std::string& path);

}  // namespace tenon::cli
