#include <algorithm>

#include "base/element_copy.hpp"
#include "base/elements.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

int64_t wrapped(int64_t index, int64_t period) { return (index % period + period) % period; }

// Maps an index outside [0, count) to the element that the padding mode repeats there.
int64_t border_source(std::string_view mode, int64_t index, int64_t count) {
  if (mode == "edge" || count == 1) return std::clamp<int64_t>(index, 0, count - 1);
  if (mode == "wrap") return wrapped(index, count);
  const int64_t period = 2 * (count - 1);
  return std::min(wrapped(index, period), wrapped(-index, period));
}

// Negative pads crop the axis first, and the border is then filled from what remains.
Dims source_indices(std::string_view mode, int64_t extent, int64_t before, int64_t after) {
  const int64_t first = std::max<int64_t>(-before, 0);
  const int64_t kept = extent - first + std::min<int64_t>(after, 0);
  Dims sources(before + extent + after, LookupCopy::outside);
  for (int64_t i = 0; i < std::ssize(sources); ++i) {
    const int64_t index = i - before - first;
    if (index >= 0 && index < kept) {
      sources[i] = first + index;
    } else if (mode != "constant") {
      sources[i] = first + border_source(mode, index, kept);
    }
  }
  return sources;
}

Result<Executable> pad(const KernelArgs& args) {
  const Node node = args.node();
  TENON_TRY(check_table_sizes(node.output().dims()));
  const DimsView dims = node.input(0).dims();
  const DimsView pads = node.integers("pads");
  std::vector<Dims> tables;
  tables.reserve(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis)
    tables.push_back(
        source_indices(node.text("mode"), dims[axis], pads[axis], pads[dims.size() + axis]));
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
