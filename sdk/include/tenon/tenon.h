// The application API: runtime > model > session > bindings.
//
// The caller owns each handle that a `create` or `load` function gives, and hands it to the
// matching `release` once. A handle keeps alive what it needs, so they may be released in any
// order. A `release` accepts NULL, and is [any-thread] once no call on that handle is running.
#ifndef TENON_TENON_H
#define TENON_TENON_H

#include <tenon/graph.h>
#include <tenon/types.h>

typedef struct tenon_runtime tenon_runtime;
typedef struct tenon_model tenon_model;
typedef struct tenon_session tenon_session;
typedef struct tenon_bindings tenon_bindings;

// The library's version, such as "1.2.0", in static storage. [any-thread]
TENON_EXPORT const char* tenon_version(void);

// The table of an optional feature with an id such as "vendor.feature/1", in static storage, or
// NULL. [any-thread]
TENON_EXPORT const void* tenon_get_extension(const char* id);

// Sets an option that a plugin's manifest declares.
typedef struct tenon_plugin_option {
  uint32_t struct_size;
  const char* plugin;
  const char* name;
  const char* value;
} tenon_plugin_option;

typedef struct tenon_runtime_options {
  uint32_t struct_size;
  uint32_t threads;  // The caller's own included. 0: the cores that this process may use.
  uint32_t plugin_path_count;
  uint32_t plugin_option_count;
  const char* const* plugin_paths;  // Searched before TENON_PLUGIN_PATH and the installed folder.
  const tenon_plugin_option* const* plugin_options;
  // Kept until the last handle made from the runtime is released. May be NULL. [any-thread]
  void (*log)(void* log_self, tenon_log_level level, const char* message);
  void* log_self;
} tenon_runtime_options;

// Reads the plugin manifests and starts the threads. A plugin's library is loaded when it is first
// needed. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_create(const tenon_runtime_options* options,
                                               tenon_runtime** out, const tenon_sink* errors);
TENON_EXPORT void tenon_runtime_release(tenon_runtime* runtime);

// Tries to load every plugin found, and writes to `report` one JSON object: the folders searched
// and, for each plugin, whether it is usable or why not. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_describe_plugins(tenon_runtime* runtime,
                                                         const tenon_sink* report,
                                                         const tenon_sink* errors);

typedef struct tenon_load_options {
  uint32_t struct_size;
  const char* signature;  // One of the file's named entry points. NULL: its main one.
} tenon_load_options;

// Maps a model file, recognised by its content. The file must not be changed in place while the
// model lives. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_model_load(tenon_runtime* runtime, const char* path,
                                           const tenon_load_options* options, tenon_model** out,
                                           const tenon_sink* errors);

// Starts an empty graph. [any-thread]
TENON_EXPORT tenon_status tenon_builder_create(const tenon_builder** out, const tenon_sink* errors);
TENON_EXPORT void tenon_builder_release(const tenon_builder* builder);

// Makes a model of the graph as it stands in a builder from tenon_builder_create, which the caller
// still owns. [one-at-a-time for the builder]
TENON_EXPORT tenon_status tenon_model_create(tenon_runtime* runtime, const tenon_builder* builder,
                                             tenon_model** out, const tenon_sink* errors);
TENON_EXPORT void tenon_model_release(tenon_model* model);

// The inputs and outputs, in the model's order.
typedef struct tenon_signature {
  uint32_t struct_size;
  uint32_t input_count;
  uint32_t output_count;
  const tenon_value* const* inputs;
  const tenon_value* const* outputs;
  uint32_t state_count;
  const tenon_value* const* states;  // The model's own, which the caller never binds.
} tenon_signature;

// The result belongs to the handle, and is valid until that is released. [any-thread]
TENON_EXPORT const tenon_signature* tenon_model_signature(const tenon_model* model);

// Writes the graph to `report` as text for people, a line for each node. [any-thread]
TENON_EXPORT tenon_status tenon_model_print(const tenon_model* model, const tenon_sink* report,
                                            const tenon_sink* errors);

