KERNEL reduce(ReduceParams params, TENSOR(const float, input), TENSOR(float, output)) {
  local floatv shared[GROUP_SIZE];
  const Line line = line_of_item(params.lines);
  Accumulator acc = begin_reduction(params.function, params.identity);
  FOR_EACH_STEP(i, line) accumulate(&acc, load_step(AT(input), line, i), line, i);
  const floatv total = end_reduction(acc, line, shared);
  if (line.member == 0 && line.steps > 0)
    store(total / params.divisor, AT(output) + line.result, line.is_contiguous ? 1 : line.width);
}
