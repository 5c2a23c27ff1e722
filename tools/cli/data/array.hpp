// An array of training samples, read from its file on demand.
#pragma once

#include "data/data_file.hpp"
#include "tensors/npy.hpp"

namespace tenon::cli {

/// Indices of samples in a data set.
using Samples = Span<const uint32_t>;

class Array {
 public:
  /// Opens a .npy or IDX file, gzipped or not, or FILE:ARRAY in an .npz file. `port` is the name of
  /// the array to take from an .npz file if `source` names none.
  static Result<Array> open(const std::string& source, std::string_view port);
  /// `source` without the name of an array.
  static std::string file_of(const std::string& source);

  const ElementFormat& format() const { return *layout_.format; }
  uint32_t size() const { return static_cast<uint32_t>(layout_.dims[0]); }
  DimsView sample_dims() const { return DimsView(layout_.dims).subspan(1); }
  size_t sample_bytes() const { return data_.size() / size(); }
  std::string type_text() const { return concat(format().name(), layout_.dims); }

  /// Writes the samples contiguously to `into`, in native byte order.
  Status read(Samples samples, char* into) const;
  /// Updates `crc` with all of a small array, or with evenly spaced blocks of a large one.
  Result<uint32_t> fingerprint(uint32_t crc) const;

 private:
  Array(DataFile data, ArrayLayout layout) : data_(std::move(data)), layout_(std::move(layout)) {}

  DataFile data_;
  ArrayLayout layout_;
};

}  // namespace tenon::cli
