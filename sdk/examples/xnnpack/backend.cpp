// Claims all the nodes that XNNPACK supports as one subgraph. The host splits it where necessary.
#include <tenon/cpp/backend.hpp>

#include "operators.hpp"

namespace xnnpack {
namespace {

class Generator : public KernelGenerator {
 public:
  explicit Generator(Host host)
      : threads_(pthreadpool_create(host.worker_count()), pthreadpool_destroy) {}

  Traits traits() const override {
    Traits traits;
    traits.channel_order = TENON_CHANNELS_LAST;
    traits.flags = TENON_GENERATOR_REGIONS;
    return traits;
  }

  Status claim(const Offer& offer) override {
    TENON_TRY(check(xnn_initialize(nullptr), "this processor"));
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
    if (is_read_at_run(group.inputs()[index])) {
      needs.readable_tail = XNN_EXTRA_BYTES;
    } else {
      needs.flags |= TENON_OPERAND_UNUSED_AT_RUN;
    }
  }

  // A later node in the subgraph may read this output, and so read past its end.
  void query_output(Group group, size_t index, tenon_operand_needs& needs) override {
    if (!group.outputs()[index].consumers().empty()) needs.readable_tail = XNN_EXTRA_BYTES;
  }

  Result<Kernel> create_kernel(const KernelArgs& /*args*/) override {
    return [this](const KernelArgs& shaped) -> Result<Executable> {
      TENON_TRY_ASSIGN(auto region, Region::compile(shaped, threads_.get()));
      return [region](const RunArgs& args) { return region->run(args); };
    };
  }

 private:
  std::unique_ptr<pthreadpool, decltype(&pthreadpool_destroy)> threads_;
};

}  // namespace
}  // namespace xnnpack

TENON_EXPORT_BACKEND(tenon::SimpleBackend<xnnpack::Generator>)
