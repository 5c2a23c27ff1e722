// A backend that logs each kernel's name from the thread that runs it. A test can follow a run in
// its log callback, or block there to pause a kernel. Every kernel computes Neg, whichever operator
// the option `op` makes it claim.
#include <tenon/cpp/backend.hpp>

namespace {

using namespace tenon;

class Generator final : public KernelGenerator {
 public:
  Generator(Host host, std::string op, std::string mode)
      : host_(host), op_(std::move(op)), mode_(std::move(mode)) {}

  Traits traits() const override {
    return {.queues_work = mode_ == "queued",
            .flags = mode_ == "concurrent" ? uint32_t{TENON_GENERATOR_CONCURRENT} : 0U};
  }

  Status claim(const Offer& offer) override {
    for (const Node node : offer.nodes())
      if (node.is(op_)) offer.claim({node});
    return {};
  }

  void query_output(Group /*group*/, size_t /*index*/, tenon_operand_needs& needs) override {
    needs.flags |= TENON_OPERAND_MAY_OVERWRITE_INPUT;
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    return [this](const KernelArgs& args) -> Result<Executable> {
      return [this, name = std::string(args.node().name()),
              count = args.node().output().type().count()](const RunArgs& run) {
        queue_or_do([this, name, count, in = run.input<float>(0), out = run.output<float>()] {
          host_.log(TENON_LOG_DEBUG, name);
          std::transform(in, in + count, out, std::negate());
        });
        return Status();
      };
    };
  }

  Status wait() override {
    host_.log(TENON_LOG_DEBUG, "wait");
    for (const auto& work : std::exchange(queue_, {})) work();
    return {};
  }

 private:
  void queue_or_do(std::function<void()> work) {
    if (mode_ == "queued") {
      queue_.push_back(std::move(work));
    } else {
      work();
    }
  }

  Host host_;
  std::string op_;
  std::string mode_;
  std::vector<std::function<void()>> queue_;
};

struct Announcer {
  static Result<std::unique_ptr<Backend>> create(Host host, const Options& options) {
    return std::make_unique<SimpleBackend<Generator, Host, std::string, std::string>>(
        host, std::string(options["op"]), std::string(options["mode"]));
  }
};

}  // namespace

TENON_EXPORT_BACKEND(Announcer)
