// Deep-copies the structs that the host passes to a plugin, to test two ABI rules: a plugin must
// accept a struct from a newer host that has more fields, and must not keep pointers into an
// argument after the call returns.
#pragma once

#include <tenon/backend.h>

#include <deque>
#include <functional>
#include <map>
#include <vector>

namespace tenon::cli::conform {

using Copies = std::deque<std::vector<std::byte>>;

/// Serves one call. `clone` returns a deep copy of an argument.
class ArgumentCopier {
 public:
  /// Each struct gets `growth` more bytes.
  explicit ArgumentCopier(uint32_t growth) : growth_(growth) {}
  ArgumentCopier(const ArgumentCopier&) = delete;
  ArgumentCopier& operator=(const ArgumentCopier&) = delete;

  /// Writes output structs back, and returns the copies, filled with garbage if `poisons`.
  Copies finish(bool poisons);

  template <class T>
  T clone(T argument) {
    return argument;
  }
  const tenon_host* clone(const tenon_host* host) { return grown(host); }
  const tenon_sink* clone(const tenon_sink* sink) { return grown(sink); }
  const tenon_buffer* clone(const tenon_buffer* buffer) { return grown(buffer); }
  const tenon_block_args* clone(const tenon_block_args* args) { return grown(args); }
  const tenon_context_args* clone(const tenon_context_args* args) { return grown(args); }
  const tenon_option* clone(const tenon_option* option) {
    return grown(option, &tenon_option::name, &tenon_option::value);
  }
  const tenon_operand_query* clone(const tenon_operand_query* query) {
    return grown(query, &tenon_operand_query::group);
  }
  const tenon_tensor* clone(const tenon_tensor* tensor) {
    return grown(tensor, &tenon_tensor::type, &tenon_tensor::buffer);
  }
  const tenon_copy_args* clone(const tenon_copy_args* args) {
    return grown(args, &tenon_copy_args::tensor);
  }
  const tenon_measure_args* clone(const tenon_measure_args* args) {
    return grown(args, &tenon_measure_args::type);
  }
  tenon_footprint* clone(tenon_footprint* footprint) { return written_back(footprint); }
  tenon_operand_needs* clone(tenon_operand_needs* needs) { return written_back(needs); }
  const char* clone(const char* text);
  const tenon_instance_args* clone(const tenon_instance_args* args);
  const tenon_tensor_type* clone(const tenon_tensor_type* type);
  const tenon_attribute* clone(const tenon_attribute* attribute);
  const tenon_value* clone(const tenon_value* value);
  const tenon_node* clone(const tenon_node* node);
  const tenon_group* clone(const tenon_group* group);
  const tenon_offer* clone(const tenon_offer* offer);
  const tenon_kernel_args* clone(const tenon_kernel_args* args);
  const tenon_run_args* clone(const tenon_run_args* args);

 private:
  static ArgumentCopier& of(void* self) { return *static_cast<ArgumentCopier*>(self); }

  std::byte* copy_bytes(const void* from, size_t size, size_t before, size_t after);

  template <class T>
  T* copy(const T* items, size_t count) {
    return reinterpret_cast<T*>(
        copy_bytes(static_cast<const void*>(items), count * sizeof(T), 0, 0));
  }
  /// A longer copy of the struct, in which `members` point to clones too.
  template <class T, class... Members>
  T* grown(const T* original, Members... members) {
    auto* longer = reinterpret_cast<T*>(copy_bytes(original, sizeof(T), 0, growth_));
    if (!longer) return nullptr;
    longer->struct_size = sizeof(T) + growth_;
    ((longer->*members = clone(longer->*members)), ...);
    return longer;
  }
  template <class T>
  T* written_back(T* original) {
    T* longer = grown(original);
    write_backs_.emplace_back([original, longer] {
      *original = *longer;
      original->struct_size = sizeof(T);
    });
    return longer;
  }
  template <class T>
  const T* const* clone_each(const T* const* items, size_t count) {
    const T** cloned = copy<const T*>(items, count);
    for (size_t i = 0; i < count; ++i) cloned[i] = clone(cloned[i]);
    return cloned;
  }
  /// Copies a node or a value once, because the graph's pointers form cycles. `complete` clones the
  /// members of the new copy.
  template <class T, class Complete>
  const T* clone_once(const T* original, const Complete& complete);
  template <class T>
  const T* original_of(const T* cloned) const;
  template <class T>
  std::vector<const T*> originals_of(const T* const* cloned, size_t count) const;

  uint32_t growth_;
  Copies copies_;
  std::vector<std::function<void()>> write_backs_;
  std::map<const void*, const void*> clones_;
  std::map<const void*, const void*> originals_;
  const tenon_offer* offer_ = nullptr;
  const tenon_kernel_args* kernel_args_ = nullptr;
  const tenon_run_args* run_args_ = nullptr;
  const tenon_run_args* cloned_run_args_ = nullptr;
};

}  // namespace tenon::cli::conform
