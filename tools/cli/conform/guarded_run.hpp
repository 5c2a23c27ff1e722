// Runs a kernel on guarded copies of its operands, to detect overruns and modified inputs.
#pragma once

#include "conform/guarded_buffer.hpp"

namespace tenon::cli::conform {

/// The backend's answers to `query_operand` for one kernel.
struct Operands {
  std::vector<tenon_operand_needs> inputs;
  std::vector<tenon_operand_needs> outputs;
  std::vector<bool> is_constant;  ///< For each input.
};

struct Fault {
  std::string kind;  ///< Such as "overrun".
  std::string detail;
};

class GuardedRun {
 public:
  /// If `works_in_place`, an output shares the buffer of the input that it may overwrite.
  static Result<GuardedRun> prepare(const DeviceMemory& memory, const Operands& operands,
                                    const tenon_run_args& args, bool works_in_place);

  tenon_run_args args() const;
  /// Checks the buffers, and copies the results to the host's tensors. The device must be idle.
  std::optional<Fault> finish();

 private:
  struct Operand {
    std::string name;
    tenon_tensor original;
    GuardedBuffer* guard = nullptr;
    std::optional<Bytes> expected_contents{};
    bool is_result = false;
  };

  GuardedRun(const DeviceMemory& memory, const tenon_run_args& args)
      : memory_(&memory), args_(args) {}

  Result<const tenon_tensor*> add(Operand operand, const tenon_operand_needs& needs,
                                  const Bytes& contents);
  Status add_input(size_t index, const tenon_operand_needs& needs);
  Status add_output(size_t index, const tenon_operand_needs& needs,
                    const tenon_tensor* inplace_input);
  Status add_scratch(size_t index);
  Operand* sharing_bytes(const tenon_tensor& tensor);
  const tenon_tensor* inplace_input_for(size_t output, const Operands& operands) const;

  const DeviceMemory* memory_;
  tenon_run_args args_;
  std::vector<Operand> operands_;
  std::deque<int64_t> scratch_sizes_;
  std::deque<tenon_tensor_type> scratch_types_;
  std::vector<std::unique_ptr<GuardedBuffer>> guards_;
  std::vector<const tenon_tensor*> inputs_;
  std::vector<const tenon_tensor*> outputs_;
  std::vector<const tenon_buffer*> scratch_;
};

}  // namespace tenon::cli::conform
