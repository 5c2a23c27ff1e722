KERNEL reduce(Reduction job, TENSOR(const float, input), TENSOR(float, output)) {
  local floatv shared[GROUP_SIZE];
  const Line line = line_of_item(job.lines);
  Fold fold = begin_fold(job.function, job.identity);
  FOR_EACH_STEP(i, line) fold_in(&fold, load_step(AT(input), line, i), line, i);
  const floatv total = end_fold(fold, line, shared);
  if (line.member == 0 && line.steps > 0)
    store(total / job.divisor, AT(output) + line.result, line.is_contiguous ? 1 : line.width);
}
