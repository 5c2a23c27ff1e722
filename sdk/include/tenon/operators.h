// Custom operators. A plugin may define operators in its own domain, which its manifest lists under
// "domains". The host then calls the plugin for their shape inference.
#ifndef TENON_OPERATORS_H
#define TENON_OPERATORS_H

#include <tenon/graph.h>

typedef struct tenon_shape_args {
  uint32_t struct_size;
  // The node, without its neighbours. Each input has an element type and a rank, but may have
  // dynamic dimensions. The outputs have the types that the model declares, if any.
  const tenon_node* node;
  void* self;
  // Sets an output's type, copying `type`. An index out of range is ignored. [calling-thread]
  tenon_status (*set_output)(void* self, uint32_t index, const tenon_tensor_type* type,
                             const tenon_sink* errors);
} tenon_shape_args;

enum {
  // Output shapes depend on the data: `infer` leaves them dynamic, for `size_output` to set.
  TENON_OPERATOR_SIZED_AT_RUN = 1U << 0U,
};

typedef struct tenon_operator {
  uint32_t struct_size;
  uint32_t version;  // Must equal the node's. To support several, list the operator once for each.
  const char* domain;
  const char* name;
  // Set bit i if `infer` reads the `data` of input i. `data` is NULL until the contents are known.
  uint64_t shaping_inputs;
  uint32_t flags;
  void* self;
  // Shape inference. Sets every output, or fails if the kernels could not handle the node's
  // operands or attributes. It is called again whenever more is known of the inputs. [any-thread]
  tenon_status (*infer)(void* self, const tenon_shape_args* args, const tenon_sink* errors);
} tenon_operator;

// The id under which tenon_plugin.get_extension returns a tenon_operators.
#define TENON_OPERATORS_ID "tenon.operators/1"
typedef struct tenon_operators {
  uint32_t struct_size;
  uint32_t count;
  const tenon_operator* const* operators;
} tenon_operators;

#endif
