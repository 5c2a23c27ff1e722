// A simulated NPU. Its memory is reached only by handle, it compiles whole regions of fixed shapes,
// and it runs them from a queue. The manifest describes its delays and faults.
#include <tenon/cpp/backend.hpp>

#include <charconv>

#include "npu/device.hpp"

namespace tenon::test::npu {
namespace {

constexpr tenon_space device_space = 1;

class Memory final : public Allocator {
 public:
  Memory(Host host, Device& device) : device_(&device), blocks_(host, "npu: blocks leaked") {}

  std::vector<tenon_space_info> own_spaces() const override {
    return {{TENON_SIZED(tenon_space_info), .flags = TENON_SPACE_SHARED_BLOCKS, .name = "device",
             .alignment = 64}};
  }

  Result<void*> allocate(const tenon_block_args& args) override {
    const Device::Call call(*device_);
    auto block =
        args.space == device_space ? device_->allocate(args.size) : Allocator::allocate(args);
    if (block) blocks_.lend();
    return block;
  }

  void release(const tenon_buffer& block) noexcept override {
    const Device::Call call(*device_);
    blocks_.take_back();
    if (block.space == device_space) {
      device_->release(block.handle);
    } else {
      Allocator::release(block);
    }
  }

  Status copy_in(Span<const std::byte> from, Tensor to) override {
    const Device::Call call(*device_);
    return device_->copy_in(from, to);
  }

  Status copy_out(Tensor from, Span<std::byte> to) override {
    const Device::Call call(*device_);
    return device_->copy_out(from, to);
  }

 private:
  Device* device_;
  Ledger blocks_;
};

// A compiled region that is loaded on a device.
struct Loaded {
  Loaded(Device& owner, Ledger& ledger, Region compiled)
      : device(&owner), entry(ledger), region(std::move(compiled)) {}
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;
  ~Loaded() {
    const Device::Call call(*device);
    device->retire(region);
  }

  Device* device;
  Ledger::Entry entry;
  Region region;
};

// What the contexts of a backend share.
struct Driver {
  Host host;
  Settings settings;
  Runtime runtime;
};

class Compiler final : public KernelGenerator {
 public:
  Compiler(const Driver& driver, Device& device)
      : driver_(&driver), device_(&device), kernels_(driver.host, "npu: kernels leaked") {}

  Traits traits() const override {
    const Settings& settings = driver_->settings;
    return {.shapes = TENON_SHAPES_FIXED,
            .channel_order = TENON_CHANNELS_LAST,
            .default_space = device_space,
            .queues_work = true,
            .flags = TENON_GENERATOR_REGIONS,
            .device = concat("simulated NPU, ", std::lround(settings.node_time.count()),
                             " us more a node, copies at ",
                             std::lround(settings.copy_gb_per_s * 1000), " MB/s")};
  }

  Status claim(const Offer& offer) override {
    const Device::Call call(*device_);
    std::vector<Node> region;
    for (const Node node : offer.nodes()) {
      if (const char* reason = unsupported_reason(node)) {
        offer.decline(node, reason);
      } else {
        region.push_back(node);
      }
    }
    offer.claim(region);
    return {};
  }

  void query_input(Group group, size_t index, tenon_operand_needs& needs) override {
    const Device::Call call(*device_);
    if (!is_read_at_run(group, group.inputs()[index])) needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
  }

  void query_output(Group group, size_t index, tenon_operand_needs& needs) override {
    const Device::Call call(*device_);
    if (const Value input = overwritten_by(group, group.outputs()[index])) {
      needs.flags |= TENON_OPERAND_MAY_OVERWRITE_INPUT;
      needs.input_index = static_cast<uint32_t>(group.input_index(input));
    }
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    const Device::Call call(*device_);
    return [this, entry = std::make_shared<Ledger::Entry>(kernels_)](const KernelArgs& args) {
      return specialize(args.group());
    };
  }

