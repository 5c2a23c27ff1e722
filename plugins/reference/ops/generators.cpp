#include "base/arithmetic.hpp"
#include "base/element_copy.hpp"
#include "base/operands.hpp"
#include "ops/kernels.hpp"

namespace tenon::reference {
namespace {

// Fills the output with copies of one element.
BoxCopy repeat_over(Value output) {
  const Dims flat{output.type().count()};
  return {element_size(output), dense_view(flat), StridedView{flat, Dims{0}}};
}

Result<Executable> constant_of_shape(const KernelArgs& args) {
  const Value output = args.node().output();
  std::array<std::byte, sizeof(int64_t)> value{};
  std::memcpy(value.data(), args.node().attribute("value")->data, element_size(output));
  return [repeat = repeat_over(output), value](const RunArgs& run) {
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

// An out-of-range index produces only the off value.
Result<Executable> one_hot(const KernelArgs& args) {
  const Value output = args.node().output();
  const Lines lines(output.dims(), args.node().integer("axis"));
  const int64_t size = element_size(output);
  const BoxCopy repeat = repeat_over(output);
  TENON_TRY_ASSIGN(const auto given, WholeInput<double>::add(args, 0));
  return [=](const RunArgs& run) {
    const double* indices = given.in(run);
    const auto* off = run.input<std::byte>(2);
    const auto depth = static_cast<double>(lines.length);
    repeat.run(run.output<std::byte>(), off);
    for (int64_t line = 0; line < lines.count(); ++line) {
      const double index = std::trunc(indices[line]);
      if (is_nan(index) || index < -depth || index >= depth) continue;
      const auto hot = static_cast<int64_t>(index < 0 ? index + depth : index);
      std::memcpy(run.output<std::byte>() + lines[line].at(hot) * size, off + size, size);
    }
    return Status();
  };
}

}  // namespace

KernelTable generator_kernels() {
  return {{"ConstantOfShape", constant_of_shape}, {"OneHot", one_hot}, {"Range", range}};
}

}  // namespace tenon::reference
