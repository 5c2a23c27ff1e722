// The samples for one input or target, as the trainer takes them.
#pragma once

#include "data/array.hpp"

namespace tenon::cli {

class Column {
 public:
  struct Facts {
    std::string source;  ///< As the user named it.
    uint32_t size = 0;
    const ElementFormat* format = nullptr;
    Dims sample_dims;
  };

  explicit Column(Facts facts) : facts_(std::move(facts)) {}
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  virtual ~Column() = default;

  const Facts& facts() const { return facts_; }
  size_t sample_items() const { return static_cast<size_t>(element_count(facts_.sample_dims)); }
  size_t sample_bytes() const { return sample_items() * facts_.format->bits() / 8; }

  /// Puts the samples end to end. An error names the file.
  virtual Status read(Samples samples, char* into) = 0;
  /// Tells data apart, going on from `crc`.
  virtual Result<uint32_t> fingerprint(uint32_t crc) const = 0;

 private:
  Facts facts_;
};

using ColumnPointer = std::unique_ptr<Column>;

}  // namespace tenon::cli
