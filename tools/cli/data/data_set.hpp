// Inputs and targets, read a batch at a time.
#pragma once

#include <tenon/cpp/train.hpp>

#include "data/column.hpp"
#include "workload/inputs.hpp"

namespace tenon::cli {

class DataSet {
 public:
  /// Opens a column for each input that has no default. A folder of pictures uses the `known`
  /// classes, or its own sub-folders if `known` is empty.
  static Result<DataSet> open_inputs(ValueList declared, const Settings& settings,
                                     const DataSources& sources, const Strings& known,
                                     Strings& notes);
  /// Opens a target column for each of the trainer's `outputs`.
  Status open_targets(ValueList outputs, const DataSources& sources, bool is_classifier,
                      Strings& notes);

  uint32_t size() const { return columns_.front()->info().size; }
  /// The class names if the data is a folder of pictures; otherwise empty.
  const Strings& classes() const { return classes_; }
  /// The input shapes for a batch of one sample.
  const std::vector<InputShape>& shapes() const { return shapes_; }
  /// The files and folders that it reads.
  Strings paths() const;
  Result<uint32_t> fingerprint() const;

  /// The types and shapes of a batch of `count` samples, without data.
  const Batch& types(size_t count);
  /// The result is valid until the next call. Allocates only for the largest batch so far.
  Result<const Batch*> read(Samples samples);
  /// Describes the first NaN or infinity in the batch last read, whose indices are `samples`.
  std::optional<std::string> find_non_finite(Samples samples) const;

 private:
  Status add_input(const Slot& slot, const Settings& settings, const Strings& known,
                   Strings& notes);
  Status add(ColumnPointer column, std::vector<BatchTensor>& tensors);
  BatchTensor& tensor(size_t column);

  std::vector<ColumnPointer> columns_;  ///< The inputs, and then the targets.
  std::vector<std::vector<char>> buffers_;
  Batch batch_;
  std::vector<InputShape> shapes_;
  Strings classes_;
  ColumnPointer folder_labels_;
};

}  // namespace tenon::cli
