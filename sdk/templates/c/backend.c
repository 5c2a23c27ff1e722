// See tenon/backend.h and tenon/memory.h for each function. Those not set here are optional.
#include <stdlib.h>
#include <string.h>
#include <tenon/backend.h>

// The operators. A unary one gets its input as both `a` and `b`.

typedef struct Operator {
  const char* name;
  float (*compute)(float a, float b);
} Operator;

static float add(float a, float b) { return a + b; }
static float negate(float a, float b) { return (void)b, -a; }
static float rectify(float a, float b) { return (void)b, a < 0 ? 0 : a; }

static const Operator operators[] = {{"Add", add}, {"Neg", negate}, {"Relu", rectify}};

static const Operator* operator_of(const tenon_node* node) {
  if (strcmp(node->domain, TENON_DOMAIN_ONNX) != 0 || node->version != TENON_ONNX_OP_VERSION)
    return NULL;
  for (size_t i = 0; i < sizeof operators / sizeof *operators; ++i)
    if (strcmp(node->op, operators[i].name) == 0) return &operators[i];
  return NULL;
}

// Why the backend declines the node, or NULL if it supports it. `tenon explain` shows this.
static const char* unsupported_reason(const tenon_node* node) {
  if (!operator_of(node)) return "no kernel for this operator";
  const tenon_tensor_type* out = node->outputs[0]->type;
  for (uint32_t i = 0; i < node->input_count; ++i) {
    const tenon_tensor_type* in = node->inputs[i]->type;
    if (in->element != TENON_FLOAT32 || out->element != TENON_FLOAT32)
      return "it takes float32 only";
    if (in->rank != out->rank) return "it does not broadcast";
    for (int32_t axis = 0; axis < in->rank; ++axis)
      if (in->dims[axis] != out->dims[axis]) return "it does not broadcast";
  }
  return NULL;
}

// The kernel generator.

static tenon_status claim(void* self, const tenon_offer* offer, const tenon_sink* errors) {
  (void)self, (void)errors;
  for (uint32_t i = 0; i < offer->node_count; ++i) {
    const char* reason = unsupported_reason(offer->nodes[i]);
    if (reason) {
      offer->decline(offer->self, offer->nodes[i], reason);
    } else {
      offer->claim(offer->self, &offer->nodes[i], 1);
    }
  }
  return TENON_OK;
}

// Called once for each claim: pack weights here, and free them in a `destroy_kernel`.
static tenon_status create_kernel(void* self, const tenon_kernel_args* args, void** out,
                                  const tenon_sink* errors) {
  (void)self, (void)errors;
  *out = (void*)operator_of(args->group->nodes[0]);
  return TENON_OK;
}

// Called once for each set of shapes. These kernels have no shape-dependent setup.
static tenon_status specialize(void* self, void* kernel, const tenon_kernel_args* args, void** out,
                               const tenon_sink* errors) {
  (void)self, (void)args, (void)errors;
  *out = kernel;
  return TENON_OK;
}

static float* items_of(const tenon_tensor* tensor) {
  return (float*)((char*)tensor->buffer->handle + tensor->buffer->offset);
}

static tenon_status run(void* self, void* executable, const tenon_run_args* args,
                        const tenon_sink* errors) {
  const Operator* op = executable;
  const float* a = items_of(args->inputs[0]);
  const float* b = items_of(args->inputs[args->input_count - 1]);
  float* out = items_of(args->outputs[0]);
  (void)self, (void)errors;
  for (size_t i = 0; i < args->outputs[0]->buffer->size / sizeof(float); ++i)
    out[i] = op->compute(a[i], b[i]);
  return TENON_OK;
}

// The allocator, which provides only host memory.

static tenon_status allocate(void* self, const tenon_block_args* args, void** out,
                             const tenon_sink* errors) {
  const size_t alignment = args->alignment < sizeof(void*) ? sizeof(void*) : args->alignment;
  (void)self;
  *out = aligned_alloc(alignment, (args->size + alignment - 1) / alignment * alignment);
  if (*out) return TENON_OK;
  if (errors) errors->write(errors->self, "there is no host memory left");
  return TENON_OUT_OF_MEMORY;
}

static void release(void* self, const tenon_buffer* block) {
  (void)self;
  free(block->handle);
}

// The three factories. With no state, every session can have the same tables.

static tenon_status create_allocator(void* context, const tenon_context_args* args,
                                     const tenon_allocator** out, const tenon_sink* errors) {
  static const tenon_space_info host = {TENON_SIZED(tenon_space_info), .name = "host",
                                        .alignment = 64};
  static const tenon_space_info* const spaces[] = {&host};
  static const tenon_allocator allocator = {TENON_SIZED(tenon_allocator), .space_count = 1,
                                            .spaces = spaces, .allocate = allocate,
                                            .release = release};
  (void)context, (void)args, (void)errors;
  *out = &allocator;
  return TENON_OK;
}

static tenon_status create_tensor_builder(void* context, const tenon_context_args* args,
                                          const tenon_tensor_builder** out,
                                          const tenon_sink* errors) {
  static const tenon_tensor_builder dense = {TENON_SIZED(tenon_tensor_builder)};
  (void)context, (void)args, (void)errors;
  *out = &dense;
  return TENON_OK;
}

static tenon_status create_generator(void* context, const tenon_context_args* args,
                                     const tenon_kernel_generator** out, const tenon_sink* errors) {
  static const tenon_kernel_generator generator = {
      TENON_SIZED(tenon_kernel_generator), .shapes = TENON_SHAPES_FIXED, .claim = claim,
      .create_kernel = create_kernel,      .specialize = specialize,     .run = run};
  (void)context, (void)args, (void)errors;
  *out = &generator;
  return TENON_OK;
}

tenon_status tenon_plugin_entry(const tenon_host* host, const tenon_plugin** out,
                                const tenon_sink* errors) {
  static const tenon_backend backend = {
      TENON_SIZED(tenon_backend), .create_allocator = create_allocator,
      .create_tensor_builder = create_tensor_builder, .create_kernel_generator = create_generator};
  static const tenon_plugin plugin = {TENON_SIZED(tenon_plugin), .abi_version = TENON_ABI_VERSION,
                                      .backend = &backend};
  (void)host, (void)errors;
  *out = &plugin;
  return TENON_OK;
}
