// Copies of the structs that the host lends to a plugin, which test two promises of the ABI: a
// struct may have grown, and it is gone once the call returns.
#pragma once

#include <tenon/backend.h>

#include <deque>
#include <functional>
#include <map>
#include <vector>

namespace tenon::cli::conform {

using Copies = std::deque<std::vector<std::byte>>;

/// For one call. `show` gives a copy of an argument and of all that it leads to.
class Mirror {
 public:
  /// Each struct gets `growth` more bytes.
  explicit Mirror(uint32_t growth) : growth_(growth) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;

  /// Passes on what the plugin has filled in, and gives the copies: overwritten, if `spoils`.
  Copies finish(bool spoils);

  template <class T>
  T show(T argument) {
    return argument;
  }
  const tenon_host* show(const tenon_host* host) { return grown(host); }
  const tenon_sink* show(const tenon_sink* sink) { return grown(sink); }
  const tenon_buffer* show(const tenon_buffer* buffer) { return grown(buffer); }
  const tenon_block_args* show(const tenon_block_args* args) { return grown(args); }
  const tenon_context_args* show(const tenon_context_args* args) { return grown(args); }
  tenon_footprint* show(tenon_footprint* footprint) { return written_back(footprint); }
  tenon_operand_needs* show(tenon_operand_needs* needs) { return written_back(needs); }
  const char* show(const char* text);
  const tenon_option* show(const tenon_option* option);
  const tenon_instance_args* show(const tenon_instance_args* args);
  const tenon_tensor_type* show(const tenon_tensor_type* type);
  const tenon_attribute* show(const tenon_attribute* attribute);
  const tenon_value* show(const tenon_value* value);
  const tenon_node* show(const tenon_node* node);
  const tenon_group* show(const tenon_group* group);
  const tenon_offer* show(const tenon_offer* offer);
  const tenon_operand_query* show(const tenon_operand_query* query);
  const tenon_kernel_args* show(const tenon_kernel_args* args);
  const tenon_tensor* show(const tenon_tensor* tensor);
  const tenon_copy_args* show(const tenon_copy_args* args);
  const tenon_measure_args* show(const tenon_measure_args* args);
  const tenon_run_args* show(const tenon_run_args* args);

 private:
  static Mirror& of(void* self) { return *static_cast<Mirror*>(self); }

  std::byte* copy_bytes(const void* from, size_t size, size_t before, size_t after);

  template <class T>
  T* copy(const T* items, size_t count) {
    return reinterpret_cast<T*>(
        copy_bytes(static_cast<const void*>(items), count * sizeof(T), 0, 0));
  }
  template <class T>
  T* grown(const T* original) {
    auto* longer = reinterpret_cast<T*>(copy_bytes(original, sizeof(T), 0, growth_));
    if (longer) longer->struct_size = sizeof(T) + growth_;
    return longer;
  }
  template <class T>
  T* written_back(T* original) {
    T* longer = grown(original);
    endings_.emplace_back([original, longer] {
      *original = *longer;
      original->struct_size = sizeof(T);
    });
    return longer;
  }
  template <class T>
  const T* const* show_each(const T* const* items, size_t count) {
    const T** shown = copy<const T*>(items, count);
    for (size_t i = 0; i < count; ++i) shown[i] = show(shown[i]);
    return shown;
  }
  /// Makes the one copy of a node or a value, which `complete` gets to fill in.
  template <class T, class Complete>
  const T* show_once(const T* original, const Complete& complete);
  template <class T>
  const T* original_of(const T* shown) const;
  template <class T>
  std::vector<const T*> originals_of(const T* const* shown, size_t count) const;

  uint32_t growth_;
  Copies copies_;
  std::vector<std::function<void()>> endings_;
  std::map<const void*, const void*> shown_;
  std::map<const void*, const void*> originals_;
  const tenon_offer* offer_ = nullptr;
  const tenon_kernel_args* kernel_args_ = nullptr;
  const tenon_run_args* run_args_ = nullptr;
  const tenon_run_args* shown_run_args_ = nullptr;
};

}  // namespace tenon::cli::conform
