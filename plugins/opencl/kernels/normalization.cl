// Layer, RMS, instance and group normalisation, of contiguous lines.

static floatv parameters_at(global const float* list, const Normalization* job, Line line, int i) {
  if (job->repeats == 1 && job->parameters == job->lines.length)
    return load(list + i * LANES, lanes_of_step(line, i));
  const int first = offset_at(line, i);
  if (first % job->repeats + LANES <= job->repeats)
    return list[first / job->repeats % job->parameters];
  float lanes[LANES];
  UNROLLED for (int lane = 0; lane < LANES; ++lane) {
    lanes[lane] = list[(first + lane) / job->repeats % job->parameters];
  }
  return load_vector(0, lanes);
}

// `bias` may be absent, and the output may be the input.
KERNEL normalization(Normalization job, TENSOR(const float, input), TENSOR(const float, scale),
                       TENSOR(const float, bias), TENSOR(float, output)) {
  local floatv shared[GROUP_SIZE];
  const Line line = line_of_item(job.lines);

  Fold sum = begin_fold(combine_add, 0.0f);
  if (job.centers) {
    FOR_EACH_STEP(i, line) fold_in(&sum, load_step(AT(input), line, i), line, i);
  }
  const floatv mean = end_fold(sum, line, shared) / (float)job.lines.length;

  Fold squares = begin_fold(combine_add, 0.0f);
  FOR_EACH_STEP(i, line) {
    const floatv centered = load_step(AT(input), line, i) - mean;
    fold_in(&squares, centered * centered, line, i);
  }
  const floatv variance = end_fold(squares, line, shared) / (float)job.lines.length;
  const floatv factor = 1.0f / sqrt(variance + job.epsilon);

  FOR_EACH_STEP(i, line) {
    floatv value = (load_step(AT(input), line, i) - mean) * factor;
    value *= parameters_at(AT(scale), &job, line, i);
    if (bias_block) value += parameters_at(AT(bias), &job, line, i);
    store_step(value, AT(output), line, i);
  }
}
