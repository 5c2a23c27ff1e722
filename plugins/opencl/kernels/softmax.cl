// The output may alias the input, because each element is read and written by only one work item.
KERNEL softmax(SoftmaxParams params, TENSOR(const float, input), TENSOR(float, output)) {
  local floatv shared[GROUP_SIZE];
  const Line line = line_of_item(params.lines);

  Accumulator largest = begin_reduction(binary_max, -INFINITY);
  FOR_EACH_STEP(i, line) accumulate(&largest, load_step(AT(input), line, i), line, i);
  const floatv peak = end_reduction(largest, line, shared);

  Accumulator sum = begin_reduction(binary_add, 0.0f);
  FOR_EACH_STEP(i, line) {
    const floatv lowered = load_step(AT(input), line, i) - peak;
    const floatv power = exp(lowered);
    accumulate(&sum, power, line, i);
    store_step(params.takes_logarithm ? lowered : power, AT(output), line, i);
  }
  floatv total = end_reduction(sum, line, shared);
  if (params.takes_logarithm) total = log(total);

  FOR_EACH_STEP(i, line) {
    const floatv kept = load_step(AT(output), line, i);
    store_step(params.takes_logarithm ? kept - total : kept / total, AT(output), line, i);
  }
}
