#pragma once

#include "session/session.hpp"

namespace tenon::core {

/// Ties a session's placeholders and outputs to the caller's buffers. For one thread at a time.
/// tenon.h gives each call's contract.
class Bindings : Pinned {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Bindings>> create(std::shared_ptr<Session> session);

  [[nodiscard]] Result<> set_input(size_t index, const tenon_host_tensor& tensor);
  [[nodiscard]] Result<> set_output(size_t index, const tenon_host_tensor& tensor);
  [[nodiscard]] Result<const tenon_host_tensor*> get_output(size_t index);

  [[nodiscard]] Result<> run();
  [[nodiscard]] Result<std::string> explain();

 private:
  struct Output {
    HostTensor contents;
    /// What get_output shows.
    tenon_quantization quantization{};
    tenon_tensor_type type{};
    tenon_host_tensor tensor{};
  };

  Result<> check_bound(bool fixed_shapes_will_do) const;
  Result<> check_overlaps() const;
  const Value& input_value(size_t index) const;

  std::shared_ptr<Session> session_;
  std::vector<BoundInput> inputs_;
  std::vector<bool> is_bound_;
  std::vector<AlignedBytes> defaults_;
  std::vector<Output> outputs_;
  std::vector<HostTensor*> results_;
  bool has_results_ = false;
};

}  // namespace tenon::core
