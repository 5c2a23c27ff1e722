// Binary operators with broadcasting, and strided copies. `b` and `addend` may be absent.
KERNEL binary(BinaryParams params, TENSOR(const float, a), TENSOR(const float, b),
              TENSOR(const float, addend), TENSOR(float, output)) {
  const Offsets step = params.loops.steps[0];
  FOR_EACH_UNIT(cursor, &params.loops) {
    const int lanes = lanes_at(cursor, &params.loops);
    floatv value = load_strided(AT(a) + cursor.at.s0, step.s0, lanes);
    if (b_block)
      value =
          apply_binary(params.function, value, load_strided(AT(b) + cursor.at.s1, step.s1, lanes));
    if (addend_block) value += load_strided(AT(addend) + cursor.at.s2, step.s2, lanes);
    store_strided(apply_activation(params.activation, value), AT(output) + cursor.at.s3, step.s3,
                  lanes);
  }
}
