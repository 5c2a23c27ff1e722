#include "execute/late_outputs.hpp"

namespace tenon::core {

LateOutputs::LateOutputs(Plan& plan, const Launch& launch, const OutputSizer& size)
    : plan_(&plan), step_(launch.step), size_(&size), args_(launch.args) {
  for (const SlotId slot : step_->outputs)
    if (slot && !planned_type(slot).is_fixed()) plan.tensor(slot).point_at(nullptr);
  args_.self = this;
  args_.size_output = [](void* self, const tenon_size_args* args, const tenon_sink* errors) {
    return guard(errors,
                 [&] { return static_cast<LateOutputs*>(self)->size_output(read_struct(args)); });
  };
}

const TensorType& LateOutputs::planned_type(SlotId slot) const {
  return plan_->graph().values[plan_->program().slots[slot].value].type;
}

Result<> LateOutputs::size_output(const tenon_size_args& args) {
  const SlotId slot = args.output < step_->outputs.size() ? step_->outputs[args.output] : SlotId();
  if (!slot) return fail(TENON_FAILED, "there is no output {} to size", args.output);
  const DimsView dims(args.dims, args.rank);
  if (!is_fixed(dims) || !fits(planned_type(slot).dims, dims))
    return fail(TENON_FAILED, "output {} is {}, so it cannot be sized as {}", args.output,
                to_string(planned_type(slot)), to_string(dims));
  TRY(check_dims(dims));
  if (planned_type(slot).is_fixed()) return {};
  SlotTensor& tensor = plan_->tensor(slot);
  tensor.reshape(dims);
  TRY_ASSIGN(std::byte * memory, (*size_)(plan_->program().slots[slot].binding, tensor.type()));
  tensor.point_at(memory);
  return {};
}

Result<> LateOutputs::check_all_sized() const {
  for (const SlotId slot : step_->outputs)
    if (slot && !planned_type(slot).is_fixed() && !plan_->tensor(slot).get().buffer->handle)
      return fail(TENON_FAILED, "it did not size its output {}", to_string(planned_type(slot)));
  return {};
}

}  // namespace tenon::core
