// Custom operators in C++. See tenon/operators.h for the contract.
#pragma once

#include <tenon/operators.h>
#include <tenon/cpp/graph.hpp>

#include <functional>

namespace tenon {

struct Operator {
  std::string domain;
  std::string name;
  uint32_t version = 1;
  /// Shape inference: returns a type for each output. May be called from several threads at once.
  std::function<Result<std::vector<TensorType>>(Node)> shape_rule;
  uint64_t shaping_inputs = 0;
  uint32_t flags = 0;  ///< TENON_OPERATOR_* bits.
};

namespace detail {

/// Owns a list of operators and its C table.
class ExportedOperators {
 public:
  explicit ExportedOperators(std::vector<Operator> operators) : operators_(std::move(operators)) {
    for (Operator& op : operators_)
      entries_.push_back({sizeof(tenon_operator), op.version, op.domain.c_str(), op.name.c_str(),
                          op.shaping_inputs, op.flags, &op, infer});
    pointers_ = pointers_to(entries_);
    table_ = {sizeof table_, count_of(pointers_), pointers_.data()};
  }
  ExportedOperators(const ExportedOperators&) = delete;
  ExportedOperators& operator=(const ExportedOperators&) = delete;

  const tenon_operators* get() const { return operators_.empty() ? nullptr : &table_; }

 private:
  static tenon_status infer(void* self, const tenon_shape_args* args, const tenon_sink* errors) {
    return guard(errors, [&]() -> Status {
      TENON_TRY_ASSIGN(const auto types,
                       static_cast<Operator*>(self)->shape_rule(Node(args->node)));
      for (uint32_t i = 0; i < types.size(); ++i)
        TENON_TRY(call(args->set_output, args->self, i, LentType(types[i]).get()));
      return {};
    });
  }

  std::vector<Operator> operators_;
  std::vector<tenon_operator> entries_;
  std::vector<const tenon_operator*> pointers_;
  tenon_operators table_{};
};

}  // namespace detail
}  // namespace tenon
