// A backend that is as unlike `cpu` as the ABI allows. Its memory is scrambled and reached only by
// handle, its work is queued, and it claims all supported nodes as one region. A host that skips a
// copy or a wait, or does not split a region that forms a cycle, therefore gets wrong results.
#include <tenon/cpp/backend.hpp>

#include <map>

#include "ledger.hpp"

namespace {

using namespace tenon;
using test::Ledger;

constexpr tenon_space vault = 1;
constexpr tenon_layout reversed = 7;

struct Settings {
  Host host;
  std::string layout;  // "dense", "reversed", or "padded" (host memory with a readable tail).
  std::string fault;   // The call that refuses or fails.
  bool fixed_shapes = false;
  bool whole_blocks = false;
};

using Block = std::vector<float>;

float& cell(Tensor tensor, size_t index) {
  if (tensor.layout() == reversed) index = tensor.type().count() - 1 - index;
  return static_cast<Block*>(tensor.buffer().handle)
      ->at(tensor.buffer().offset / sizeof(float) + index);
}

Block load(Tensor tensor) {
  Block items(tensor.type().count());
  for (size_t i = 0; i < items.size(); ++i)
    items[i] = tensor.buffer().space == vault ? -cell(tensor, i) : tensor.data<float>()[i];
  return items;
}

void store(const Block& items, Tensor tensor) {
  for (size_t i = 0; i < items.size(); ++i) {
    if (tensor.buffer().space == vault) {
      cell(tensor, i) = -items[i];
    } else {
      tensor.data<float>()[i] = items[i];
    }
  }
}

Status write(Span<const std::byte> from, Tensor to) {
  Block items(to.type().count());
  std::memcpy(items.data(), from.data(), from.size());
  store(items, to);
  return {};
}

Status read(Tensor from, Span<std::byte> to) {
  std::memcpy(to.data(), load(from).data(), to.size());
  return {};
}

class VaultAllocator final : public Allocator {
 public:
  explicit VaultAllocator(const Settings& settings)
      : settings_(&settings), blocks_(settings.host, "blocks leaked") {}

  std::vector<tenon_space_info> own_spaces() const override {
    return {{TENON_SIZED(tenon_space_info),
             .flags = settings_->whole_blocks ? uint32_t{TENON_SPACE_WHOLE_BLOCKS} : 0U,
             .name = "vault", .alignment = 256}};
  }
  Result<void*> allocate(const tenon_block_args& args) override {
    if (settings_->fault == "allocate") return fail(TENON_OUT_OF_MEMORY, "the vault is full");
    blocks_.lend();
    return args.space == vault ? new Block(args.size / sizeof(float)) : Allocator::allocate(args);
  }
  void release(const tenon_buffer& block) noexcept override {
    blocks_.take_back();
    if (block.space == vault) {
      delete static_cast<Block*>(block.handle);
    } else {
      Allocator::release(block);
    }
  }
  Status copy_in(Span<const std::byte> from, Tensor to) override { return write(from, to); }
  Status copy_out(Tensor from, Span<std::byte> to) override { return read(from, to); }

 private:
  const Settings* settings_;
  Ledger blocks_;
};

class VaultTensors final : public TensorBuilder {
 public:
  explicit VaultTensors(const Settings& settings)
      : settings_(&settings), objects_(settings.host, "tensors leaked") {}

  Result<void*> create_tensor(Tensor tensor) override {
    if (tensor.buffer().offset % 256 != 0 ||
        (settings_->whole_blocks && tensor.buffer().offset != 0))
      return fail(TENON_FAILED, "a tensor lies at offset ", tensor.buffer().offset);
    objects_.lend();
    return this;
  }
  void destroy_tensor(void* /*object*/) noexcept override { objects_.take_back(); }
  Status upload(Span<const std::byte> from, Tensor to) override { return write(from, to); }
  Status download(Tensor from, Span<std::byte> to) override { return read(from, to); }

 private:
  const Settings* settings_;
  Ledger objects_;
};

// A region as a list of steps on value ids. A step with one operand is Neg, and with two is Add.
struct Region {
  explicit Region(Group group) {
    for (const Value input : group.inputs()) inputs.push_back(input.id());
    for (const Value output : group.outputs()) outputs.push_back(output.id());
    for (const Node node : group.nodes())
      steps.push_back({node.output().id(), node.input(0).id(),
                       node.input(1) ? node.input(1).id() : TENON_NO_VALUE});
  }

