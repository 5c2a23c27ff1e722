// A compiled StepGraph: placed on backends, with its memory planned.
#pragma once

#include "execute/runnable.hpp"
#include "train/step_graph.hpp"

namespace tenon::core::train {

/// Returns the buffer to bind to an input or output.
using MemoryResolver = std::function<std::span<std::byte>(Role)>;

class Step : NonCopyable {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Step>> create(StepGraph graph, Compiler compiler);

  const std::vector<TargetInfo>& targets() const { return targets_; }
  const Outline& outline() const { return outline_; }
  /// The total over all memory spaces.
  uint64_t arena_bytes() const;

  /// Allocates nothing after the first call.
  [[nodiscard]] Result<> run(const MemoryResolver& memory_of);

 private:
  std::unique_ptr<Runnable> runnable_;
  Outline outline_;
  std::vector<TargetInfo> targets_;
  std::vector<Role> input_roles_;
  std::vector<Role> output_roles_;
  std::vector<BoundInput> inputs_;
  std::vector<HostTensor> results_;
  std::vector<HostTensor*> outputs_;
  std::string output_name_ = "of a training step";
};

}  // namespace tenon::core::train
