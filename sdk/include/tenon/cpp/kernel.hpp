// Claims, kernels and kernel generators in C++. tenon/backend.h gives each entry's contract.
#pragma once

#include <tenon/backend.h>
#include <tenon/cpp/graph.hpp>
#include <tenon/cpp/memory.hpp>
#include <tenon/cpp/operators.hpp>
#include <tenon/cpp/plugin.hpp>

#include <functional>

namespace tenon {

class Group {
 public:
  explicit Group(const tenon_group* group) : group_(group) {}

  NodeList nodes() const { return {group_->nodes, group_->node_count}; }
  ValueList inputs() const { return {group_->inputs, group_->input_count}; }
  ValueList outputs() const { return {group_->outputs, group_->output_count}; }
  /// See tenon_group.partner. Converts to false if there is none.
  Node partner() const { return Node(group_->partner); }

  /// The index of `value` among the inputs, or inputs().size() if it is not one of them.
  size_t input_index(Value value) const {
    size_t index = 0;
    while (index < inputs().size() && inputs()[index] != value) ++index;
    return index;
  }

 private:
  const tenon_group* group_;
};

class Offer {
 public:
  explicit Offer(const tenon_offer* offer) : offer_(offer) {}

  NodeList nodes() const { return {offer_->nodes, offer_->node_count}; }
  bool is_free(Node node) const { return offer_->is_free(offer_->self, node.get()) != 0; }

  void claim(const std::vector<Node>& group) const {
    std::vector<const tenon_node*> nodes;
    nodes.reserve(group.size());
    for (const Node node : group) nodes.push_back(node.get());
    offer_->claim(offer_->self, nodes.data(), detail::count_of(nodes));
  }
  void decline(Node node, const std::string& reason) const {
    offer_->decline(offer_->self, node.get(), reason.c_str());
  }

 private:
  const tenon_offer* offer_;
};

/// Wraps tenon_kernel_args. Its views are valid only during the call, so do not keep them.
class KernelArgs {
 public:
  explicit KernelArgs(const tenon_kernel_args* args) : args_(args) {}

  Group group() const { return Group(args_->group); }
  /// The group's first node, which is often its only one.
  Node node() const { return group().nodes().front(); }

  /// Returns `count` packed items that all sessions of the model share. `fill(T* zeroed)` runs only
  /// if they are not cached. The kernel or executable being created may keep the pointer.
  template <class T, class Fill>
  Result<const T*> share_packed(const std::vector<Value>& sources, const std::string& key,
                                size_t count, const Fill& fill) const {
    std::vector<const tenon_value*> constants;
    constants.reserve(sources.size());
    for (const Value source : sources) constants.push_back(source.get());
    auto pack = detail::sized<tenon_pack_args>();
    pack.source_count = detail::count_of(constants);
    pack.sources = constants.data();
    pack.key = key.c_str();
    pack.size = count * sizeof(T);
    pack.self = const_cast<Fill*>(&fill);
    pack.fill = [](void* self, void* memory, const tenon_sink* errors) {
      return detail::guard(errors, [&] {
        (*static_cast<const Fill*>(self))(static_cast<T*>(memory));
        return Status();
      });
    };
    const void* packed = nullptr;
    TENON_TRY(detail::call(args_->share_packed, args_->self, &pack, &packed));
    return static_cast<const T*>(packed);
  }

  /// Returns the index to pass to RunArgs::scratch.
  Result<size_t> add_scratch(size_t size, tenon_space space = TENON_SPACE_HOST,
                             tenon_lifetime lifetime = TENON_LIFETIME_FORWARD) const {
    const tenon_scratch_args scratch{sizeof scratch, space, size, lifetime};
    uint32_t index = 0;
    TENON_TRY(detail::call(args_->add_scratch, args_->self, &scratch, &index));
    return size_t{index};
  }

  void report_memory(size_t size) const { args_->report_memory(args_->self, size); }

 private:
  const tenon_kernel_args* args_;
};

class RunArgs {
 public:
  explicit RunArgs(const tenon_run_args* args) : args_(args) {}

  ViewList<Tensor, tenon_tensor> inputs() const { return {args_->inputs, args_->input_count}; }
  ViewList<Tensor, tenon_tensor> outputs() const { return {args_->outputs, args_->output_count}; }
  const tenon_buffer& scratch_buffer(size_t index) const { return *args_->scratch[index]; }

  /// The addresses of operands in the host space; null for one that is absent.
  template <class T>
  const T* input(size_t index) const {
    return inputs()[index].data<T>();
  }
  template <class T>
  T* output(size_t index = 0) const {
    return outputs()[index].data<T>();
  }
  template <class T>
  T* scratch(size_t index) const {
    return host_address<T>(scratch_buffer(index));
  }

  /// Sets the shape of a data-dependent output, and returns its newly allocated memory.
  template <class T>
  Result<T*> size_output(size_t index, DimsView dims) const {
    const tenon_size_args size{sizeof size, static_cast<uint32_t>(index), detail::count_of(dims),
                               dims.data()};
    TENON_TRY(detail::call(args_->size_output, args_->self, &size));
    return output<T>(index);
  }
  template <class T>
  Result<T*> size_output(size_t index, std::initializer_list<int64_t> dims) const {
    return size_output<T>(index, DimsView(dims.begin(), dims.size()));
  }

 private:
  const tenon_run_args* args_;
};

/// A kernel specialised for one set of shapes. It is called in every run.
using Executable = std::function<Status(const RunArgs&)>;
/// A group's kernel. It is called once per set of shapes, and returns the executable for them.
using Kernel = std::function<Result<Executable>(const KernelArgs&)>;

class KernelGenerator {
 public:
  struct Traits {
    tenon_shape_support shapes = TENON_SHAPES_OPEN;
    tenon_channel_order channel_order = TENON_CHANNELS_AS_IN_MODEL;
    tenon_space default_space = TENON_SPACE_HOST;
    bool queues_work = false;  ///< Whether `wait` must be called.
    uint32_t flags = 0;        ///< TENON_GENERATOR_* bits.
    std::string device{};
  };

  KernelGenerator() = default;
  KernelGenerator(const KernelGenerator&) = delete;
  KernelGenerator& operator=(const KernelGenerator&) = delete;
  virtual ~KernelGenerator() = default;

  /// To define custom operators for SimpleBackend, declare this again in the derived class.
  static std::vector<Operator> operators() { return {}; }

  virtual Traits traits() const { return {}; }
  virtual Status claim(const Offer& offer) = 0;
  virtual void query_input(Group /*group*/, size_t /*index*/, tenon_operand_needs& /*needs*/) {}
  virtual void query_output(Group /*group*/, size_t /*index*/, tenon_operand_needs& /*needs*/) {}
  virtual Result<Kernel> create_kernel(const KernelArgs& args) = 0;
  virtual Status wait() { return {}; }
};

}  // namespace tenon
