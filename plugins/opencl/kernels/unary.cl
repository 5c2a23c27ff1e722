// The functions that are too rare or too long to be compiled into every kernel.

static floatv transformed(int function, floatv x, floatv parameter) {
  switch (function) {
    case transform_abs:
      return fabs(x);
    case transform_ceil:
      return ceil(x);
    case transform_cos:
      return cos(x);
    case transform_elu:
      return x < 0.0f ? parameter * expm1(x) : x;
    case transform_erf:
      return erf(x);
    case transform_exp:
      return exp(x);
    case transform_floor:
      return floor(x);
    case transform_gelu:
      return 0.5f * x * (1.0f + erf(x * M_SQRT1_2_F));
    case transform_gelu_tanh:
      return x / (1.0f + exp(-M_SQRT2_F * M_2_SQRTPI_F * (x + 0.044715f * x * x * x)));
    case transform_log:
      return log(x);
    case transform_negate:
      return -x;
    case transform_power:
      return pow(x, parameter);
    case transform_reciprocal:
      return 1.0f / x;
    case transform_round:
      return rint(x);
    case transform_sin:
      return sin(x);
    case transform_softplus:
      return larger(x, 0.0f) + log1p(exp(-fabs(x)));
    case transform_sqrt:
      return sqrt(x);
    default:
      return tanh(x);
  }
}

// Without `parameters`, every element has the job's.
KERNEL unary(Transformation job, TENSOR(const float, input), TENSOR(const float, parameters),
                 TENSOR(float, output)) {
  const Offsets step = job.walk.steps[0];
  FOR_EACH_UNIT(cursor, &job.walk) {
    const int lanes = lanes_at(cursor, &job.walk);
    const floatv x = load_strided(AT(input) + cursor.at.s0, step.s0, lanes);
    floatv parameter = job.alpha;
    if (parameters_block) parameter = load_strided(AT(parameters) + cursor.at.s1, step.s1, lanes);
    store(transformed(job.function, x, parameter), AT(output) + cursor.at.s3, lanes);
  }
}
