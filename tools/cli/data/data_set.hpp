// Inputs and targets, read a batch at a time.
#pragma once

#include <tenon/cpp/train.hpp>

#include "data/column.hpp"
#include "workload/inputs.hpp"

namespace tenon::cli {

class DataSet {
 public:
  /// Opens a column for each input without a default. A folder of pictures has the `known` classes,
  /// or else its own.
  static Result<DataSet> open_inputs(ValueList declared, const Settings& settings,
                                     const DataSources& sources, const Strings& known,
                                     Strings& notes);
  /// Completes the set, for a trainer's `outputs`.
  Status open_targets(ValueList outputs, const DataSources& sources, bool is_classifier,
                      Strings& notes);

  uint32_t size() const { return columns_.front()->info().size; }
  /// Those of a folder of pictures; otherwise none.
  const Strings& classes() const { return classes_; }
  /// For a batch of one sample.
  const std::vector<InputShape>& shapes() const { return shapes_; }
  /// The files and folders that it reads.
  Strings paths() const;
  Result<uint32_t> fingerprint() const;

  /// A batch without data.
  const Batch& types(size_t count);
  /// The result lasts until the next call. Only a batch larger than all before allocates.
  Result<const Batch*> read(Samples samples);
  /// Names the first value of the last batch that is not finite; `samples` are that batch's.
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
