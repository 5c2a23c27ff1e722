// Graphs: the read-only structs that show one, and the builder that makes one.
#ifndef TENON_GRAPH_H
#define TENON_GRAPH_H

#include <tenon/types.h>

// An operator is named by domain, name and version. Those of the default domain mean what ONNX
// says at the opset that is their version. A released version never changes.
#define TENON_DOMAIN_ONNX ""
#define TENON_DOMAIN_TENON "tenon"
enum { TENON_ONNX_OP_VERSION = 26, TENON_TENON_OP_VERSION = 1 };

typedef uint32_t tenon_attribute_kind;
enum {
  TENON_ATTRIBUTE_INT = 1,      // One int64_t.
  TENON_ATTRIBUTE_FLOAT = 2,    // One float.
  TENON_ATTRIBUTE_STRING = 3,   // `count` bytes of any value.
  TENON_ATTRIBUTE_INTS = 4,     // `count` int64_t.
  TENON_ATTRIBUTE_FLOATS = 5,   // `count` floats.
  TENON_ATTRIBUTE_STRINGS = 6,  // `count` pointers to NUL-terminated strings.
  TENON_ATTRIBUTE_TENSOR = 7,   // `count` bytes: a dense tensor of `tensor_type`.
  TENON_ATTRIBUTE_GRAPH = 8,    // A tenon_builder from `add_graph`. Backends never see one.
};

typedef struct tenon_attribute {
  uint32_t struct_size;
  tenon_attribute_kind kind;
  const char* name;
  uint64_t count;
  const void* data;
  const tenon_tensor_type* tensor_type;
} tenon_attribute;

// Numbers a value within its graph.
typedef uint32_t tenon_value_id;
#define TENON_NO_VALUE UINT32_MAX

enum {
  TENON_VALUE_CONSTANT = 1U << 0U,      // `data` never changes, so a kernel may pack it.
  TENON_VALUE_GRAPH_OUTPUT = 1U << 1U,  // The application reads it, so it cannot be fused away.
  TENON_VALUE_HAS_DEFAULT = 1U << 2U,   // An input that need not be bound: `data` stands in.
  TENON_VALUE_FED = 1U << 3U,           // In a session's signature: one end of a tenon_feed.
};

typedef struct tenon_node tenon_node;

typedef struct tenon_value {
  uint32_t struct_size;
  tenon_value_id id;
  const char* name;
  const tenon_tensor_type* type;
  // The dense contents where they are known, else NULL. They may lie in a mapped file at any
  // alignment: read them with memcpy.
  const void* data;
  uint64_t size;
  uint32_t flags;
  uint32_t consumer_count;             // A node that reads the value twice is listed twice.
  const tenon_node* const* consumers;  // In graph order.
  const tenon_node* producer;          // NULL for an input or a constant.
} tenon_value;

// A node that a backend sees has passed its operator's schema, with defaults filled in.
struct tenon_node {
  uint32_t struct_size;
  uint32_t id;  // Its place in the graph's order: producers come before consumers.
  const char* name;
  const char* domain;
  const char* op;
  uint32_t version;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t attribute_count;
  const tenon_value* const* inputs;   // NULL where an optional one is left out.
  const tenon_value* const* outputs;  // Likewise.
  const tenon_attribute* const* attributes;
};

// Describes a value to the builder.
typedef struct tenon_new_value {
  uint32_t struct_size;
  const char* name;  // May be NULL. Only the names of a graph's inputs must differ.
  // Required for inputs and constants. For a node's output it may be NULL; the operator's shape
  // rule takes from it only the quantisation, unless the operator has no such rule.
  const tenon_tensor_type* type;
  // A constant's contents or an input's default, dense. They are copied, unless they lie in a file
  // that the host mapped for this model.
  const void* data;
  uint64_t size;
} tenon_new_value;

typedef struct tenon_new_node {
  uint32_t struct_size;
  const char* name;    // May be NULL.
  const char* domain;  // NULL means TENON_DOMAIN_ONNX.
  const char* op;
  uint32_t version;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t attribute_count;
  const tenon_value_id* inputs;           // TENON_NO_VALUE leaves an optional one out.
  const tenon_new_value* const* outputs;  // NULL entries leave optional ones out.
  const tenon_attribute* const* attributes;
} tenon_new_node;

// Applications and importers build graphs through this same table. A value exists before its
// readers, so a graph has no cycles. A failed call adds nothing. All entries are [one-at-a-time].
typedef struct tenon_builder {
  uint32_t struct_size;
  void* self;
  // Adds a placeholder, which is bound at each run. Inputs keep the order of these calls.
  tenon_status (*add_input)(void* self, const tenon_new_value* value, tenon_value_id* out,
                            const tenon_sink* errors);
  tenon_status (*add_constant)(void* self, const tenon_new_value* value, tenon_value_id* out,
                               const tenon_sink* errors);
  // Checks the node against its schema, works out its output types, and fills `output_count` ids.
  // An unknown operator is accepted, for a backend to claim.
  tenon_status (*add_node)(void* self, const tenon_new_node* node, tenon_value_id* out,
                           const tenon_sink* errors);
  // Makes `value` the graph's next output.
  tenon_status (*add_output)(void* self, tenon_value_id value, const char* name,
                             const tenon_sink* errors);
  // Shows a value's type and known contents, without its producer and consumers; NULL for a bad
  // id. The builder owns the result and keeps it until it is itself released.
  const tenon_value* (*describe)(void* self, tenon_value_id value);
  // Starts a branch or a loop's body, which reads only its own inputs and constants. A node takes
  // it as it stands then. This builder owns `*out`, and keeps it until it is itself released.
  tenon_status (*add_graph)(void* self, const struct tenon_builder** out, const tenon_sink* errors);
  // Adds a value that a session keeps from run to run. It starts as `data`, or else as zeros (real
  // ones, if it is quantised) with its open axes empty. Not in a branch or a body.
  tenon_status (*add_state)(void* self, const tenon_new_value* value, tenon_value_id* out,
                            const tenon_sink* errors);
  // Says what a state holds in the next run. Without this it never changes.
  tenon_status (*set_state)(void* self, tenon_value_id state, tenon_value_id next,
                            const tenon_sink* errors);
} tenon_builder;

#endif
