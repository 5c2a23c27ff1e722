// Included in every kernel. Macros such as LANES and GROUP_SIZE come from driver/tuning.hpp.

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define UNROLLED _Pragma("unroll")

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
// A tensor is passed as a buffer and an offset into it. The buffer of an absent tensor is null.
#define TENSOR(type, name) global type *name##_block, uint name##_start
#define AT(name) (name##_block + name##_start)

typedef JOIN(float, LANES) floatv;
typedef JOIN(int, LANES) intv;
#define load_vector JOIN(vload, LANES)
#define store_vector JOIN(vstore, LANES)

constant int lane_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};

static int divide_up(int a, int b) { return (a + b - 1) / b; }

// The host wraps the groups into a 2-D grid, so the last few groups may have no work.
static int group_index(void) { return get_group_id(1) * get_num_groups(0) + get_group_id(0); }
static int item_index(void) { return group_index() * GROUP_SIZE + get_local_id(0); }

// Weights and tables are padded, so a full vector can be loaded at any of their elements.
static floatv load_whole(global const float* from) { return load_vector(0, from); }

// Reads at most `count` elements. The remaining lanes repeat the last one.
static floatv load_strided(global const float* from, int step, int count) {
  if (step == 1 && count >= LANES) return load_whole(from);
  if (step == 0) return *from;
  float lanes[LANES];
  UNROLLED for (int i = 0; i < LANES; ++i) lanes[i] = from[min(i, count - 1) * step];
  return load_vector(0, lanes);
}

// Writes at most `count` lanes.
static void store_strided(floatv value, global float* to, int step, int count) {
  if (step == 1 && count >= LANES) {
    store_vector(value, 0, to);
    return;
  }
  float lanes[LANES];
  store_vector(value, 0, lanes);
  UNROLLED for (int i = 0; i < LANES; ++i) {
    if (i < count) to[i * step] = lanes[i];
  }
}

static floatv load(global const float* from, int count) { return load_strided(from, 1, count); }
static void store(floatv value, global float* to, int count) { store_strided(value, to, 1, count); }

// Unlike fmax, fmin and clamp, these propagate NaN.
static floatv larger(floatv a, floatv b) { return a < b || b != b ? b : a; }
static floatv smaller(floatv a, floatv b) { return a > b || b != b ? b : a; }
static floatv clamped(floatv x, floatv low, floatv high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

static floatv apply_binary(int function, floatv a, floatv b) {
  switch (function) {
    case binary_add:
      return a + b;
    case binary_subtract:
      return a - b;
    case binary_multiply:
      return a * b;
    case binary_divide:
      return a / b;
    case binary_min:
      return smaller(a, b);
    case binary_max:
      return larger(a, b);
    case binary_prelu:
      return a < 0.0f ? a * b : a;
    default:
      return a;
  }
}

static floatv apply_activation(Activation activation, floatv x) {
  const int function = activation.function;
  if (function == activation_none) return x;
  if (function == activation_clamp) return clamped(x, activation.alpha, activation.beta);
  if (function == activation_leaky_relu) return x < 0.0f ? x * activation.alpha : x;
  const floatv gate = function == activation_sigmoid || function == activation_silu
                          ? 1.0f / (1.0f + exp(-x))
                          : clamped(x * activation.alpha + activation.beta, 0.0f, 1.0f);
  return function == activation_silu || function == activation_hard_swish ? x * gate : gate;
}
