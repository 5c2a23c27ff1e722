// What the host passes to kernels by value. This file is compiled both as C++ and as OpenCL C,
// each of which first defines `Offsets` as its vector of four ints. Distances are in elements.

enum { walk_axes = 6 };

// A box, with its axes innermost first, and how up to four tensors lie in it. The last is written.
// Its units are the vectors that its rows are cut into.
typedef struct {
  Offsets start;
  Offsets steps[walk_axes];
  int extents[walk_axes];
  int units;
} Walk;

enum {
  activation_none,
  activation_clamp,
  activation_leaky_relu,
  activation_sigmoid,
  activation_silu,
  activation_hard_sigmoid,
  activation_hard_swish
};

// A function that is cheap enough to end any kernel.
typedef struct {
  int function;
  float alpha;
  float beta;
} Activation;

enum {
  combine_first,
  combine_add,
  combine_subtract,
  combine_multiply,
  combine_divide,
  combine_min,
  combine_max,
  combine_prelu
};

// activation(function(a, b) + addend)
typedef struct {
  Walk walk;
  int function;
  Activation activation;
} Combination;

enum {
  transform_abs,
  transform_ceil,
  transform_cos,
  transform_elu,
  transform_erf,
  transform_exp,
  transform_floor,
  transform_gelu,
  transform_gelu_tanh,
  transform_log,
  transform_negate,
  transform_power,
  transform_reciprocal,
  transform_round,
  transform_sin,
  transform_softplus,
  transform_sqrt,
  transform_tanh
};

typedef struct {
  Walk walk;
  int function;
  float alpha;
} Transformation;

// An element that goes into a weighted sum. One with no weight is not read.
typedef struct {
  int offset;
  float weight;
} Tap;

// The walk's second tensor is the table, with `taps` entries for each result.
typedef struct {
  Walk walk;
  int taps;
} Sampling;

// Tap t of output i reads the input at origin + i * stride + t * dilation.
typedef struct {
  int inputs;
  int outputs;
  int taps;
  int origin;
  int stride;
  int dilation;
  int output_step;
} WindowAxis;

// Windows over dense channels-last images.
typedef struct {
  WindowAxis y;
  WindowAxis x;
  int images;
  int channels;
  int output_start;
  int output_image_step;
} Window;

// Where the operands of one product among several start.
typedef struct {
  int input;
  int panels;
  int column;
  int output;
} ProductStart;

// `count` products, each with a row for every window, of `channels` numbers from every tap.
typedef struct {
  Window window;
  int count;
  int channels;
  int columns;
  int mapped_channels;
  Activation activation;
} Products;

enum { fold_weighted, fold_average, fold_max };

// The coordinates that count towards an average.
typedef struct {
  int begin;
  int end;
} Counted;

typedef struct {
  Window window;
  int fold;
  int first_weight;
  Counted counted_y;
  Counted counted_x;
  Activation activation;
} Channelwise;

// The lines along the middle axis of [outer, length, inner]. `team` work items share each.
typedef struct {
  int outer;
  int length;
  int inner;
  int team;
} Lines;

typedef struct {
  Lines lines;
  int function;
  float identity;
  float divisor;
} Reduction;

typedef struct {
  Lines lines;
  int takes_logarithm;
} Softmax;

// Element i of the whole tensor has the scale and the bias at i / repeats % parameters.
typedef struct {
  Lines lines;
  int centers;
  float epsilon;
  int repeats;
  int parameters;
} Normalization;
