#pragma once

#include <set>

#include "format/model_file.hpp"
#include "format/tensor_types.hpp"

namespace tenon::gguf {

/// Adds the layers that have weights. A layer is named as its tensors are, without ".weight" or
/// ".bias". Its constants point into the file, in whichever type that stores them.
class Layers {
 public:
  Layers(const ModelFile& file, Builder builder) : file_(&file), builder_(builder) {}

  bool has(const std::string& layer) const { return file_->tensors.contains(layer + ".weight"); }
  /// The number of rows of a layer's weights.
  Result<int64_t> rows(const std::string& layer) const;

  /// Looks `ids` up in a table of shape `dims`.
  Result<ValueId> embedding(const std::string& layer, const Dims& dims, ValueId ids);
  /// Multiplies `x` by the transpose of weights of shape `dims`, and adds the bias if there is one.
  /// A layer without weights of its own uses those of the layer `tied`.
  Result<ValueId> linear(const std::string& layer, const Dims& dims, ValueId x,
                         const std::string& tied = "");
  /// A small tensor, such as a normalisation's weights, as float32.
  Result<ValueId> vector(const std::string& tensor, int64_t size);

  /// Fails if the file has a tensor that no layer has read, since the results would be wrong.
  Status check_all_used() const;

  /// Adds a node with one output, which takes the node's name.
  Result<ValueId> add(const std::string& name, NewNode node) const;

 private:
  /// A quantised tensor is a uint8 constant whose last axis is the bytes of a row.
  struct Stored {
    ValueId constant;
    StorageType type;
    int64_t row_length = 0;

    Attributes packing() const { return {{"format", type.format()}, {"K", row_length}}; }
  };

  Result<Stored> stored(const std::string& tensor, const Dims& dims);
  /// Converts a tensor, or some of its rows, to float32.
  Result<ValueId> as_floats(const std::string& name, const Stored& tensor, ValueId rows) const;

  const ModelFile* file_;
  Builder builder_;
  std::set<std::string> used_;
};

}  // namespace tenon::gguf
