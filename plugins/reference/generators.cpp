// Operators that make a tensor from a few numbers.
#include "arithmetic.hpp"
#include "elements.hpp"
#include "kernels.hpp"
#include "moving.hpp"

namespace tenon::reference {
namespace {

Result<Executable> constant_of_shape(const KernelArgs& args) {
  const Value output = args.node().output();
  std::array<std::byte, sizeof(int64_t)> value{};
  std::memcpy(value.data(), args.node().attribute("value")->data, element_size(output));
  const BoxCopy repeat(Dims{output.type().count()}, element_size(output), {{1}}, {{0}});
  return [repeat, value](const RunArgs& run) {
    repeat.run(run.output<std::byte>(), value.data());
    return Status();
  };
}

Result<Executable> range(const KernelArgs& args) {
  const Value output = args.node().output();
  return with_wide_type(output.element(), [&]<class Wide>(Wide) -> Executable {
    return [count = output.type().count(), read = reader_of<Wide>(output),
            write = writer_of<Wide>(output)](const RunArgs& run) {
      Wide start{};
      Wide delta{};
      read(run.input<void>(0), {}, &start);
      read(run.input<void>(2), {}, &delta);
      for (int64_t i = 0; i < count; ++i) {
        const Wide item = add(start, multiply(static_cast<Wide>(i), delta));
        write(run.output<void>(), {i}, &item);
      }
      return Status();
    };
  });
}

}  // namespace

KernelTable generator_kernels() {
  return {{"ConstantOfShape", constant_of_shape}, {"Range", range}};
}

}  // namespace tenon::reference
