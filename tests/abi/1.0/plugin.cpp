// A backend as it was written for ABI 1.0. It has its own memory, a queue, packed weights, scratch
// and an operator of its own: Weigh(x, w) gives factor * x * w, followed by x.
#include <tenon/cpp/backend.hpp>

namespace {

using namespace tenon;

constexpr tenon_space device = 1;

struct Memory : Allocator {
  std::vector<tenon_space_info> own_spaces() const override {
    return {{sizeof(tenon_space_info), TENON_SPACE_SHARED_BLOCKS, "device", 64}};
  }
  Status copy_in(Span<const std::byte> from, Tensor to) override {
    std::copy(from.begin(), from.end(), to.data<std::byte>());
    return {};
  }
  Status copy_out(Tensor from, Span<std::byte> to) override {
    std::copy_n(from.data<std::byte>(), to.size(), to.data());
    return {};
  }
};

class Generator : public KernelGenerator {
 public:
  Generator(Host host, float factor) : host_(host), factor_(factor) {}

  Traits traits() const override {
    return {TENON_SHAPES_OPEN, TENON_CHANNELS_AS_IN_MODEL, device, true, 0, "a frozen device"};
  }

  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes()) {
      if (node.is("frozen", "Weigh", 1) && node.input(1).is_constant()) {
        offer.claim({node});
      } else {
        offer.decline(node, "it only weighs");
      }
    }
    return {};
  }

  void query_input(Group /*group*/, size_t index, tenon_operand_needs& needs) override {
    if (index == 1) needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
  }

  Result<Kernel> create_kernel(const KernelArgs& args) override {
    const Value weight = args.node().input(1);
    TENON_TRY_ASSIGN(
        const float* packed,
        args.share_packed<float>({weight}, concat("times ", factor_), 1,
                                 [&](float* into) { *into = factor_ * weight.at<float>(0); }));
    host_.log(TENON_LOG_INFO, "frozen: packed");
    return [this, packed](const KernelArgs& shaped) { return specialize(shaped, packed); };
  }

  Status wait() override {
    for (const auto& work : std::exchange(queue_, {})) work();
    return {};
  }

 private:
  Result<Executable> specialize(const KernelArgs& args, const float* packed) {
    const auto count = static_cast<size_t>(args.node().input(0).type().count());
    TENON_TRY_ASSIGN(const size_t scratch, args.add_scratch(count * sizeof(float)));
    return [this, count, packed, scratch](const RunArgs& run) {
      queue_.emplace_back([this, count, packed, x = run.input<float>(0), y = run.output<float>(),
                           products = run.scratch<float>(scratch)] {
        host_.parallel_for(count,
                           [&](size_t i, size_t /*worker*/) { products[i] = *packed * x[i]; });
        std::copy_n(x, count, std::copy_n(products, count, y));
      });
      return Status();
    };
  }

  Host host_;
  float factor_;
  std::vector<std::function<void()>> queue_;
};

class Frozen : public Backend {
 public:
  Frozen(Host host, float factor) : host_(host), factor_(factor) {}

  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    return std::make_unique<Frozen>(host, std::stof(std::string(options["factor"])));
  }

  std::vector<Operator> operators() const override {
    const auto doubled = [](Node node) -> Result<std::vector<TensorType>> {
      if (node.inputs().size() != 2 || node.input(0).rank() != 1) return invalid("it takes a row");
      const int64_t extent = node.input(0).dims()[0];
      return std::vector{
          TensorType{TENON_FLOAT32, {extent == TENON_OPEN_DIM ? extent : 2 * extent}}};
    };
    return {{"frozen", "Weigh", 1, doubled}};
  }

  Result<std::unique_ptr<BackendContext>> create_context() override {
    return std::make_unique<Context>(this);
  }

 private:
  struct Context : BackendContext {
    explicit Context(const Frozen* parent) : backend(parent) {}
    Result<std::unique_ptr<Allocator>> create_allocator() override {
      return std::make_unique<Memory>();
    }
    Result<std::unique_ptr<KernelGenerator>> create_kernel_generator() override {
      return std::make_unique<Generator>(backend->host_, backend->factor_);
    }
    const Frozen* backend;
  };

  Host host_;
  float factor_;
};

}  // namespace

TENON_EXPORT_BACKEND(Frozen)
