// A backend claims groups of nodes and makes the kernels that run them.
#ifndef TENON_BACKEND_H
#define TENON_BACKEND_H

#include <tenon/graph.h>
#include <tenon/memory.h>
#include <tenon/plugin.h>

// Nodes that run as one kernel: a single node, a fused pattern or a whole region. It is a claim,
// or a part of one that would have formed a cycle. A single node's operands are its own.
typedef struct tenon_group {
  uint32_t struct_size;
  uint32_t node_count;
  uint32_t input_count;
  uint32_t output_count;
  const tenon_node* const* nodes;  // In graph order.
  // The nodes' inputs in order, with repeats and NULLs, less those made inside the group.
  const tenon_value* const* inputs;
  // The nodes' outputs in order, with NULLs, less those that are read inside the group only.
  const tenon_value* const* outputs;
  // In training, a gradient node may name its forward node in the attribute "forward". If this
  // backend has both, in different groups, each group's partner is the other's node. Else NULL.
  const tenon_node* partner;
} tenon_group;

// Shows a backend the nodes that are still free.
typedef struct tenon_offer {
  uint32_t struct_size;
  uint32_t node_count;
  const tenon_node* const* nodes;  // In graph order. Their values lead to the rest of the graph.
  void* self;
  // Whether the node is on offer and not yet claimed. [calling-thread]
  int32_t (*is_free)(void* self, const tenon_node* node);
  // Takes free nodes as one group. Any other node fails the placement. [calling-thread]
  void (*claim)(void* self, const tenon_node* const* nodes, uint32_t count);
  // Tells the user why a node is left to later backends. [calling-thread]
  void (*decline)(void* self, const tenon_node* node, const char* reason);
} tenon_offer;

typedef struct tenon_operand_query {
  uint32_t struct_size;
  uint32_t is_output;
  uint32_t index;  // Into the group's inputs or outputs.
  const tenon_group* group;
} tenon_operand_query;

enum {
  // An input that the kernel reads only when it is made or specialised. It is NULL at run time.
  TENON_OPERAND_UNUSED_AT_RUN = 1U << 0U,
  // The kernel honours `strides`, so the host need not make the operand dense.
  TENON_OPERAND_ACCEPTS_STRIDES = 1U << 1U,
  // An output that may be given the memory of input `input_index`, if nothing needs that later.
  TENON_OPERAND_MAY_OVERWRITE_INPUT = 1U << 2U,
};

// Owned by the host, and filled in with the defaults before the query: the generator's
// `default_space`, dense, aligned to the element, with no tail.
typedef struct tenon_operand_needs {
  uint32_t struct_size;
  tenon_space space;
  tenon_layout layout;
  uint32_t flags;
  uint32_t input_index;
  uint32_t alignment;      // In bytes: zero or a power of two.
  uint64_t readable_tail;  // Bytes past the end that the kernel reads but does not use.
} tenon_operand_needs;

typedef struct tenon_pack_args {
  uint32_t struct_size;
  uint32_t source_count;
  const tenon_value* const* sources;  // The constants that the bytes are made from.
  const char* key;                    // Names everything else that the bytes depend on.
  uint64_t size;
  void* self;
  // Writes the bytes over zeros. Not called if the model has them already. [calling-thread]
  tenon_status (*fill)(void* self, void* memory, const tenon_sink* errors);
} tenon_pack_args;

typedef uint8_t tenon_lifetime;
enum {
  TENON_LIFETIME_FORWARD = 0,   // The run of a forward kernel.
  TENON_LIFETIME_BACKWARD = 1,  // The run of a gradient's kernel.
  // From a forward kernel to its partner's, which finds what the first wrote. Both declare it, with
  // the same space and size, and several in the same order. With no partner: the kernel's own run.
  TENON_LIFETIME_FORWARD_TO_BACKWARD = 2
};

typedef struct tenon_scratch_args {
  uint32_t struct_size;
  tenon_space space;
  uint64_t size;
  tenon_lifetime lifetime;
} tenon_scratch_args;

// What a kernel is made or specialised from. Its functions are [calling-thread].
typedef struct tenon_kernel_args {
  uint32_t struct_size;
  const tenon_group* group;
  void* self;
  // Gives immutable host memory, aligned to 64 bytes, that all sessions of the model share. It
  // stays valid until the object being made is destroyed.
  tenon_status (*share_packed)(void* self, const tenon_pack_args* args, const void** out,
                               const tenon_sink* errors);
  // Declares a layer-scope tensor, planned in the arena and aligned to 64 bytes or more, and gives
  // its index in the run's `scratch`. Its contents are undefined on entry. Only when specialising.
  tenon_status (*add_scratch)(void* self, const tenon_scratch_args* args, uint32_t* out_index,
                              const tenon_sink* errors);
  // Counts bytes that the object being made holds by other means, for the memory report.
  void (*report_memory)(void* self, uint64_t size);
} tenon_kernel_args;

typedef struct tenon_size_args {
  uint32_t struct_size;
  uint32_t output;  // Into the group's outputs.
  uint32_t rank;
  const int64_t* dims;  // They fit the output's type.
} tenon_size_args;

