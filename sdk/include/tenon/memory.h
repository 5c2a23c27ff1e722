// A backend's memory: the allocator owns it, and the tensor builder lays tensors out in it.
#ifndef TENON_MEMORY_H
#define TENON_MEMORY_H

#include <tenon/types.h>

// A memory space, as an index into tenon_allocator.spaces. Space 0 is host memory for every
// backend; there, a buffer's `handle` is the address of its block.
typedef uint32_t tenon_space;
enum { TENON_SPACE_HOST = 0 };

// A tensor layout. Ids other than 0 are private to a backend, for example blocked channels.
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
  const tenon_tensor_type* type;  // Has a static shape.
  const int64_t* strides;         // In elements. NULL unless the kernel accepts strides.
  const tenon_buffer* buffer;     // Its address may differ from run to run.
  void* object;                   // From the tensor builder's `create_tensor`, or NULL.
} tenon_tensor;

enum {
  TENON_SPACE_WHOLE_BLOCKS = 1U << 0U,  // Cannot be sub-allocated: a block for each tensor.
  // Any context of the backend can use any block, as tenon_device_buffer requires.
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

// One context's allocator. The plugin owns it, and all that it points to, until `destroy`. All
// functions are synchronous, and [one-at-a-time] within the context. A copy may be requested while
// work on other memory is queued.
typedef struct tenon_allocator {
  uint32_t struct_size;
  uint32_t space_count;  // At least one: every allocator serves TENON_SPACE_HOST.
  const tenon_space_info* const* spaces;
  void* self;
  // Called once, after every block has been released.
  void (*destroy)(void* self);
  // Allocates an uninitialised block. The host passes `*out_handle` to `release` once.
  tenon_status (*allocate)(void* self, const tenon_block_args* args, void** out_handle,
                           const tenon_sink* errors);
  // Like `allocate`, but wraps the read-only `memory`, which outlives the block, without copying.
  // If NULL or TENON_UNSUPPORTED, the host allocates and copies. Not called for the host space.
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

// Implements a backend's private layouts and tensor objects; it is never asked about dense host
// tensors. Ownership and threading are as for the allocator. Any function may be NULL: the default
// is the dense size, no object, and copies by the allocator.
typedef struct tenon_tensor_builder {
  uint32_t struct_size;
  void* self;
  // Called once, after every tensor has been destroyed, and before the allocator is.
  void (*destroy)(void* self);
  // Says how much memory a tensor takes in a layout.
  tenon_status (*measure)(void* self, const tenon_measure_args* args, tenon_footprint* footprint,
                          const tenon_sink* errors);
  // Creates the backend's own handle for a tensor whose memory the host has planned. Other tensors
  // reuse that memory. The host passes a non-NULL `*out_object` to `destroy_tensor` once.
  tenon_status (*create_tensor)(void* self, const tenon_tensor* tensor, void** out_object,
                                const tenon_sink* errors);
  void (*destroy_tensor)(void* self, void* object);
  // Convert dense `memory` to a tensor in a private layout, and back. A constant is uploaded once,
  // and any other value each time that it changes layout.
  tenon_status (*upload)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
  tenon_status (*download)(void* self, const tenon_copy_args* args, const tenon_sink* errors);
} tenon_tensor_builder;

#endif
