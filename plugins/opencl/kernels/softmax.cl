// The output may be the input: an element is written only by the item that read it last.
KERNEL softmax(Softmax job, TENSOR(const float, input), TENSOR(float, output)) {
  local floatv shared[GROUP_SIZE];
  const Line line = line_of_item(job.lines);

  Fold largest = begin_fold(combine_max, -INFINITY);
  FOR_EACH_STEP(i, line) fold_in(&largest, load_step(AT(input), line, i), line, i);
  const floatv peak = end_fold(largest, line, shared);

  Fold sum = begin_fold(combine_add, 0.0f);
  FOR_EACH_STEP(i, line) {
    const floatv lowered = load_step(AT(input), line, i) - peak;
    const floatv power = exp(lowered);
    fold_in(&sum, power, line, i);
    store_step(job.takes_logarithm ? lowered : power, AT(output), line, i);
  }
  floatv total = end_fold(sum, line, shared);
  if (job.takes_logarithm) total = log(total);

  FOR_EACH_STEP(i, line) {
    const floatv kept = load_step(AT(output), line, i);
    store_step(job.takes_logarithm ? kept - total : kept / total, AT(output), line, i);
  }
}
