// A column holds all the samples of one input or target, in the type that the trainer expects.
#pragma once

#include "data/array.hpp"

namespace tenon::cli {

class Column {
 public:
  struct Info {
    std::string source;  ///< As the user named it.
    uint32_t size = 0;
    const ElementFormat* format = nullptr;
    Dims sample_dims;
  };

  explicit Column(Info info) : info_(std::move(info)) {}
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  virtual ~Column() = default;

  const Info& info() const { return info_; }
  size_t sample_items() const { return static_cast<size_t>(element_count(info_.sample_dims)); }
  size_t sample_bytes() const { return sample_items() * info_.format->bits() / 8; }

  /// Writes the samples contiguously to `into`. An error names the file.
  virtual Status read(Samples samples, char* into) = 0;
  /// Updates `crc` with the data, so that a resumed run can detect that it has changed.
  virtual Result<uint32_t> fingerprint(uint32_t crc) const = 0;

 private:
  Info info_;
};

using ColumnPointer = std::unique_ptr<Column>;

}  // namespace tenon::cli
