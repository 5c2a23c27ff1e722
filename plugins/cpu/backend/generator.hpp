#pragma once

#include <map>

#include "fusion/operators.hpp"

namespace tenon::cpu {

class Generator final : public KernelGenerator {
 public:
  Generator(Machine machine, std::string device);

  Traits traits() const override {
    return {.shapes = TENON_SHAPES_SIZED_AT_RUN,
            .channel_order = TENON_CHANNELS_LAST,
            .flags = TENON_GENERATOR_CONCURRENT,
            .device = device_};
  }
  Status claim(const Offer& offer) override;
  void query_input(Group group, size_t index, tenon_operand_needs& needs) override;
  void query_output(Group group, size_t index, tenon_operand_needs& needs) override;
  Result<Kernel> create_kernel(const KernelArgs& args) override;

 private:
  const Operator* find(Node node) const;
  const Operator& operator_of(Node head) const;
  const char* unsupported_reason(Node node) const;
  Pattern match(Node head, const std::function<bool(Node)>& is_available, bool is_claimed) const;
  void claim_elementwise(const Offer& offer) const;
  Pattern pattern_of(Group group) const;

  Machine machine_;
  std::string device_;
  std::map<std::string_view, Operators> operators_;
};

}  // namespace tenon::cpu
