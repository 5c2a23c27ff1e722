// A plugin may define operators in a domain of its own, which its manifest lists under "domains".
// The host then works out their output types as it does for its own operators.
#ifndef TENON_OPERATORS_H
#define TENON_OPERATORS_H

#include <tenon/graph.h>

typedef struct tenon_shape_args {
  uint32_t struct_size;
  // Shown alone. Each input has an element type and a rank, and its extents may be open. The
  // outputs have the types that the model declares, if any.
  const tenon_node* node;
  void* self;
  // Gives an output a copy of `type`. An index that the node lacks is ignored. [calling-thread]
  tenon_status (*set_output)(void* self, uint32_t index, const tenon_tensor_type* type,
                             const tenon_sink* errors);
} tenon_shape_args;

enum {
  // The rule leaves extents open even for fixed inputs, and the kernel calls `size_output`.
  TENON_OPERATOR_SIZED_AT_RUN = 1U << 0U,
};

typedef struct tenon_operator {
  uint32_t struct_size;
  uint32_t version;  // A node's must equal it. To take several, list the operator once for each.
  const char* domain;
  const char* name;
  // Bit i: the rule reads the `data` of input i. That is NULL for as long as it is not known.
  uint64_t shaping_inputs;
  uint32_t flags;
  void* self;
  // The shape rule: refuses a node whose operands or attributes its kernels could not take, or
  // sets every output. It runs again whenever more is known of the inputs. [any-thread]
  tenon_status (*infer)(void* self, const tenon_shape_args* args, const tenon_sink* errors);
} tenon_operator;

// An extension of the plugin's.
#define TENON_OPERATORS_ID "tenon.operators/1"
typedef struct tenon_operators {
  uint32_t struct_size;
  uint32_t count;
  const tenon_operator* const* operators;
} tenon_operators;

#endif