typedef struct tenon_run_args {
  uint32_t struct_size;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t scratch_count;
  const tenon_tensor* const* inputs;  // As the group lists them. A kernel does not change them.
  const tenon_tensor* const* outputs;
  const tenon_buffer* const* scratch;
  void* self;
  // Gives its shape and memory to an output that was still open when the kernel was specialised,
  // and has no address until then. The kernel calls it for each such output. They are dense and in
  // the host space. [calling-thread]
  tenon_status (*size_output)(void* self, const tenon_size_args* args, const tenon_sink* errors);
} tenon_run_args;

// The kinds of shape that a backend takes. Nodes with others are not offered to it.
typedef uint32_t tenon_shape_support;
enum {
  TENON_SHAPES_FIXED = 0,         // Known when the session is made.
  TENON_SHAPES_OPEN = 1,          // Also those known only when the kernel is specialised.
  TENON_SHAPES_SIZED_AT_RUN = 2,  // Also outputs that only the running kernel can size.
};

// The form in which a backend is offered convolutions and pools.
typedef uint32_t tenon_channel_order;
enum { TENON_CHANNELS_AS_IN_MODEL = 0, TENON_CHANNELS_FIRST = 1, TENON_CHANNELS_LAST = 2 };

enum {
  // Calls of `run`, and the copies of the allocator and the tensor builder, may overlap for
  // different executables and tensors. Ignored if there is a `wait`.
  TENON_GENERATOR_CONCURRENT = 1U << 0U,
  // Claims are regions that a scheduler may cut anywhere, not fused patterns to keep whole.
  TENON_GENERATOR_REGIONS = 1U << 1U,
};

// Made for one context and owned by the plugin until `destroy`. All entries are [one-at-a-time]
// across the context. Those of different contexts overlap.
typedef struct tenon_kernel_generator {
  uint32_t struct_size;
  tenon_shape_support shapes;
  tenon_channel_order channel_order;
  tenon_space default_space;
  uint32_t flags;
  // Names the hardware and its driver. Measured costs hold while this stays the same. May be NULL.
  const char* device;
  void* self;
  // Called once, after every kernel has been destroyed, and before the tensor builder is.
  void (*destroy)(void* self);
  // Claims or declines the nodes on offer. May be called many times, and commits to nothing.
  tenon_status (*claim)(void* self, const tenon_offer* offer, const tenon_sink* errors);
  // Changes what an operand needs from the defaults. May be NULL.
  tenon_status (*query_operand)(void* self, const tenon_operand_query* query,
                                tenon_operand_needs* needs, const tenon_sink* errors);
  // Makes a group's kernel and packs its weights; dimensions may still be open. The host hands
  // `*out` to `destroy_kernel`, once. TENON_UNSUPPORTED has the nodes placed elsewhere.
  tenon_status (*create_kernel)(void* self, const tenon_kernel_args* args, void** out,
                                const tenon_sink* errors);
  // Called after the kernel's executables have been destroyed. May be NULL.
  void (*destroy_kernel)(void* self, void* kernel);
  // Makes a new executable for one set of shapes, and leaves the kernel's others valid. The group
  // now has no open dimension but those for `size_output`, and the inputs that decide shapes have
  // their `data`. The host hands `*out` to `destroy_executable`, once. TENON_UNSUPPORTED has the
  // nodes placed elsewhere.
  tenon_status (*specialize)(void* self, void* kernel, const tenon_kernel_args* args, void** out,
                             const tenon_sink* errors);
  // Called with no work of the executable queued. May be NULL.
  void (*destroy_executable)(void* self, void* executable);
  // Computes the outputs without allocating. With no `wait` they are ready on return; with one,
  // the work may be queued, in order, and the buffers stay valid until that wait. Not called when
  // every output is empty.
  tenon_status (*run)(void* self, void* executable, const tenon_run_args* args,
                      const tenon_sink* errors);
  // Returns when no work is queued, with the first error of that work. The host waits before a
  // copy or another backend touches the bytes of queued work, and before a run ends, also one that
  // has failed. May be NULL.
  tenon_status (*wait)(void* self, const tenon_sink* errors);
} tenon_kernel_generator;

// Lets later versions pass more to `create_context` and the factories.
typedef struct tenon_context_args {
  uint32_t struct_size;
  const tenon_host* host;  // The one that the instance received.
} tenon_context_args;

// The plugin's instance is the backend: one per runtime, knowing no model. Each session has a
// context of its own, and calls the three factories once each, in this order.
typedef struct tenon_backend {
  uint32_t struct_size;
  // The host hands `*out` to `destroy_context`, once. NULL: the instance stands in. [any-thread]
  tenon_status (*create_context)(void* instance, const tenon_context_args* args, void** out,
                                 const tenon_sink* errors);
  // Called after the context's three objects have been destroyed. May be NULL. [one-at-a-time]
  void (*destroy_context)(void* context);
  // The host ends each object through its own `destroy`, which may be NULL. [one-at-a-time]
  tenon_status (*create_allocator)(void* context, const tenon_context_args* args,
                                   const tenon_allocator** out, const tenon_sink* errors);
  tenon_status (*create_tensor_builder)(void* context, const tenon_context_args* args,
                                        const tenon_tensor_builder** out, const tenon_sink* errors);
  tenon_status (*create_kernel_generator)(void* context, const tenon_context_args* args,
                                          const tenon_kernel_generator** out,
                                          const tenon_sink* errors);
} tenon_backend;

#endif
