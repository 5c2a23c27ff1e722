#include <tenon/cpp/data_movement.hpp>

#include "base/element_copy.hpp"
#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

Result<Executable> pad(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY(check_table_sizes(node.output().dims()));
  const DimsView dims = node.input(0).dims();
  const std::string_view mode = node.text("mode");
  std::vector<Dims> tables(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const PaddedAxis padded(node, axis);
    tables[axis].resize(node.output().dims()[axis]);
    for (int64_t i = 0; i < std::ssize(tables[axis]); ++i)
      tables[axis][i] = padded.source_of(i, mode).value_or(LookupCopy::outside);
  }
  return [copy = LookupCopy(dims, element_size(node.output()), std::move(tables))](
             const RunArgs& run) {
    constexpr std::array<std::byte, sizeof(int64_t)> zero{};
    const auto* filler = run.input<std::byte>(2);
    copy.run(run.output<std::byte>(), run.input<std::byte>(0), filler ? filler : zero.data());
    return Status();
  };
}

}  // namespace

KernelTable padding_kernels() { return {{"Pad", pad}}; }

}  // namespace tenon::reference
