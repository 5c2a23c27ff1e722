// A backend's memory: the allocator owns it, and the tensor builder lays tensors out in it.
#ifndef TENON_MEMORY_H
#define TENON_MEMORY_H

#include <tenon/types.h>

// A memory space is an index into its backend's list. The first is the same for all backends: the
// process's own memory, where a buffer's handle is the address of its block.
typedef uint32_t tenon_space;
enum { TENON_SPACE_HOST = 0 };

// Every id but the first is private to a backend, such as one for blocked channels.
typedef uint32_t tenon_layout;
enum { TENON_LAYOUT_DENSE = 0 };  // Row-major, without gaps.

// `size` bytes, starting `offset` bytes into an allocator's block.
typedef struct tenon_buffer {
  uint32_t struct_size;
  tenon_space space;
  void* handle;
  uint64_t offset;
  uint64_t size;
} tenon_buffer;

typedef struct tenon_tensor {
  uint32_t struct_size;
  tenon_layout layout;
  const tenon_tensor_type* type;  // Without open dimensions.
  const int64_t* strides;         // In elements. NULL, for none but the layout's, unless opted in.
  const tenon_buffer* buffer;     // Its address may differ from run to run.
  void* object;                   // From the tensor builder's `create_tensor`, or NULL.
} tenon_tensor;

enum {
  TENON_SPACE_WHOLE_BLOCKS = 1U << 0U,  // Cannot be sub-allocated: a block for each tensor.
  // Every context of the backend can use a block, whichever of them allocated it. Applications can
  // then hold one, and pass it from session to session.
  TENON_SPACE_SHARED_BLOCKS = 1U << 1U,
};

typedef struct tenon_space_info {
  uint32_t struct_size;
  uint32_t flags;
  const char* name;
  uint64_t alignment;  // Of offsets within a block: a power of two.
} tenon_space_info;

typedef struct tenon_block_args {
  uint32_t struct_size;
  tenon_space space;
  uint64_t size;  // Never zero.
  uint64_t alignment;
  const void* memory;  // For `wrap` only.
} tenon_block_args;

// One side of a copy is dense host memory of `size` bytes, at any alignment.
typedef struct tenon_copy_args {
  uint32_t struct_size;
  const tenon_tensor* tensor;
  void* memory;
  uint64_t size;
} tenon_copy_args;

// Made for one context and owned by the plugin, with all that it points to, until `destroy`.
// All entries are [one-at-a-time] across the context, and have done their work when they return.
// A copy may come while work on other bytes is queued.
typedef struct tenon_allocator {
  uint32_t struct_size;
  uint32_t space_count;  // At least one: every allocator serves TENON_SPACE_HOST.
  const tenon_space_info* const* spaces;
  void* self;
  // Called once, after every block has been released.
  void (*destroy)(void* self);
  // Makes a block with undefined contents. The host hands `*out_handle` to `release`, once.
  tenon_status (*allocate)(void* self, const tenon_block_args* args, void** out_handle,
                           const tenon_sink* errors);
  // As `allocate`, but the block shows `memory`, which outlives it and is only read. NULL or
  // TENON_UNSUPPORTED makes the host allocate and copy instead. Not called for the host space.
  tenon_status (*wrap)(void* self, const tenon_block_args* args, void** out_handle,
                       const tenon_sink* errors);
  // Frees a whole block. No work that uses it is queued.
  void (*release)(void* self, const tenon_buffer* block);
  // Copy `memory` to a dense tensor, and back. May be NULL when the host space is the only one.
  tenon_status (*copy_in)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
  tenon_status (*copy_out)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
} tenon_allocator;

typedef struct tenon_measure_args {
  uint32_t struct_size;
  tenon_space space;
  tenon_layout layout;
  const tenon_tensor_type* type;
} tenon_measure_args;

// Owned by the host, and filled in for a dense tensor before the call.
typedef struct tenon_footprint {
  uint32_t struct_size;
  uint64_t size;
  uint64_t alignment;
} tenon_footprint;

// Ownership and threads are as for the allocator. Dense tensors in the host space are common to
// all backends, so the builder is asked only about the others. Entries that are NULL keep the
// dense footprint, make no object, and leave copies to the allocator.
typedef struct tenon_tensor_builder {
  uint32_t struct_size;
  void* self;
  // Called once, after every tensor has been destroyed, and before the allocator is.
  void (*destroy)(void* self);
  // Says how much memory a tensor takes in a layout.
  tenon_status (*measure)(void* self, const tenon_measure_args* args, tenon_footprint* footprint,
                          const tenon_sink* errors);
  // Makes the backend's own object over the region that the host planned. Other tensors use those
  // bytes at other times. The host hands `*out_object` to `destroy_tensor`, once, unless it is
  // NULL.
  tenon_status (*create_tensor)(void* self, const tenon_tensor* tensor, void** out_object,
                                const tenon_sink* errors);
  void (*destroy_tensor)(void* self, void* object);
  // Fill a tensor in a private layout from dense `memory`, and read it back. A constant is
  // uploaded once; any other value whenever it passes to or from another layout.
  tenon_status (*upload)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
  tenon_status (*download)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
} tenon_tensor_builder;

#endif
