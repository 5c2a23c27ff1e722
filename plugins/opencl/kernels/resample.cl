// Each result is a weighted sum of elements along one axis, with offsets and weights from a table.

// The sum starts at -0, so that a single tap of weight 1 copies its element exactly, even -0.
static floatv sampled(global const float* input, int step, int lanes, global const Tap* taps,
                      int count) {
  floatv sum = -0.0f;
  for (int i = 0; i < count; ++i) {
    const Tap tap = taps[i];
    if (tap.weight != 0.0f) sum += tap.weight * load_strided(input + tap.offset, step, lanes);
  }
  return sum;
}

KERNEL resample(ResampleParams params, TENSOR(const float, input), TENSOR(const Tap, table),
                TENSOR(float, output)) {
  const Offsets step = params.loops.steps[0];
  FOR_EACH_UNIT(cursor, &params.loops) {
    const int lanes = lanes_at(cursor, &params.loops);
    global const float* from = AT(input) + cursor.at.s0;
    global const Tap* taps = AT(table) + cursor.at.s1;
    global float* to = AT(output) + cursor.at.s3;
    if (step.s1 == 0) {
      store(sampled(from, step.s0, lanes, taps, params.taps), to, lanes);
    } else {
      // The sampled axis is the innermost one, so each lane has its own taps.
      for (int i = 0; i < lanes; ++i)
        to[i] = sampled(from, 0, 1, taps + i * step.s1, params.taps).s0;
    }
  }
}