// Fixes an input's open dimensions for a whole session; TENON_OPEN_DIM leaves one as it is.
typedef struct tenon_input_shape {
  uint32_t struct_size;
  uint32_t rank;
  const char* name;
  const int64_t* dims;
} tenon_input_shape;

// Makes an output and an input a pair of state: each run reads what the last one gave. After
// creation or a reset the input is what is bound to it, or else zeros. An open axis along which the
// output is longer than the input then starts empty; any other starts at 1, or as `shapes` says.
// An output that only appends to its input, as a key-value cache does, grows in place.
typedef struct tenon_feed {
  uint32_t struct_size;
  const char* output;
  const char* input;
} tenon_feed;

typedef struct tenon_session_options {
  uint32_t struct_size;
  uint32_t backend_count;  // 0: "cpu", then "reference", as far as they are deployed.
  const char* const* backends;
  const char* scheduler;  // NULL or "ordered".
  const char* executor;   // NULL or "linear".
  const char* planner;    // NULL or "best"; "wic", "first_fit" or "bump".
  uint32_t strict;        // Nonzero: fail if a node would fall back from the first backend.
  uint32_t shape_count;
  // An input with a default is a constant of the session, unless it is listed here.
  const tenon_input_shape* const* shapes;
  uint32_t unoptimized;  // Nonzero: no folding and no change of layout, to check those against.
  uint32_t feed_count;
  const tenon_feed* const* feeds;
} tenon_session_options;

// Optimises the graph, places its nodes and makes their kernels. If some nodes have no backend,
// the error lists them all. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_session_create(tenon_model* model,
                                               const tenon_session_options* options,
                                               tenon_session** out, const tenon_sink* errors);
TENON_EXPORT void tenon_session_release(tenon_session* session);

// As tenon_model_signature, with the session's shapes applied. [any-thread]
TENON_EXPORT const tenon_signature* tenon_session_signature(const tenon_session* session);

// Returns the model's state and the fed inputs to their start. Accepts NULL. [any-thread]
TENON_EXPORT void tenon_session_reset(tenon_session* session);

// A dense tensor in host memory, aligned to its element.
typedef struct tenon_host_tensor {
  uint32_t struct_size;
  const tenon_tensor_type* type;
  void* data;
  uint64_t size;
} tenon_host_tensor;

// Makes an empty set of bindings. A session may have any number. [any-thread]
TENON_EXPORT tenon_status tenon_bindings_create(tenon_session* session, tenon_bindings** out,
                                                const tenon_sink* errors);
TENON_EXPORT void tenon_bindings_release(tenon_bindings* bindings);

// Binds an input to the caller's memory, which each later run reads where it lies and never
// writes. The caller keeps it valid during those runs. The type is copied. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_input(tenon_bindings* bindings, uint32_t index,
                                                   const tenon_host_tensor* tensor,
                                                   const tenon_sink* errors);

// Has later runs write an output to the caller's memory, which may be larger than needed and
// overlaps no other binding. `type` is not read. An output that is not bound, or is bound to NULL
// data, goes to memory that the bindings own. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_output(tenon_bindings* bindings, uint32_t index,
                                                    const tenon_host_tensor* tensor,
                                                    const tenon_sink* errors);

// Shows an output of the last run. `*out` belongs to the bindings, and is valid until they are
// next run, changed or released. A fed output that is not bound is copied out of the session by
// this call, and shows the state as it is now. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_get_output(tenon_bindings* bindings, uint32_t index,
                                                    const tenon_host_tensor** out,
                                                    const tenon_sink* errors);

// Runs the bindings' session, and returns when the outputs are written. New input shapes are
// planned first; with one of the last eight sets of shapes, nothing is allocated. A run that fails
// leaves the state as it was. Runs of one session take turns, and different sessions run in
// parallel. [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_run(tenon_bindings* bindings, const tenon_sink* errors);

// Plans for the bound inputs without running, and writes to `report` one JSON object: where each
// node is placed and why, the copies, and the memory. An input of fixed shape need not be bound.
// [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_explain(tenon_bindings* bindings, const tenon_sink* report,
                                        const tenon_sink* errors);

#endif
