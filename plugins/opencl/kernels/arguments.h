// What the host passes to kernels by value. This file is compiled both as C++ and as OpenCL C,
// each of which first defines `Offsets` as its vector of four ints. Distances are in elements.

enum { max_loops = 6 };

// A box, with its axes innermost first, and how up to four tensors lie in it. The last is written.
// Its units are the vectors that its rows are cut into.
typedef struct {
  Offsets start;
  Offsets steps[max_loops];
  int extents[max_loops];
  int units;
} LoopNest;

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
  binary_copy,
  binary_add,
  binary_subtract,
  binary_multiply,
  binary_divide,
  binary_min,
  binary_max,
  binary_prelu
};

// activation(function(a, b) + addend)
typedef struct {
  LoopNest loops;
  int function;
  Activation activation;
} BinaryParams;

enum {
  unary_abs,
  unary_ceil,
  unary_cos,
  unary_elu,
  unary_erf,
  unary_exp,
  unary_floor,
  unary_gelu,
  unary_gelu_tanh,
  unary_log,
  unary_negate,
  unary_power,
  unary_reciprocal,
  unary_round,
  unary_sin,
  unary_softplus,
  unary_sqrt,
  unary_tanh
};

typedef struct {
  LoopNest loops;
  int function;
  float alpha;
} UnaryParams;

// An element that goes into a weighted sum. One with no weight is not read.
typedef struct {
  int offset;
  float weight;
} Tap;

// The walk's second tensor is the table, with `taps` entries for each result.
typedef struct {
  LoopNest loops;
  int taps;
} ResampleParams;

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
} GemmOffsets;

// `count` products, each with a row for every window, of `channels` numbers from every tap.
typedef struct {
  Window window;
  int count;
  int channels;
  int columns;
  int mapped_channels;
  Activation activation;
} GemmParams;

enum { depthwise_conv, depthwise_average, depthwise_max };

// The coordinates that count towards an average.
typedef struct {
  int begin;
  int end;
} CountedRange;

typedef struct {
  Window window;
  int mode;
  int first_weight;
  CountedRange counted_y;
  CountedRange counted_x;
  Activation activation;
} DepthwiseParams;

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
} ReduceParams;

typedef struct {
  Lines lines;
  int takes_logarithm;
} SoftmaxParams;

// Element i of the whole tensor has the scale and the bias at i / repeats % parameters.
typedef struct {
  Lines lines;
  int centers;
  float epsilon;
  int repeats;
  int parameters;
} NormalizationParams;
