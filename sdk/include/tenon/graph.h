// Read-only views of a graph, and the builder that creates one.
#ifndef TENON_GRAPH_H
#define TENON_GRAPH_H

#include <tenon/types.h>

// An operator is identified by domain, name and version. In the default domain the version is the
// ONNX opset, and ONNX defines the semantics. A released version never changes.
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

typedef uint32_t tenon_value_id;
#define TENON_NO_VALUE UINT32_MAX

enum {
  TENON_VALUE_CONSTANT = 1U << 0U,      // `data` never changes, so a kernel may pack it.
  TENON_VALUE_GRAPH_OUTPUT = 1U << 1U,  // The application reads it, so it cannot be fused away.
  TENON_VALUE_HAS_DEFAULT = 1U << 2U,   // An optional input; `data` is its default.
  TENON_VALUE_FED = 1U << 3U,           // In a session's signature: part of a tenon_feed.
};

typedef struct tenon_node tenon_node;

typedef struct tenon_value {
  uint32_t struct_size;
  tenon_value_id id;
  const char* name;
  const tenon_tensor_type* type;
  // The dense contents, or NULL if unknown. They may be unaligned, so read them with memcpy.
  const void* data;
  uint64_t size;
  uint32_t flags;
  uint32_t consumer_count;             // A node that reads the value twice is listed twice.
  const tenon_node* const* consumers;  // In topological order.
  const tenon_node* producer;          // NULL for an input or a constant.
} tenon_value;

// Nodes shown to a backend have been checked against their schema, and have default attributes set.
struct tenon_node {
  uint32_t struct_size;
  uint32_t id;  // The node's index in topological order.
  const char* name;
  const char* domain;
  const char* op;
  uint32_t version;
  uint32_t input_count;
  uint32_t output_count;
  uint32_t attribute_count;
  const tenon_value* const* inputs;   // NULL for an omitted optional operand.
  const tenon_value* const* outputs;  // Likewise.
  const tenon_attribute* const* attributes;
};

// Describes a value to the builder.
typedef struct tenon_new_value {
  uint32_t struct_size;
  const char* name;  // May be NULL. Only the names of a graph's inputs must differ.
  // Required for inputs and constants. May be NULL for a node's output: shape inference takes only
  // the quantisation from it, unless the operator has no shape inference.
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

// Builds a graph, for applications and importers. A value must be added before its consumers, so
// there are no cycles. A failed call adds nothing. All functions are [one-at-a-time].
typedef struct tenon_builder {
  uint32_t struct_size;
  void* self;
  // Adds a graph input. Inputs keep the order of these calls.
  tenon_status (*add_input)(void* self, const tenon_new_value* value, tenon_value_id* out,
                            const tenon_sink* errors);
  tenon_status (*add_constant)(void* self, const tenon_new_value* value, tenon_value_id* out,
                               const tenon_sink* errors);
  // Checks the node against its schema, runs shape inference, and writes `output_count` ids to
  // `out`. An unknown operator is accepted, since a backend may claim it.
  tenon_status (*add_node)(void* self, const tenon_new_node* node, tenon_value_id* out,
                           const tenon_sink* errors);
  // Makes `value` the graph's next output.
  tenon_status (*add_output)(void* self, tenon_value_id value, const char* name,
                             const tenon_sink* errors);
  // Returns a value's type and known contents, without its producer and consumers, or NULL for a
  // bad id. The result is valid until the builder is released.
  const tenon_value* (*describe)(void* self, tenon_value_id value);
  // Starts a subgraph for If or Loop, which can read only its own inputs and constants. `add_node`
  // takes a snapshot of it. `*out` is valid until this builder is released.
  tenon_status (*add_graph)(void* self, const struct tenon_builder** out, const tenon_sink* errors);
  // Adds a value that a session keeps between runs. It starts as `data`, or else as zeros (the zero
  // point, if quantised) with each dynamic dimension set to 0. Not allowed in a subgraph.
  tenon_status (*add_state)(void* self, const tenon_new_value* value, tenon_value_id* out,
                            const tenon_sink* errors);
  // Sets the value that a state takes in the next run. Without this call it never changes.
  tenon_status (*set_state)(void* self, tenon_value_id state, tenon_value_id next,
                            const tenon_sink* errors);
  // Copies a named number, string or list into the model's metadata; see tenon_model_metadata. Each
  // name may be added once. Not allowed in a subgraph. Since 1.1.
  tenon_status (*add_metadata)(void* self, const tenon_attribute* item, const tenon_sink* errors);
} tenon_builder;

#endif
