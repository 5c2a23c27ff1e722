#include "driver/launches.hpp"

#include "driver/allocator.hpp"

namespace tenon::opencl {
namespace {

// Below 2^31, with headroom for rounding the grid up to whole rows of groups.
constexpr int64_t max_work_items = int64_t{3} << 29;

tenon_buffer buffer_at(const TensorRef& ref, const RunArgs& args) {
  if (ref.kind == TensorRef::Kind::input) return args.inputs()[ref.index].buffer();
  if (ref.kind == TensorRef::Kind::output) return args.outputs()[ref.index].buffer();
  if (ref.kind == TensorRef::Kind::scratch) return args.scratch_buffer(ref.index);
  return {.handle = ref.held};
}

Status set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return check(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
}

}  // namespace

TensorRef Launches::input(Value value) const {
  return value ? TensorRef{TensorRef::Kind::input, args_->group().input_index(value)} : TensorRef();
}

TensorRef Launches::output(Value value) const {
  const ValueList outputs = args_->group().outputs();
  size_t index = 0;
  while (index < outputs.size() && outputs[index] != value) ++index;
  return {TensorRef::Kind::output, index};
}

Result<TensorRef> Launches::scratch(int64_t floats) const {
  if (floats > device_->max_tensor_elements())
    return unsupported("it needs ", floats, " floats of scratch memory, but the device allows ",
                       device_->max_tensor_elements());
  TENON_TRY_ASSIGN(const size_t index, args_->add_scratch(floats * sizeof(float), device_space));
  return TensorRef{TensorRef::Kind::scratch, index};
}

Result<TensorRef> Launches::upload(Span<const std::byte> bytes) {
  TENON_TRY_ASSIGN(OwnedBuffer buffer, device_->upload(bytes));
  args_->report_memory(bytes.size());
  return TensorRef{.held = work_->tables.emplace_back(std::move(buffer)).get()};
}

Status Launches::add(const std::string& name, const void* params, size_t params_size, int64_t items,
                     std::vector<TensorRef> tensors) {
  if (items == 0) return {};
  if (items > max_work_items)
    return unsupported("it needs ", items, " work items, but the limit is ", max_work_items);
  TENON_TRY_ASSIGN(OwnedKernel kernel, device_->programs().create_kernel(name));
  TENON_TRY(set_argument(kernel.get(), 0, params_size, params));
  work_->launches.push_back({std::move(kernel),
                             static_cast<size_t>(divide_up(items, tuning().group_size)),
                             std::move(tensors)});
  return {};
}

Status Launches::Launch::run(const RunArgs& args, Queue& queue) const {
  cl_uint index = 1;
  for (const TensorRef& ref : tensors) {
    const tenon_buffer buffer = buffer_at(ref, args);
    const auto start = static_cast<cl_uint>(buffer.offset / sizeof(float));
    TENON_TRY(set_argument(kernel.get(), index++, sizeof(cl_mem),
                           static_cast<const void*>(&buffer.handle)));
    TENON_TRY(set_argument(kernel.get(), index++, sizeof start, &start));
  }
  return queue.launch(kernel.get(), groups);
}

Executable Launches::finish() && {
  return [queue = queue_, work = std::move(work_)](const RunArgs& args) -> Status {
    if (work->prepare) TENON_TRY(work->prepare(args, *queue));
    for (const Launch& launch : work->launches) TENON_TRY(launch.run(args, *queue));
    return {};
  };
}

}  // namespace tenon::opencl
