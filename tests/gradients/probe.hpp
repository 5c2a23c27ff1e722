// Small functions of some variables, whose gradients the tests take in several ways.
#pragma once

#include <set>

#include "support/network.hpp"

namespace tenon::test {

struct Range {
  float low = -1;
  float high = 1;
};

/// A network for one sample, which is a single number. A variable's elements lie evenly over its
/// range, in a random order, so that none is near another or near a kink at a round number.
class Probe : public Network {
 public:
  enum class Variables { parameters, inputs };
  explicit Probe(Variables kind = Variables::parameters);

  /// A variable for an input that a layer has its weights in.
  ValueId w(const Dims& dims, Range range = {});
  /// A variable times the sample, for any input.
  ValueId x(const Dims& dims, Range range = {});
  /// A constant that no trainer takes for a parameter.
  ValueId fixed(const Dims& dims, Range range = {}) const;
  ValueId indices(const Dims& dims, const Dims& items) {
    return integers({TENON_INT64, dims}, items);
  }
  ValueId mask(const Dims& dims) { return integers({TENON_BOOL, dims}, {1, 1, 0, 1, 0}); }

  ValueId op(const std::string& name, std::vector<ValueId> inputs, Attributes attributes = {});
  std::vector<ValueId> op_with_outputs(size_t count, const std::string& name,
                                       std::vector<ValueId> inputs, Attributes attributes = {});
  /// Makes the result the network's output, as one row.
  void finish(ValueId result);

  /// The variable called "w0" comes first.
  const Arrays& variables() const { return variables_; }
  const std::set<std::string>& operators() const { return operators_; }

 private:
  Variables kind_;
  ValueId sample_;
  Arrays variables_;
  std::set<std::string> operators_;
};

}  // namespace tenon::test
