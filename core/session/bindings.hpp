#pragma once

#include "session/device_bindings.hpp"

namespace tenon::core {

/// Implements tenon_bindings: the caller's buffers for a session's inputs and outputs. Only
/// cancel() is thread-safe. See tenon.h for each call's contract.
class Bindings : NonCopyable {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Bindings>> create(std::shared_ptr<Session> session);
  explicit Bindings(std::shared_ptr<Session> session);

  Session& session() const { return *session_; }

  [[nodiscard]] Result<> set_input(size_t index, const tenon_host_tensor& tensor);
  [[nodiscard]] Result<> set_input(size_t index, const tenon_tensor_type* type,
                                   std::shared_ptr<DeviceBuffer> buffer);
  [[nodiscard]] Result<> set_output(size_t index, const tenon_host_tensor& tensor);
  [[nodiscard]] Result<> set_output(size_t index, std::shared_ptr<DeviceBuffer> buffer);
  [[nodiscard]] Result<const tenon_host_tensor*> get_output(size_t index);
  [[nodiscard]] Result<HostTensor> take_output(size_t index);
  void set_observer(const tenon_observer& observer);

  /// Checks that the bindings are ready to run, and clears any earlier cancel().
  [[nodiscard]] Result<> prepare();
  [[nodiscard]] Result<> run_prepared();
  void cancel() { is_cancelled_ = true; }

  [[nodiscard]] Result<std::string> explain();
  /// Returns the inputs, with device buffers copied to the host. Fails if one is not bound. The
  /// result is valid until the next call.
  [[nodiscard]] Result<BoundInputs> host_inputs();

 private:
  struct Output {
    HostTensor contents;
    /// The C structs that get_output() returns.
    tenon_quantization quantization{};
    tenon_tensor_type type{};
    tenon_host_tensor tensor{};
  };

  /// The addresses that an input or output covers.
  struct Extent {
    uintptr_t begin = 0;
    uintptr_t end = 0;
    bool is_output = false;
    size_t index = 0;
  };

  template <class Bind>
  Result<> bind_input(size_t index, const tenon_tensor_type* type, const Bind& bind);
  template <class Bind>
  Result<> bind_output(size_t index, const Bind& bind);
  Result<> fetch_inputs(bool all);
  Result<> deliver_outputs();
  Result<> check_bound(bool fixed_shapes_will_do) const;
  Result<> check_outputs();
  Failure overlap_error(const Extent& a, const Extent& b) const;
  const Value& input_value(size_t index) const;

  std::shared_ptr<Session> session_;
  std::vector<BoundInput> inputs_;
  std::vector<bool> is_bound_;
  std::vector<HostTensor> own_inputs_;  ///< Defaults, and copies of device buffers.
  std::vector<Output> outputs_;
  std::vector<HostTensor*> results_;
  std::vector<Extent> extents_;  ///< Kept, so that a run need not allocate it.
  DeviceBindings device_inputs_;
  DeviceBindings device_outputs_;
  Observer observer_;
  std::atomic<bool> is_cancelled_{false};
  bool has_results_ = false;
  bool is_checked_ = false;  ///< Nothing has been bound since prepare() last succeeded.
};

}  // namespace tenon::core
