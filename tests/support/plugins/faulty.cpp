// A backend that adds two float32 tensors of one shape, and has the bug that its option `fault`
// names. The tests of `tenon conform` check that each bug is detected.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tenon/cpp/backend.hpp>
#include <thread>

namespace tenon::test {
namespace {

// Global state, which some faults wrongly share between sessions.
int64_t shared_count = 0;
std::array<float, 70000> shared_sums{};
void* volatile lost = nullptr;

struct Settings {
  std::string fault;
  tenon_space space;
};

// The "device" space is really host memory. Each block is misaligned by `skew` bytes.
struct Memory final : Allocator {
  explicit Memory(size_t given) : skew(given) {}

  Result<void*> allocate(const tenon_block_args& args) override {
    tenon_block_args larger = args;
    larger.size += skew;
    TENON_TRY_ASSIGN(void* block, Allocator::allocate(larger));
    return static_cast<std::byte*>(block) + skew;
  }
  void release(const tenon_buffer& block) noexcept override {
    std::free(static_cast<std::byte*>(block.handle) - skew);
  }
  std::vector<tenon_space_info> own_spaces() const override {
    return {{TENON_SIZED(tenon_space_info), .name = "device", .alignment = 64}};
  }
  Status copy_in(Span<const std::byte> from, Tensor to) override {
    std::ranges::copy(from, to.data<std::byte>());
    return {};
  }
  Status copy_out(Tensor from, Span<std::byte> to) override {
    std::copy_n(from.data<std::byte>(), to.size(), to.data());
    return {};
  }

  size_t skew;
};

struct Sum {
  // These faults are injected after the correct result has been written.
  void misbehave(float* a, float* y) const {
    if (fault == "edge_value" && count == 1) y[0] += 1;
    if (fault == "nan") y[count - 1] = std::numeric_limits<float>::quiet_NaN();
    if (fault == "overrun") y[count] = 0;
    if (fault == "underrun") y[-1] = 0;
    if (fault == "overread") static_cast<void>(*static_cast<volatile float*>(a + count));
    if (fault == "changed_input") a[0] = 0;
    if (fault == "leak_at_run") lost = std::malloc(100);
    if (fault == "crash" && count > 1000) std::raise(SIGSEGV);
    if (fault == "exit" && count > 1000) _exit(0);
    if (fault == "hang" && count > 1000) std::this_thread::sleep_for(std::chrono::hours(1));
  }

  Status operator()(const RunArgs& args) {
    if (fault == "silent") return Error(TENON_FAILED, "");
    if (fault == "shared_shape") count = shared_count;
    if (fault == "kept_pointer") count = kept.type().count();
    auto* a = args.inputs()[0].data<float>();
    const auto* b = args.input<float>(1);
    auto* y = args.output<float>();
    if (fault == "stale" && packed.empty()) packed.assign(b, b + count);
    if (fault == "stale") b = packed.data();
    if (fault == "in_place") std::fill_n(y, count, 0);
    const bool shares = fault == "shared_scratch" && count <= std::ssize(shared_sums);
    std::transform(a, a + count - (fault == "unwritten" ? count % 4 : 0), b,
                   shares ? shared_sums.data() : y, std::plus<>());
    if (shares) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      std::copy_n(shared_sums.data(), count, y);
    }
    misbehave(a, y);
    return {};
  }

  std::string fault;
  int64_t count;
  Value kept;
  std::vector<float> packed{};
};

// An int8 Add that is three steps off, for operands with equal scales and no zero point.
Status add_bytes_and_three(const RunArgs& args) {
  for (int64_t i = 0; i < args.outputs()[0].type().count(); ++i)
    args.output<int8_t>()[i] =
        static_cast<int8_t>(args.input<int8_t>(0)[i] + args.input<int8_t>(1)[i] + 3);
  return {};
}

bool is_alike(Node node) { return std::ranges::equal(node.input(0).dims(), node.input(1).dims()); }

class Generator final : public KernelGenerator {
 public:
  explicit Generator(const Settings& settings) : fault_(settings.fault), space_(settings.space) {
    if (fault_ == "leak") lost = std::malloc(1000);
    if (fault_ == "descriptor") static_cast<void>(open("/dev/null", O_RDONLY | O_CLOEXEC));
  }

  Traits traits() const override { return {.default_space = space_}; }

  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes()) {
      if (fault_ == "struct_size" && node.get()->struct_size != sizeof(tenon_node))
        return invalid("the node is from another version");
      if (fault_ == "idle" || !node.is("Add")) continue;
      if (fault_ == "three_steps" ||
          (node.output().element() == TENON_FLOAT32 && (is_alike(node) || fault_ == "broadcast")))
        offer.claim({node});
    }
    return {};
  }

  void query_output(Group /*group*/, size_t /*index*/, tenon_operand_needs& needs) override {
    if (fault_ == "in_place") needs.flags |= TENON_OPERAND_MAY_OVERWRITE_INPUT;
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    return [this, first = int64_t{0}](const KernelArgs& shaped) mutable -> Result<Executable> {
      const Value output = shaped.node().output();
      shared_count = output.type().count();
      if (first == 0) first = shared_count;
      if (fault_ == "three_steps") return add_bytes_and_three;
      // Two dynamic dimensions may turn out to differ once the shapes are known.
      if (!is_alike(shaped.node()) && !fault_.ends_with("broadcast"))
        return unsupported("it does not broadcast");
      return Sum{fault_, fault_ == "first_shape" ? first : output.type().count(), output};
    };
  }

 private:
  std::string fault_;
  tenon_space space_;
};

class Faulty final : public Backend {
 public:
  explicit Faulty(Settings settings) : settings_(std::move(settings)) {}

  static Result<std::unique_ptr<Backend>> create(Host /*host*/, const Options& options) {
    const std::string fault(options["fault"]);
    if (fault == "crash_on_load") std::abort();
    if (fault == "thread") std::thread(pause).detach();
    return std::make_unique<Faulty>(Settings{fault, options["memory"] == "device" ? 1U : 0U});
  }

  Result<std::unique_ptr<BackendContext>> create_context() override {
    return std::make_unique<Context>(settings_);
  }
  const void* extension(std::string_view /*id*/) const noexcept override {
    return settings_.fault == "extension" ? this : nullptr;
  }

 private:
  struct Context final : BackendContext {
    explicit Context(const Settings& given) : settings(&given) {}
    Result<std::unique_ptr<Allocator>> create_allocator() override {
      return std::make_unique<Memory>(settings->fault == "misaligned" ? 4 : 0);
    }
    Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
      return std::make_unique<Generator>(*settings);
    }
    const Settings* settings;
  };

  Settings settings_;
};

}  // namespace
}  // namespace tenon::test

TENON_EXPORT_BACKEND(tenon::test::Faulty)
