// Arithmetic with broadcasting, and any copy of a box. `b` and `addend` may be absent.
KERNEL binary(Combination job, TENSOR(const float, a), TENSOR(const float, b),
               TENSOR(const float, addend), TENSOR(float, output)) {
  const Offsets step = job.walk.steps[0];
  FOR_EACH_UNIT(cursor, &job.walk) {
    const int lanes = lanes_at(cursor, &job.walk);
    floatv value = load_strided(AT(a) + cursor.at.s0, step.s0, lanes);
    if (b_block)
      value = combined(job.function, value, load_strided(AT(b) + cursor.at.s1, step.s1, lanes));
    if (addend_block) value += load_strided(AT(addend) + cursor.at.s2, step.s2, lanes);
    store_strided(activated(job.activation, value), AT(output) + cursor.at.s3, step.s3, lanes);
  }
}
