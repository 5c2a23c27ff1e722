// A backend in plain C for one custom operator, with no optional entries. It tests struct_size
// versioning: its generator table is older (it ends before `wait`) and its descriptor is newer.
#include <stdlib.h>
#include <string.h>
#include <tenon/backend.h>

static tenon_status allocate(void* self, const tenon_block_args* args, void** out,
                             const tenon_sink* errors) {
  (void)self, (void)errors;
  *out = aligned_alloc(args->alignment, (args->size / args->alignment + 1) * args->alignment);
  return *out ? TENON_OK : TENON_OUT_OF_MEMORY;
}

static void release(void* self, const tenon_buffer* block) {
  (void)self;
  free(block->handle);
}

static tenon_status claim(void* self, const tenon_offer* offer, const tenon_sink* errors) {
  (void)self, (void)errors;
  for (uint32_t i = 0; i < offer->node_count; ++i)
    if (strcmp(offer->nodes[i]->op, "Double") == 0) offer->claim(offer->self, &offer->nodes[i], 1);
  return TENON_OK;
}

static tenon_status create_kernel(void* self, const tenon_kernel_args* args, void** out,
                                  const tenon_sink* errors) {
  (void)self, (void)args, (void)errors;
  *out = NULL;
  return TENON_OK;
}

static tenon_status specialize(void* self, void* kernel, const tenon_kernel_args* args, void** out,
                               const tenon_sink* errors) {
  (void)kernel;
  return create_kernel(self, args, out, errors);
}

static float* items(const tenon_tensor* tensor) {
  return (float*)((char*)tensor->buffer->handle + tensor->buffer->offset);
}

static tenon_status run(void* self, void* executable, const tenon_run_args* args,
                        const tenon_sink* errors) {
  (void)self, (void)executable, (void)errors;
  for (size_t i = 0; i < args->outputs[0]->buffer->size / sizeof(float); ++i)
    items(args->outputs[0])[i] = 2 * items(args->inputs[0])[i];
  return TENON_OK;
}

static tenon_status beyond_the_end(void* self, const tenon_sink* errors) {
  (void)self;
  errors->write(errors->self, "the host read past struct_size");
  return TENON_FAILED;
}

static tenon_status create_allocator(void* context, const tenon_context_args* args,
                                     const tenon_allocator** out, const tenon_sink* errors) {
  static const tenon_space_info host = {TENON_SIZED(tenon_space_info), .name = "host"};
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
      .struct_size = offsetof(tenon_kernel_generator, wait),
      .claim = claim,
      .create_kernel = create_kernel,
      .specialize = specialize,
      .run = run,
      .wait = beyond_the_end};
  (void)context, (void)args, (void)errors;
  *out = &generator;
  return TENON_OK;
}

tenon_status tenon_plugin_entry(const tenon_host* host, const tenon_plugin** out,
                                const tenon_sink* errors) {
  static const tenon_backend backend = {
      TENON_SIZED(tenon_backend), .create_allocator = create_allocator,
      .create_tensor_builder = create_tensor_builder, .create_kernel_generator = create_generator};
  static const struct {
    tenon_plugin plugin;
    const char* appended;
  } grown = {
      {.struct_size = sizeof grown, .abi_version = TENON_MAKE_ABI(1, 9), .backend = &backend},
      "from a later version"};
  (void)errors;
  *out = &grown.plugin;
  return host->get_extension(host->self, "nobody.knows/1") ? TENON_FAILED : TENON_OK;
}
