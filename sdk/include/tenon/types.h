// Types shared by applications, importers and backends: versions, errors and tensor types.
//
// These conventions hold for every C header of tenon:
// - A struct starts with its size, set by TENON_SIZED. Fields are only appended, and never into an
//   earlier version's tail padding. A missing or zero field means the earlier behaviour.
// - A pointer argument, and all that it points to, is borrowed until the call returns, unless the
//   function says otherwise. Whoever allocates memory frees it.
// - A fallible call returns a status and, on failure, writes one message to `errors`, which may be
//   NULL. Its results are then unset.
// - A tag in brackets gives a function's threading rule. [any-thread]: calls may be concurrent.
//   [one-at-a-time]: any thread, but never concurrently on the same object. [calling-thread]: only
//   during the call that supplied the table, on that thread.
#ifndef TENON_TYPES_H
#define TENON_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define TENON_MAKE_ABI(major, minor) (((uint32_t)(major) << 16U) | (uint32_t)(minor))
#define TENON_ABI_VERSION TENON_MAKE_ABI(1, 0)

// The first initialiser of every struct: `tenon_sink sink = {TENON_SIZED(tenon_sink), ...}`.
#define TENON_SIZED(type) .struct_size = (uint32_t)sizeof(type)
// Whether a struct, perhaps from an older version, has `field`. Always true for 1.0 fields.
#define TENON_HAS(type, pointer, field) ((pointer)->struct_size > offsetof(type, field))

#ifdef __cplusplus
#define TENON_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define TENON_EXPORT __attribute__((visibility("default")))
#endif

// Any value other than TENON_OK is a failure, even one that is not listed here.
typedef int32_t tenon_status;
enum {
  TENON_OK = 0,
  TENON_UNSUPPORTED = 1,  // Valid, but not something that the callee can do.
  TENON_INVALID = 2,      // A bad argument, model or input.
  TENON_NOT_FOUND = 3,
  TENON_OUT_OF_MEMORY = 4,
  TENON_CANCELLED = 5,
  TENON_DEVICE_LOST = 6,
  TENON_FAILED = 7,
};

// Receives an error message or a report.
typedef struct tenon_sink {
  uint32_t struct_size;
  void* self;
  // Copies `text`, which is NUL-terminated. [calling-thread]
  void (*write)(void* self, const char* text);
} tenon_sink;

typedef int32_t tenon_log_level;
enum { TENON_LOG_DEBUG = 0, TENON_LOG_INFO = 1, TENON_LOG_WARNING = 2, TENON_LOG_ERROR = 3 };

// Element types use ONNX's numbers. More may be added, so decline any that you do not know.
typedef int32_t tenon_element;
enum {
  TENON_UNDEFINED = 0,
  TENON_FLOAT32 = 1,
  TENON_UINT8 = 2,
  TENON_INT8 = 3,
  TENON_UINT16 = 4,
  TENON_INT16 = 5,
  TENON_INT32 = 6,
  TENON_INT64 = 7,
  TENON_BOOL = 9,  // One byte, 0 or 1.
  TENON_FLOAT16 = 10,
  TENON_FLOAT64 = 11,
  TENON_UINT32 = 12,
  TENON_UINT64 = 13,
  TENON_BFLOAT16 = 16,
  TENON_UINT4 = 21,  // Two to a byte, the first in the low bits.
  TENON_INT4 = 22,
};

// The width of an element, or 0 for a type that this header does not list. [any-thread]
static inline uint32_t tenon_element_bits(tenon_element element) {
  static const uint8_t bits[] = {0,  32, 8, 8, 16, 16, 32, 64, 0, 8, 16, 64,
                                 32, 64, 0, 0, 16, 0,  0,  0,  0, 4, 4};
  return (uint32_t)element < sizeof bits ? bits[element] : 0;
}

// The name of an element type, in static storage. [any-thread]
static inline const char* tenon_element_name(tenon_element element) {
  static const char* const names[] = {
      "undefined", "float32", "uint8",   "int8",    "uint16", "int16",  "int32",     "int64",
      "string",    "bool",    "float16", "float64", "uint32", "uint64", "complex64", "complex128",
      "bfloat16",  "float8",  "float8",  "float8",  "float8", "uint4",  "int4"};
  return (uint32_t)element < sizeof names / sizeof *names ? names[element] : "unknown";
}

// Affine quantisation: real value = scale * (stored value - zero point).
typedef struct tenon_quantization {
  uint32_t struct_size;
  int32_t axis;        // The channel axis, for per-channel scales. Unused when `count` is 1.
  int64_t block_size;  // 0: one scale per index of `axis`. Else one per block, as in ONNX.
  uint64_t count;
  const float* scales;
  const int32_t* zero_points;  // `count` of them, or NULL for zeros.
} tenon_quantization;

// TENON_OPEN_DIM marks a dynamic ("open") dimension, whose size is not known until later.
enum { TENON_OPEN_DIM = -1, TENON_UNKNOWN_RANK = -1 };

typedef struct tenon_tensor_type {
  uint32_t struct_size;
  tenon_element element;
  int32_t rank;         // Or TENON_UNKNOWN_RANK, but never on a node that is offered.
  const int64_t* dims;  // Each is a size or TENON_OPEN_DIM.
  // NULL, or `rank` symbolic names ("" for none). Equal names do not imply equal sizes.
  const char* const* dim_names;
  const tenon_quantization* quantization;  // NULL unless the type is quantised.
} tenon_tensor_type;

#endif
