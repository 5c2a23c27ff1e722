#include "conform/argument_copier.hpp"

#include <algorithm>
#include <cstring>

namespace tenon::cli::conform {
namespace {

// As a pointer it leads nowhere, as a count it is huge, and as a float it is far from any result.
constexpr std::byte rubbish{0xde};

size_t item_size(tenon_attribute_kind kind) {
  if (kind == TENON_ATTRIBUTE_INT || kind == TENON_ATTRIBUTE_INTS) return sizeof(int64_t);
  return kind == TENON_ATTRIBUTE_FLOAT || kind == TENON_ATTRIBUTE_FLOATS ? sizeof(float) : 1;
}

}  // namespace

Copies Mirror::finish(bool spoils) {
  for (const auto& ending : endings_) ending();
  if (spoils)
    for (std::vector<std::byte>& bytes : copies_) std::ranges::fill(bytes, rubbish);
  return std::move(copies_);
}

std::byte* Mirror::copy_bytes(const void* from, size_t size, size_t before, size_t after) {
  if (!from) return nullptr;
  std::byte* start = copies_.emplace_back(before + size + after + 1, rubbish).data() + before;
  std::memcpy(start, from, size);
  return start;
}

template <class T, class Complete>
const T* Mirror::show_once(const T* original, const Complete& complete) {
  if (!original || shown_.contains(original)) return static_cast<const T*>(shown_[original]);
  T* shown = grown(original);
  shown_[original] = shown;
  originals_[shown] = original;
  complete(*shown);
  return shown;
}

template <class T>
const T* Mirror::original_of(const T* shown) const {
  const auto found = originals_.find(shown);
  return found == originals_.end() ? shown : static_cast<const T*>(found->second);
}

template <class T>
std::vector<const T*> Mirror::originals_of(const T* const* shown, size_t count) const {
  std::vector<const T*> originals(count);
  for (size_t i = 0; i < count; ++i) originals[i] = original_of(shown[i]);
  return originals;
}

const char* Mirror::show(const char* text) {
  return text ? copy(text, std::strlen(text) + 1) : nullptr;
}

const tenon_option* Mirror::show(const tenon_option* option) {
  tenon_option* shown = grown(option);
  shown->name = show(option->name);
  shown->value = show(option->value);
  return shown;
}

const tenon_instance_args* Mirror::show(const tenon_instance_args* args) {
  tenon_instance_args* shown = grown(args);
  shown->options = show_each(args->options, args->option_count);
  return shown;
}

const tenon_tensor_type* Mirror::show(const tenon_tensor_type* type) {
  tenon_tensor_type* shown = grown(type);
  if (!shown) return nullptr;
  shown->dims = copy(type->dims, std::max(type->rank, 0));
  if (tenon_quantization* parameters = grown(type->quantization)) {
    parameters->scales = copy(parameters->scales, parameters->count);
    parameters->zero_points = copy(parameters->zero_points, parameters->count);
    shown->quantization = parameters;
  }
  return shown;
}

const tenon_attribute* Mirror::show(const tenon_attribute* attribute) {
  tenon_attribute* shown = grown(attribute);
  shown->name = show(attribute->name);
  shown->tensor_type = show(attribute->tensor_type);
  if (attribute->kind == TENON_ATTRIBUTE_STRINGS) {
    shown->data = static_cast<const void*>(
        show_each(static_cast<const char* const*>(attribute->data), attribute->count));
  } else {
    shown->data = copy_bytes(attribute->data, attribute->count * item_size(attribute->kind), 0, 0);
  }
  return shown;
}

const tenon_value* Mirror::show(const tenon_value* value) {
  return show_once(value, [this](tenon_value& shown) {
    shown.name = show(shown.name);
    shown.type = show(shown.type);
    shown.data = copy_bytes(shown.data, shown.size, 1, 0);  // It may lie at any alignment.
    shown.consumers = show_each(shown.consumers, shown.consumer_count);
    shown.producer = show(shown.producer);
  });
}

const tenon_node* Mirror::show(const tenon_node* node) {
  return show_once(node, [this](tenon_node& shown) {
    for (const char** text : {&shown.name, &shown.domain, &shown.op}) *text = show(*text);
    shown.inputs = show_each(shown.inputs, shown.input_count);
    shown.outputs = show_each(shown.outputs, shown.output_count);
    shown.attributes = show_each(shown.attributes, shown.attribute_count);
  });
}

const tenon_group* Mirror::show(const tenon_group* group) {
  tenon_group* shown = grown(group);
  shown->nodes = show_each(group->nodes, group->node_count);
  shown->inputs = show_each(group->inputs, group->input_count);
  shown->outputs = show_each(group->outputs, group->output_count);
  shown->partner = show(group->partner);
  return shown;
}

const tenon_offer* Mirror::show(const tenon_offer* offer) {
  tenon_offer* shown = grown(offer_ = offer);
  shown->nodes = show_each(offer->nodes, offer->node_count);
  shown->self = this;
  shown->is_free = [](void* self, const tenon_node* node) {
    const tenon_offer& host = *of(self).offer_;
    return host.is_free(host.self, of(self).original_of(node));
  };
  shown->claim = [](void* self, const tenon_node* const* nodes, uint32_t count) {
    const tenon_offer& host = *of(self).offer_;
    host.claim(host.self, of(self).originals_of(nodes, count).data(), count);
  };
  shown->decline = [](void* self, const tenon_node* node, const char* reason) {
    const tenon_offer& host = *of(self).offer_;
    host.decline(host.self, of(self).original_of(node), reason);
  };
  return shown;
}

const tenon_operand_query* Mirror::show(const tenon_operand_query* query) {
  tenon_operand_query* shown = grown(query);
  shown->group = show(query->group);
  return shown;
}

const tenon_kernel_args* Mirror::show(const tenon_kernel_args* args) {
  tenon_kernel_args* shown = grown(kernel_args_ = args);
  shown->group = show(args->group);
  shown->self = this;
  shown->share_packed = [](void* self, const tenon_pack_args* given, const void** out,
                           const tenon_sink* errors) {
    const auto sources = of(self).originals_of(given->sources, given->source_count);
    tenon_pack_args pack = *given;
    pack.struct_size = sizeof pack;
    pack.sources = sources.data();
    const tenon_kernel_args& host = *of(self).kernel_args_;
    return host.share_packed(host.self, &pack, out, errors);
  };
  shown->add_scratch = [](void* self, const tenon_scratch_args* scratch, uint32_t* out,
                          const tenon_sink* errors) {
    const tenon_kernel_args& host = *of(self).kernel_args_;
    return host.add_scratch(host.self, scratch, out, errors);
  };
  shown->report_memory = [](void* self, uint64_t size) {
    of(self).kernel_args_->report_memory(of(self).kernel_args_->self, size);
  };
  return shown;
}

const tenon_tensor* Mirror::show(const tenon_tensor* tensor) {
  tenon_tensor* shown = grown(tensor);
  if (!shown) return nullptr;
  shown->type = show(tensor->type);
  shown->buffer = show(tensor->buffer);
  return shown;
}

const tenon_copy_args* Mirror::show(const tenon_copy_args* args) {
  tenon_copy_args* shown = grown(args);
  shown->tensor = show(args->tensor);
  return shown;
}

const tenon_measure_args* Mirror::show(const tenon_measure_args* args) {
  tenon_measure_args* shown = grown(args);
  shown->type = show(args->type);
  return shown;
}

const tenon_run_args* Mirror::show(const tenon_run_args* args) {
  tenon_run_args* shown = grown(run_args_ = args);
  shown->inputs = show_each(args->inputs, args->input_count);
  shown->outputs = show_each(args->outputs, args->output_count);
  shown->scratch = show_each(args->scratch, args->scratch_count);
  if (!args->size_output) return shown;
  shown->self = this;
  shown->size_output = [](void* self, const tenon_size_args* size, const tenon_sink* errors) {
    const tenon_run_args& host = *of(self).run_args_;
    const tenon_status status = host.size_output(host.self, size, errors);
    if (status != TENON_OK) return status;
    const tenon_tensor& sized = *host.outputs[size->output];
    const tenon_tensor& stale = *of(self).shown_run_args_->outputs[size->output];
    *const_cast<tenon_buffer*>(stale.buffer) = *sized.buffer;
    *const_cast<tenon_tensor_type*>(stale.type) = *of(self).show(sized.type);
    return status;
  };
  return shown_run_args_ = shown;
}

}  // namespace tenon::cli::conform
