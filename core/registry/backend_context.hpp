#pragma once

#include <optional>

#include "registry/backend_memory.hpp"

namespace tenon::core {

/// One backend's state for one session. Its plugin must outlive it, and it must outlive the blocks,
/// kernels and executables that it creates.
class BackendContext {
 public:
  [[nodiscard]] static Result<std::unique_ptr<BackendContext>> create(const Plugin& plugin);

  const std::string& name() const { return name_; }
  const std::string& version() const { return version_; }
  std::string device() const { return text_or(generator_.device); }
  const BackendMemory& memory() const { return *memory_; }
  bool supports_dynamic_shapes() const { return generator_.shapes != TENON_SHAPES_FIXED; }
  bool sizes_outputs() const { return generator_.shapes == TENON_SHAPES_SIZED_AT_RUN; }
  tenon_channel_order channel_order() const { return generator_.channel_order; }
  tenon_space default_space() const { return generator_.default_space; }
  bool queues_work() const { return generator_.wait != nullptr; }
  bool claims_regions() const { return (generator_.flags & TENON_GENERATOR_REGIONS) != 0; }
  bool is_concurrent() const {
    return (generator_.flags & TENON_GENERATOR_CONCURRENT) != 0 && !queues_work();
  }
  /// Whether it wants float16 and bfloat16 nodes widened to float32.
  bool prefers_float32() const { return prefers_float32_; }
  bool fuses_weight_casts() const { return fuses_weight_casts_; }
  /// Whether its kernels run on a device rather than on the host's threads.
  bool is_device() const { return queues_work() || default_space() != TENON_SPACE_HOST; }

  /// Fails for a device in a forked child, where its driver would wait for the parent's threads.
  [[nodiscard]] Result<> check_usable() const;

  [[nodiscard]] Result<> claim(const tenon_offer& offer) const;
  [[nodiscard]] Result<tenon_operand_needs> query_operand(const tenon_operand_query& query) const;
  [[nodiscard]] Result<Owned> create_kernel(const tenon_kernel_args& args) const;
  [[nodiscard]] Result<Owned> specialize(const Owned& kernel, const tenon_kernel_args& args) const;

  /// This is on the hot path, so it returns the C status instead of building a Result.
  tenon_status run(void* executable, const tenon_run_args& args, const tenon_sink& errors) const {
    return generator_.run(generator_.self, executable, &args, &errors);
  }
  [[nodiscard]] Result<> wait() const;

 private:
  Owned own(void* object, void (*destroy)(void*, void*)) const;

  // Members are destroyed in reverse order, which is the order that the ABI promises.
  std::string name_;
  std::string version_;
  bool prefers_float32_ = false;
  bool fuses_weight_casts_ = false;
  Owned context_;
  std::optional<BackendMemory> memory_;
  tenon_kernel_generator generator_{};
  Owned generator_owner_;
};

}  // namespace tenon::core