  Status wait() override {
    const Device::Call call(*device_);
    return device_->wait();
  }

 private:
  Result<Executable> specialize(Group group) {
    const Device::Call call(*device_);
    if (device_->injects("refuse")) return unsupported("its compiler gave up on the region");
    if (device_->injects("kernel_memory"))
      return fail(TENON_OUT_OF_MEMORY, "the program does not fit the device");
    TENON_TRY_ASSIGN(Region region, Region::compile(driver_->runtime, group));
    return [loaded = std::make_shared<Loaded>(*device_, kernels_, std::move(region)),
            node_count = group.nodes().size()](const RunArgs& args) {
      const Device::Call launching(*loaded->device);
      return loaded->device->launch(loaded->region, node_count, args);
    };
  }

  const Driver* driver_;
  Device* device_;
  Ledger kernels_;
};

class Context final : public BackendContext {
 public:
  Context(const Driver& driver, Ledger& contexts, uint32_t number)
      : driver_(&driver), entry_(contexts), device_(driver.host, driver.settings, number) {}

  Result<std::unique_ptr<Allocator>> create_allocator() override {
    return std::make_unique<Memory>(driver_->host, device_);
  }
  Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
    return std::make_unique<Compiler>(*driver_, device_);
  }

 private:
  const Driver* driver_;
  Ledger::Entry entry_;
  Device device_;
};

template <class Number>
Result<Number> number(const Options& options, std::string_view name) {
  const std::string_view text = options[name];
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && static_cast<double>(value) >= 0) return value;
  return invalid("option '", name, "' is '", text, "', not a number of 0 or more");
}

Result<Settings> read_settings(const Options& options) {
  Settings settings{.fault = std::string(options["fault"])};
  const std::vector<std::string_view> faults{"refuse", "kernel_memory", "block_memory", "launch",
                                             "kernel", "copy_in",       "copy_out"};
  if (!settings.fault.empty() && std::ranges::count(faults, settings.fault) == 0)
    return invalid("option 'fault' is '", settings.fault, "', not one of ", faults);
  TENON_TRY_ASSIGN(const double node_us, number<double>(options, "node_us"));
  TENON_TRY_ASSIGN(const double jitter_us, number<double>(options, "jitter_us"));
  settings.node_time = Microseconds(node_us);
  settings.jitter = Microseconds(jitter_us);
  TENON_TRY_ASSIGN(settings.copy_gb_per_s, number<double>(options, "copy_gb_per_s"));
  TENON_TRY_ASSIGN(settings.seed, number<uint32_t>(options, "seed"));
  TENON_TRY_ASSIGN(settings.fault_at, number<uint32_t>(options, "fault_at"));
  TENON_TRY_ASSIGN(settings.fault_count, number<uint32_t>(options, "fault_count"));
  TENON_TRY_ASSIGN(settings.fault_context, number<uint32_t>(options, "fault_context"));
  return settings;
}

class Npu final : public Backend {
 public:
  explicit Npu(Driver driver)
      : driver_(std::move(driver)), contexts_(driver_.host, "npu: contexts leaked") {
    driver_.host.log(TENON_LOG_DEBUG, "npu: started");
  }
  ~Npu() override { driver_.host.log(TENON_LOG_DEBUG, "npu: ended"); }

  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    TENON_TRY_ASSIGN(Settings settings, read_settings(options));
    TENON_TRY_ASSIGN(Runtime runtime, Runtime::create({.threads = 1}));
    return std::make_unique<Npu>(Driver{host, std::move(settings), std::move(runtime)});
  }

  Result<std::unique_ptr<BackendContext>> create_context() override {
    return std::make_unique<Context>(driver_, contexts_, ++contexts_made_);
  }

 private:
  Driver driver_;
  Ledger contexts_;
  std::atomic<uint32_t> contexts_made_ = 0;
};

}  // namespace
}  // namespace tenon::test::npu

TENON_EXPORT_BACKEND(tenon::test::npu::Npu)
