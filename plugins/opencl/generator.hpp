#pragma once

#include <map>

#include "ops/operators.hpp"

namespace tenon::opencl {

class Generator final : public KernelGenerator {
 public:
  Generator(Device& device, Queue& queue);

  Traits traits() const override;
  Status claim(const Offer& offer) override;
  void query_input(Group group, size_t index, tenon_operand_needs& needs) override;
  void query_output(Group group, size_t index, tenon_operand_needs& needs) override;
  Result<Kernel> create_kernel(const KernelArgs& args) override;
  Status wait() override { return queue_->wait(); }

 private:
  const Operator& operator_of(Node node) const { return operators_.at(node.op()); }
  /// Returns an empty string if the backend can run the node.
  std::string unsupported_reason(Node node) const;
  std::string too_large_reason(Node node) const;
  Pattern pattern_of(Group group) const;
  Result<Executable> specialize(const KernelArgs& args, const SharedBuffer& weights) const;

  Device* device_;
  Queue* queue_;
  std::map<std::string_view, Operator> operators_;
};

}  // namespace tenon::opencl
