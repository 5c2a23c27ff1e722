// Builds and runs small networks through the public API. Any failure ends the test case.
#pragma once

#include <doctest/doctest.h>

#include <ostream>  // doctest needs it to print strings.
#include <tenon/cpp/runtime.hpp>

namespace tenon::test {

using Floats = std::vector<float>;

void must(const Status& status);
template <class T>
T must(Result<T> result) {
  if (!result) must(result.error());
  return *std::move(result);
}

/// Checks that a call failed with `code`, and returns its message.
std::string failure(const Status& status, tenon_status code);
template <class T>
std::string failure(const Result<T>& result, tenon_status code) {
  return failure(result ? Status() : result.error(), code);
}

/// Checks that `text` contains `part`.
void check_mentions(const std::string& text, const std::string& part);

/// The number in the environment variable `name`, or `fallback` if that is not set.
uint32_t env_number(const char* name, uint32_t fallback);

/// Pseudo-random numbers from -1 to 1 that depend only on the seed.
Floats noise(const Dims& dims, uint32_t seed);

Span<const std::byte> as_bytes(const Floats& items);

/// A tensor's shape and elements. Elements of integer tensors are also stored as floats.
struct Array {
  Dims dims;
  Floats items;
  bool operator==(const Array&) const = default;
};
using Arrays = std::vector<Array>;

/// A per-tensor quantised type, whose shape is left to shape inference.
TensorType quantized(tenon_element element, float scale, int32_t zero = 0);

/// A runtime that also finds the test plugins.
Runtime make_runtime(uint32_t threads = 2, std::vector<PluginOption> options = {});

class Network {
 public:
  /// The axes in `dynamic` are declared as dynamic dimensions; `inputs()` still uses `dims`.
  ValueId input(const Dims& dims, tenon_element element = TENON_FLOAT32, const Dims& dynamic = {});
  /// A constant filled with noise.
  ValueId weights(const Dims& dims);
  /// An integer constant, filled by repeating `items`, or with random bits if `items` is empty.
  ValueId integers(const TensorType& type, const Dims& items = {});
  ValueId named(const std::string& name, const Dims& dims, const Floats& items) const;
  ValueId list(const Dims& items) const { return must(builder_.constant(items)); }
  ValueId number(float item) const { return must(builder_.scalar(item)); }
  ValueId op(const std::string& name, std::vector<ValueId> inputs,
             Attributes attributes = {}) const;
  /// Adds any node, and returns its first output.
  ValueId node(const NewNode& node) const { return must(builder_.add_node(node))[0]; }
  std::vector<ValueId> op_with_outputs(size_t count, const std::string& name,
                                       std::vector<ValueId> inputs, Attributes attributes = {},
                                       const char* domain = TENON_DOMAIN_ONNX) const;
  /// An operator from tenon's own domain.
  std::vector<ValueId> own_op(const std::string& name, const std::vector<ValueId>& inputs,
                              const Attributes& attributes = {}, size_t count = 1) const {
    return op_with_outputs(count, name, inputs, attributes, TENON_DOMAIN_TENON);
  }
  /// An operator whose output has a quantised type, if one is given.
  ValueId op_as(const std::optional<TensorType>& type, const std::string& name,
                std::vector<ValueId> inputs, Attributes attributes = {}) const;
  /// Casts to the quantised `type`, or to float32 if none is given.
  ValueId cast(ValueId x, const std::optional<TensorType>& type = {}) const;
  /// A square convolution with a bias, padded to keep the size.
  ValueId conv(ValueId x, int64_t outputs, int64_t kernel, int64_t groups = 1);
  void output(ValueId value);
  void outputs(const std::vector<ValueId>& values);
  Dims dims_of(ValueId value) const { return builder_.describe(value).dims().to_vector(); }

  const GraphBuilder& builder() const { return builder_; }
  Model model(const Runtime& runtime) const { return must(Model::create(runtime, builder_)); }
  Result<Session> try_session(const SessionOptions& options = {},
                              const Runtime& runtime = make_runtime()) const;
  Session session(const SessionOptions& options = {},
                  const Runtime& runtime = make_runtime()) const;
  /// Random values for each input. Those of integer inputs are from -128 to 127.
  Arrays inputs(uint32_t seed = 0) const;

 private:
  GraphBuilder builder_ = must(GraphBuilder::create());
  std::vector<TensorType> inputs_;
  uint32_t constants_ = 0;
  size_t outputs_ = 0;
};

/// Applies these operators in turn to one input.
Network chain_of(const std::vector<std::string>& ops, const Dims& dims = {4});

/// Convolutions of each kind, a residual, pools and a classifier. It takes [batch, 3, 20, 20].
Network small_cnn(int64_t channels, int64_t batch = 1);

Result<Arrays> try_run(const Session& session, const Arrays& inputs);
Arrays run(const Session& session, const Arrays& inputs);
/// Runs the unoptimised graph on the `reference` backend.
Arrays run_on_reference(const Network& net, const Arrays& inputs);
Array output_of(const Bindings& bindings, uint32_t index = 0);

/// Checks that a run fails with `code`, and returns its message.
std::string run_error(const Session& session, const Arrays& inputs,
                      tenon_status code = TENON_INVALID);

/// Checks the shapes, and that no error exceeds `tolerance` times the largest expected magnitude.
void check_close(const Arrays& actual, const Arrays& expected, float tolerance = 1e-5F);

struct PlacedNode {
  std::string name;
  std::string backend;
  std::vector<std::string> declined_by{};
};

/// The parts of a session's `explain` report that tests check.
struct Explanation {
  /// Only the inputs with dynamic dimensions are needed, and they must be float32.
  explicit Explanation(const Session& session, const Arrays& inputs = {});

  std::vector<PlacedNode> nodes;
  /// The kernels in order, such as "cpu:Gemm+Relu", and then the other nodes, as "core:Reshape".
  std::string steps;
  /// The copies between memory spaces, such as "host>opaque:vault".
  std::string transfers;
  /// Why backends declined nodes, such as "opaque: it only adds and negates".
  std::string reasons;
  uint64_t arena_bytes = 0;
  uint64_t lower_bound_bytes = 0;
  uint64_t packed_bytes = 0;
  uint64_t packed_shared_bytes = 0;
};

}  // namespace tenon::test