  void run(const std::vector<Tensor>& in, const std::vector<Tensor>& out) const {
    std::map<tenon_value_id, Block> values;
    for (size_t i = 0; i < inputs.size(); ++i) values[inputs[i]] = load(in[i]);
    for (const auto& [result, a, b] : steps) {
      Block items = values.at(a);
      for (size_t i = 0; i < items.size(); ++i)
        items[i] = b == TENON_NO_VALUE ? -items[i] : items[i] + values.at(b).at(i);
      values[result] = items;
    }
    for (size_t i = 0; i < outputs.size(); ++i) store(values.at(outputs[i]), out[i]);
  }

  struct Step {
    tenon_value_id result, a, b;
  };
  std::vector<tenon_value_id> inputs;
  std::vector<tenon_value_id> outputs;
  std::vector<Step> steps;
};

class Generator final : public KernelGenerator {
 public:
  explicit Generator(const Settings& settings) : settings_(&settings) {}

  Traits traits() const override {
    return {.shapes = settings_->fixed_shapes ? TENON_SHAPES_FIXED : TENON_SHAPES_OPEN,
            .default_space = settings_->layout == "padded" ? tenon_space{TENON_SPACE_HOST} : vault,
            .queues_work = true};
  }

  Status claim(const Offer& offer) override {
    std::vector<Node> region;
    for (const Node node : offer.nodes()) {
      const bool overreaches = settings_->fault == "create" && (node.is("Sum") || node.is("Conv"));
      if (node.is("Neg") || node.is("Add") || overreaches) {
        region.push_back(node);
      } else {
        offer.decline(node, "it only adds and negates");
      }
    }
    offer.claim(region);
    if (settings_->fault == "claim") offer.claim(region);
    return {};
  }

  void query_input(Group /*group*/, size_t /*index*/, tenon_operand_needs& needs) override {
    if (settings_->layout == "reversed") needs.layout = reversed;
    if (settings_->layout != "padded") return;
    needs.alignment = 1024;
    needs.readable_tail = 16;
  }
  void query_output(Group group, size_t index, tenon_operand_needs& needs) override {
    query_input(group, index, needs);
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    if (settings_->fault == "create") return unsupported("it changed its mind");
    if (settings_->fault == "throw") throw std::runtime_error("a bug in the plugin");
    return [this](const KernelArgs& args) -> Result<Executable> {
      if (settings_->fault == "specialize" && args.node().output().type().count() > 8)
        return unsupported("the tensor is too large");
      settings_->host.log(TENON_LOG_DEBUG, "specialised");
      return [this, region = Region(args.group())](const RunArgs& run) {
        return enqueue(region, run);
      };
    };
  }

  Status wait() override {
    for (const auto& work : std::exchange(queue_, {})) work();
    return settings_->fault == "wait" ? fail(TENON_DEVICE_LOST, "the device went away") : Status();
  }

 private:
  Status enqueue(const Region& region, const RunArgs& run) {
    if (settings_->fault == "run") return fail(99, "a code from the future");
    const std::vector<Tensor> in(run.inputs().begin(), run.inputs().end());
    const std::vector<Tensor> out(run.outputs().begin(), run.outputs().end());
    for (const Tensor tensor : in) {
      const bool is_ready = tensor.buffer().space == vault
                                ? tensor.object() != nullptr
                                : reinterpret_cast<uintptr_t>(tensor.data<float>()) % 1024 == 0;
      if (!is_ready) return fail(TENON_FAILED, "an input is not as it was asked for");
    }
    queue_.emplace_back([&region, in, out] { region.run(in, out); });
    return {};
  }

  const Settings* settings_;
  std::vector<std::function<void()>> queue_;
};

class Context final : public BackendContext {
 public:
  explicit Context(const Settings& settings) : settings_(&settings) {}
  Result<std::unique_ptr<Allocator>> create_allocator() override {
    return std::make_unique<VaultAllocator>(*settings_);
  }
  Result<std::unique_ptr<TensorBuilder>> create_tensor_builder() override {
    return std::make_unique<VaultTensors>(*settings_);
  }
  Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
    return std::make_unique<Generator>(*settings_);
  }

 private:
  const Settings* settings_;
};

class Opaque final : public Backend {
 public:
  explicit Opaque(Settings settings) : settings_(std::move(settings)) {}
  ~Opaque() override { settings_.host.log(TENON_LOG_DEBUG, "backend ended"); }

  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    host.log(TENON_LOG_DEBUG, "backend started");
    return std::make_unique<Opaque>(
        Settings{host, std::string(options["layout"]), std::string(options["fault"]),
                 options["fixed_shapes"] == "true", options["whole_blocks"] == "true"});
  }
  Result<std::unique_ptr<BackendContext>> create_context() override {
    settings_.host.log(TENON_LOG_DEBUG, "context started");
    return std::make_unique<Context>(settings_);
  }

 private:
  Settings settings_;
};

}  // namespace

TENON_EXPORT_BACKEND(Opaque)
