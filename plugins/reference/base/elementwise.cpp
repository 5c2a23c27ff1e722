#include "base/elementwise.hpp"

namespace tenon::reference {
namespace {

using Sources = std::array<const void*, 3>;

LoopNest broadcast_loops(Value output, const std::vector<Value>& inputs) {
  std::vector<Dims> strides{dense_strides(output.dims())};
  for (const Value input : inputs)
    strides.push_back(broadcast_strides(input ? input.dims() : DimsView(), output.rank()));
  return {output.dims(), strides};
}

template <class Wide>
class Mapping {
 public:
  Mapping(Value output, const std::vector<Value>& inputs, BlockFunction<Wide> function)
      : loops_(broadcast_loops(output, inputs)),
        write_(writer_of<Wide>(output)),
        function_(std::move(function)) {
    for (const Value input : inputs) readers_.push_back(reader_of<Wide>(input));
  }

  void run(void* output, const Sources& inputs) const {
    Blocks<Wide> blocks{};
    loops_.for_each_row([&](const LoopNest::Row& row) {
      for (int64_t first = 0; first < row.length(); first += block_size) {
        for (size_t i = 0; i < readers_.size(); ++i)
          if (readers_[i])
            readers_[i](inputs[i], row[i + 1].part(first, block_size), blocks[i].data());
        const Range target = row[0].part(first, block_size);
        function_(blocks, target.count);
        write_(output, target, blocks[0].data());
      }
    });
  }

 private:
  LoopNest loops_;
  std::vector<Reader<Wide>> readers_;
  Writer<Wide> write_;
  BlockFunction<Wide> function_;
};

}  // namespace

template <class Wide>
Executable map_blocks(Node node, BlockFunction<Wide> function) {
  const std::vector<Value> inputs(node.inputs().begin(), node.inputs().end());
  return [mapping = Mapping<Wide>(node.output(), inputs, std::move(function))](const RunArgs& run) {
    mapping.run(run.output<void>(), {run.input<void>(0), run.input<void>(1), run.input<void>(2)});
    return Status();
  };
}

template <class Wide>
Executable fold_blocks(Node node, const BlockFunction<Wide>& function) {
  if (node.inputs().size() == 1) return map_blocks<Wide>(node, [](Blocks<Wide>&, int64_t) {});
  std::vector<Mapping<Wide>> steps;
  for (size_t i = 1; i < node.inputs().size(); ++i)
    steps.emplace_back(node.output(),
                       std::vector{i == 1 ? node.input(0) : node.output(), node.input(i)},
                       function);
  return [steps = std::move(steps)](const RunArgs& run) {
    void* output = run.output<void>();
    for (size_t i = 0; i < steps.size(); ++i)
      steps[i].run(output, {i == 0 ? run.input<void>(0) : output, run.input<void>(i + 1)});
    return Status();
  };
}

template Executable map_blocks(Node, BlockFunction<double>);
template Executable map_blocks(Node, BlockFunction<int64_t>);
template Executable map_blocks(Node, BlockFunction<uint64_t>);
template Executable fold_blocks(Node, const BlockFunction<double>&);
template Executable fold_blocks(Node, const BlockFunction<int64_t>&);
template Executable fold_blocks(Node, const BlockFunction<uint64_t>&);

}  // namespace tenon::reference
