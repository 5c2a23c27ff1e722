// Builds and runs small networks through the public API. Any failure ends the test case.
#pragma once

#include <doctest/doctest.h>

#include <tenon/cpp/runtime.hpp>

namespace tenon::test {

using Floats = std::vector<float>;

void must(const Status& status);
template <class T>
T must(Result<T> result) {
  if (!result) must(result.error());
  return *std::move(result);
}

/// The message of a call that has to fail with `code`.
std::string failure(const Status& status, tenon_status code);
template <class T>
std::string failure(const Result<T>& result, tenon_status code) {
  return failure(result ? Status() : result.error(), code);
}

/// Checks that `text` contains `part`.
void check_mentions(const std::string& text, const std::string& part);

/// Numbers from -1 to 1 that depend only on the seed.
Floats noise(const Dims& dims, uint32_t seed);

/// Integers are held as floats too.
struct Array {
  Dims dims;
  Floats items;
  bool operator==(const Array&) const = default;
};
using Arrays = std::vector<Array>;

/// A quantised type of any shape, with one scale.
TensorType quantized(tenon_element element, float scale, int32_t zero = 0);

class Network {
 public:
  /// The axes in `open` are declared without their extents.
  ValueId input(const Dims& dims, tenon_element element = TENON_FLOAT32, const Dims& open = {});
  /// A constant filled with noise.
  ValueId weights(const Dims& dims);
  /// A constant of integers, which the items fill by repeating; without them, of random bits.
  ValueId integers(const TensorType& type, const Dims& items = {});
  ValueId list(const Dims& items) const { return must(builder_.constant(items)); }
  ValueId number(float item) const { return must(builder_.scalar(item)); }
  ValueId op(const std::string& name, std::vector<ValueId> inputs,
             Attributes attributes = {}) const;
  /// An operator whose output has a quantised type, if one is given.
  ValueId op_as(const std::optional<TensorType>& type, const std::string& name,
                std::vector<ValueId> inputs, Attributes attributes = {}) const;
  /// To a quantised type, or to float32.
  ValueId cast(ValueId x, const std::optional<TensorType>& type = {}) const;
  /// A square convolution with a bias, padded to keep the size.
  ValueId conv(ValueId x, int64_t outputs, int64_t kernel, int64_t groups = 1);
  void output(ValueId value);

  const GraphBuilder& builder() const { return builder_; }
  Model model(const Runtime& runtime) const { return must(Model::create(runtime, builder_)); }
  /// Noise for each input. That of integers spans a byte.
  Arrays inputs(uint32_t seed = 0) const;

 private:
  GraphBuilder builder_ = must(GraphBuilder::create());
  std::vector<TensorType> inputs_;
  uint32_t constants_ = 0;
  size_t outputs_ = 0;
};

/// Convolutions of each kind, a residual, pools and a classifier, with one operator that only
/// `reference` runs. It takes [batch, 3, 20, 20].
Network small_cnn(int64_t channels, int64_t batch = 1);

/// A runtime that also finds the test plugins.
Runtime make_runtime(uint32_t threads = 2, std::vector<PluginOption> options = {});

Arrays run(const Session& session, const Arrays& inputs);

/// Checks shapes, and that no element is off by more than `tolerance` of the largest.
void check_close(const Arrays& actual, const Arrays& expected, float tolerance = 1e-5F);

/// From a session's explanation.
struct Explanation {
  explicit Explanation(const Session& session);

  /// The kernels in order, such as "cpu:Gemm+Relu", and then the other nodes, as "core:Reshape".
  std::string steps;
  /// Such as "host>opaque:vault".
  std::string transfers;
  std::string reasons;
  uint64_t arena_bytes = 0;
  uint64_t lower_bound_bytes = 0;
  uint64_t packed_bytes = 0;
  uint64_t packed_shared_bytes = 0;
};

}  // namespace tenon::test
