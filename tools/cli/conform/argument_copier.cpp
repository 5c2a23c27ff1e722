#include "conform/argument_copier.hpp"

#include <algorithm>
#include <cstring>

namespace tenon::cli::conform {
namespace {

// Repeated, this byte makes an invalid pointer, a huge count or an implausible float.
constexpr std::byte poison_byte{0xde};

size_t item_size(tenon_attribute_kind kind) {
  if (kind == TENON_ATTRIBUTE_INT || kind == TENON_ATTRIBUTE_INTS) return sizeof(int64_t);
  return kind == TENON_ATTRIBUTE_FLOAT || kind == TENON_ATTRIBUTE_FLOATS ? sizeof(float) : 1;
}

}  // namespace

Copies ArgumentCopier::finish(bool poisons) {
  for (const auto& write_back : write_backs_) write_back();
  if (poisons)
    for (std::vector<std::byte>& bytes : copies_) std::ranges::fill(bytes, poison_byte);
  return std::move(copies_);
}

std::byte* ArgumentCopier::copy_bytes(const void* from, size_t size, size_t before, size_t after) {
  if (!from) return nullptr;
  std::byte* start = copies_.emplace_back(before + size + after + 1, poison_byte).data() + before;
  std::memcpy(start, from, size);
  return start;
}

template <class T, class Complete>
const T* ArgumentCopier::clone_once(const T* original, const Complete& complete) {
  if (!original || clones_.contains(original)) return static_cast<const T*>(clones_[original]);
  T* cloned = grown(original);
  clones_[original] = cloned;
  originals_[cloned] = original;
  complete(*cloned);
  return cloned;
}

template <class T>
const T* ArgumentCopier::original_of(const T* cloned) const {
  const auto found = originals_.find(cloned);
  return found == originals_.end() ? cloned : static_cast<const T*>(found->second);
}

template <class T>
std::vector<const T*> ArgumentCopier::originals_of(const T* const* cloned, size_t count) const {
  std::vector<const T*> originals(count);
  for (size_t i = 0; i < count; ++i) originals[i] = original_of(cloned[i]);
  return originals;
}

const char* ArgumentCopier::clone(const char* text) {
  return text ? copy(text, std::strlen(text) + 1) : nullptr;
}

const tenon_instance_args* ArgumentCopier::clone(const tenon_instance_args* args) {
  tenon_instance_args* cloned = grown(args);
  cloned->options = clone_each(args->options, args->option_count);
  return cloned;
}

const tenon_tensor_type* ArgumentCopier::clone(const tenon_tensor_type* type) {
  tenon_tensor_type* cloned = grown(type);
  if (!cloned) return nullptr;
  cloned->dims = copy(type->dims, std::max(type->rank, 0));
  if (tenon_quantization* parameters = grown(type->quantization)) {
    parameters->scales = copy(parameters->scales, parameters->count);
    parameters->zero_points = copy(parameters->zero_points, parameters->count);
    cloned->quantization = parameters;
  }
  return cloned;
}

const tenon_attribute* ArgumentCopier::clone(const tenon_attribute* attribute) {
  tenon_attribute* cloned = grown(attribute, &tenon_attribute::name, &tenon_attribute::tensor_type);
  if (attribute->kind == TENON_ATTRIBUTE_STRINGS) {
    cloned->data = static_cast<const void*>(
        clone_each(static_cast<const char* const*>(attribute->data), attribute->count));
  } else {
    cloned->data = copy_bytes(attribute->data, attribute->count * item_size(attribute->kind), 0, 0);
  }
  return cloned;
}

const tenon_value* ArgumentCopier::clone(const tenon_value* value) {
  return clone_once(value, [this](tenon_value& cloned) {
    cloned.name = clone(cloned.name);
    cloned.type = clone(cloned.type);
    cloned.data = copy_bytes(cloned.data, cloned.size, 1, 0);  // Deliberately misaligned.
    cloned.consumers = clone_each(cloned.consumers, cloned.consumer_count);
    cloned.producer = clone(cloned.producer);
  });
}

const tenon_node* ArgumentCopier::clone(const tenon_node* node) {
  return clone_once(node, [this](tenon_node& cloned) {
    for (const char** text : {&cloned.name, &cloned.domain, &cloned.op}) *text = clone(*text);
    cloned.inputs = clone_each(cloned.inputs, cloned.input_count);
    cloned.outputs = clone_each(cloned.outputs, cloned.output_count);
    cloned.attributes = clone_each(cloned.attributes, cloned.attribute_count);
  });
}

const tenon_group* ArgumentCopier::clone(const tenon_group* group) {
  tenon_group* cloned = grown(group, &tenon_group::partner);
  cloned->nodes = clone_each(group->nodes, group->node_count);
  cloned->inputs = clone_each(group->inputs, group->input_count);
  cloned->outputs = clone_each(group->outputs, group->output_count);
  return cloned;
}

const tenon_offer* ArgumentCopier::clone(const tenon_offer* offer) {
  tenon_offer* cloned = grown(offer_ = offer);
  cloned->nodes = clone_each(offer->nodes, offer->node_count);
  cloned->self = this;
  cloned->is_free = [](void* self, const tenon_node* node) {
    const tenon_offer& host = *of(self).offer_;
    return host.is_free(host.self, of(self).original_of(node));
  };
  cloned->claim = [](void* self, const tenon_node* const* nodes, uint32_t count) {
    const tenon_offer& host = *of(self).offer_;
    host.claim(host.self, of(self).originals_of(nodes, count).data(), count);
  };
  cloned->decline = [](void* self, const tenon_node* node, const char* reason) {
    const tenon_offer& host = *of(self).offer_;
    host.decline(host.self, of(self).original_of(node), reason);
  };
  return cloned;
}

const tenon_kernel_args* ArgumentCopier::clone(const tenon_kernel_args* args) {
  tenon_kernel_args* cloned = grown(kernel_args_ = args, &tenon_kernel_args::group);
  cloned->self = this;
  cloned->share_packed = [](void* self, const tenon_pack_args* given, const void** out,
                            const tenon_sink* errors) {
    const auto sources = of(self).originals_of(given->sources, given->source_count);
    tenon_pack_args pack = *given;
    pack.struct_size = sizeof pack;
    pack.sources = sources.data();
    const tenon_kernel_args& host = *of(self).kernel_args_;
    return host.share_packed(host.self, &pack, out, errors);
  };
  cloned->add_scratch = [](void* self, const tenon_scratch_args* scratch, uint32_t* out,
                           const tenon_sink* errors) {
    const tenon_kernel_args& host = *of(self).kernel_args_;
    return host.add_scratch(host.self, scratch, out, errors);
  };
  cloned->report_memory = [](void* self, uint64_t size) {
    of(self).kernel_args_->report_memory(of(self).kernel_args_->self, size);
  };
  return cloned;
}

const tenon_run_args* ArgumentCopier::clone(const tenon_run_args* args) {
  tenon_run_args* cloned = grown(run_args_ = args);
  cloned->inputs = clone_each(args->inputs, args->input_count);
  cloned->outputs = clone_each(args->outputs, args->output_count);
  cloned->scratch = clone_each(args->scratch, args->scratch_count);
  if (!args->size_output) return cloned;
  cloned->self = this;
  cloned->size_output = [](void* self, const tenon_size_args* size, const tenon_sink* errors) {
    const tenon_run_args& host = *of(self).run_args_;
    const tenon_status status = host.size_output(host.self, size, errors);
    if (status != TENON_OK) return status;
    const tenon_tensor& sized = *host.outputs[size->output];
    const tenon_tensor& stale = *of(self).cloned_run_args_->outputs[size->output];
    *const_cast<tenon_buffer*>(stale.buffer) = *sized.buffer;
    *const_cast<tenon_tensor_type*>(stale.type) = *of(self).clone(sized.type);
    return status;
  };
  return cloned_run_args_ = cloned;
}

}  // namespace tenon::cli::conform
