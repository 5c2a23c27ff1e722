// The application API: runtime > model > session > bindings.
//
// The caller owns each handle that a `create` or `load` function gives, and hands it to the
// matching `release` once. A handle keeps alive what it needs, so they may be released in any
// order. A `release` accepts NULL, and is [any-thread] once no call on that handle is running.
#ifndef TENON_TENON_H
#define TENON_TENON_H

#include <tenon/graph.h>
#include <tenon/plugin.h>

typedef struct tenon_runtime tenon_runtime;
typedef struct tenon_model tenon_model;
typedef struct tenon_session tenon_session;
typedef struct tenon_bindings tenon_bindings;
typedef struct tenon_device_buffer tenon_device_buffer;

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

// Says which plugin a name must stand for. Either of the last two may be NULL.
typedef struct tenon_plugin_pin {
  uint32_t struct_size;
  const char* plugin;
  const char* version;
  const char* sha256;  // Of its library, in hexadecimal.
} tenon_plugin_pin;

// A plugin that is part of the application.
typedef struct tenon_linked_plugin {
  uint32_t struct_size;
  const char* manifest;  // The JSON text. Its "library" is not used.
  tenon_status (*entry)(const tenon_host* host, const tenon_plugin** out, const tenon_sink* errors);
} tenon_linked_plugin;

// Bounds on what a model may ask for. Past one, the error is TENON_INVALID and names the field.
// 0: the default.
typedef struct tenon_limits {
  uint32_t struct_size;
  uint64_t nodes;         // In a model, with those of its subgraphs. 500,000.
  uint64_t nesting;       // Of branches and loops. 16, and at most 24.
  uint64_t tensor_bytes;  // Of any one tensor that does not lie in the model's files. 2 GiB.
  uint64_t folded_bytes;  // Of the constants that an import, or a session, computes. 2 GiB.
} tenon_limits;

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
  uint32_t pin_count;
  uint32_t linked_plugin_count;
  const tenon_plugin_pin* const* pins;  // If one does not hold, the runtime is not made.
  const tenon_linked_plugin* const* linked_plugins;  // Found before any others.
  const tenon_limits* limits;                        // May be NULL.
} tenon_runtime_options;

// Reads the plugin manifests and starts the threads. A plugin's library is loaded when it is first
// needed. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_create(const tenon_runtime_options* options,
                                               tenon_runtime** out, const tenon_sink* errors);
TENON_EXPORT void tenon_runtime_release(tenon_runtime* runtime);

// Writes to `report` one JSON object: the folders searched and the plugins found, each with
// whether its manifest suits this machine, and whether it is loaded. Loads none. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_describe_plugins(tenon_runtime* runtime,
                                                         const tenon_sink* report,
                                                         const tenon_sink* errors);

// Loads a plugin now, unless it is loaded. The error gives only the cause. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_load_plugin(tenon_runtime* runtime, const char* name,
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

// Reads a model from the bytes of its file, which start on a multiple of 16 and refer to no other
// file. They are not copied: the caller keeps them unchanged until the model, and every handle made
// from it, has been released. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_model_load_memory(tenon_runtime* runtime, const void* data,
                                                  uint64_t size, const tenon_load_options* options,
                                                  tenon_model** out, const tenon_sink* errors);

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

// Puts a backend first for some nodes; the others follow in their order. A backend that the session
// does not list is added at the end. Exactly one of `op` and `nodes` is set. A rule for nodes
// overrides one for an operator, and a later rule an earlier one of its kind.
typedef struct tenon_placement_rule {
  uint32_t struct_size;
  const char* op;     // An operator's name, such as "Conv".
  const char* nodes;  // A pattern for node names, where * is any text and ? any one character.
  const char* backend;
} tenon_placement_rule;

// Has an input or output bound to a tenon_device_buffer of this backend, not to host memory.
typedef struct tenon_device_port {
  uint32_t struct_size;
  const char* name;
  const char* backend;
} tenon_device_port;

// A dense tensor in host memory, aligned to its element.
typedef struct tenon_host_tensor {
  uint32_t struct_size;
  const tenon_tensor_type* type;
  void* data;
  uint64_t size;
} tenon_host_tensor;

// One output of a kernel, beside what other backends make of the same inputs.
typedef struct tenon_checked_output {
  uint32_t struct_size;
  uint32_t node_count;  // Of the kernel.
  const char* node;     // The one that gives the output.
  const char* detail;   // The kernel's operators, as "Conv+Relu".
  const char* backend;
  const tenon_host_tensor* found;
  const tenon_host_tensor* expected;  // NULL if the kernel cannot be repeated.
  const char* reason;                 // Why not.
} tenon_checked_output;

// Has every kernel of a run repeated on other backends. It is slow, and runs kernels one by one.
typedef struct tenon_checker {
  uint32_t struct_size;
  uint32_t backend_count;
  const char* const* backends;
  uint32_t splits_regions;  // Nonzero: each layer of a region is a kernel of its own.
  void* self;
  // Kept for as long as the session. Must not call into it. [one-at-a-time]
  void (*on_output)(void* self, const tenon_checked_output* output);
} tenon_checker;

typedef struct tenon_session_options {
  uint32_t struct_size;
  uint32_t backend_count;  // 0: "cpu", then "reference", as far as they are deployed.
  const char* const* backends;
  const char* scheduler;  // NULL or "ordered"; "heft".
  const char* executor;   // NULL or "linear"; "dataflow" or "parallel".
  const char* planner;    // NULL or "best"; "wic", "first_fit" or "bump".
  uint32_t strict;        // Nonzero: fail if a node would fall back from its first backend.
  uint32_t shape_count;
  // An input with a default is a constant of the session, unless it is listed here.
  const tenon_input_shape* const* shapes;
  uint32_t unoptimized;  // Nonzero: no folding and no change of layout, to check those against.
  uint32_t feed_count;
  const tenon_feed* const* feeds;
  uint32_t rule_count;
  uint32_t device_port_count;
  const tenon_placement_rule* const* rules;
  const tenon_device_port* const* device_ports;
  // The path of a cost table from tenon_profile. One that cannot be read is an error. Without one,
  // or with one for other devices, "heft" logs a warning and keeps the ordered placement.
  const char* costs;
  // Host memory for the session's planned tensors and scratch, in place of its own. It should start
  // on a multiple of 64, and stay valid for as long as the session. If a plan needs more, the error
  // is TENON_INVALID and says how much. May be NULL.
  void* arena;
  uint64_t arena_size;
  uint64_t time_limit_ms;        // Nonzero: a run that takes longer is cancelled.
  const tenon_checker* checker;  // May be NULL.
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

typedef struct tenon_device_buffer_args {
  uint32_t struct_size;
  const char* backend;
  uint64_t size;
} tenon_device_buffer_args;

// Allocates room for one dense tensor in the memory that a backend works in. Any session of the
// runtime can use it. TENON_UNSUPPORTED if the backend has no such memory to share. [any-thread]
TENON_EXPORT tenon_status tenon_device_buffer_create(tenon_runtime* runtime,
                                                     const tenon_device_buffer_args* args,
                                                     tenon_device_buffer** out,
                                                     const tenon_sink* errors);
TENON_EXPORT void tenon_device_buffer_release(tenon_device_buffer* buffer);

// Copy a tensor from the host to the start of the buffer, and back. No run may be using the buffer.
// [one-at-a-time]
TENON_EXPORT tenon_status tenon_device_buffer_write(tenon_device_buffer* buffer,
                                                    const tenon_host_tensor* from,
                                                    const tenon_sink* errors);
TENON_EXPORT tenon_status tenon_device_buffer_read(tenon_device_buffer* buffer,
                                                   const tenon_host_tensor* to,
                                                   const tenon_sink* errors);

typedef struct tenon_device_tensor {
  uint32_t struct_size;
  const tenon_tensor_type* type;  // Not read for an output.
  tenon_device_buffer* buffer;    // May be larger than needed. The bindings keep it alive.
} tenon_device_tensor;

// Bind the session's device ports. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_device_input(tenon_bindings* bindings, uint32_t index,
                                                          const tenon_device_tensor* tensor,
                                                          const tenon_sink* errors);
TENON_EXPORT tenon_status tenon_bindings_set_device_output(tenon_bindings* bindings, uint32_t index,
                                                           const tenon_device_tensor* tensor,
                                                           const tenon_sink* errors);

// Shows an output of the last run. `*out` belongs to the bindings, and is valid until they are
// next run, changed or released. A fed output that is not bound is copied out of the session by
// this call, and shows the state as it is now. A device port has its type and no data.
// [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_get_output(tenon_bindings* bindings, uint32_t index,
                                                    const tenon_host_tensor** out,
                                                    const tenon_sink* errors);

// Runs the bindings' session, and returns when the outputs are written. New input shapes are
// planned first; with one of the last eight sets of shapes, nothing is allocated. A run that fails
// leaves the state as it was. Runs of one session take turns, and different sessions run in
// parallel. [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_run(tenon_bindings* bindings, const tenon_sink* errors);

typedef struct tenon_completion {
  uint32_t struct_size;
  void* self;
  // Called once, on a thread of the session, when the run has ended; `message` is "" on success. It
  // may use the bindings, also to start another run or to release them, but must not wait for a run
  // of this session. If it releases the runtime's last handle, that thread ends the runtime, and
  // nothing can wait for it. May be NULL.
  void (*done)(void* self, tenon_status status, const char* message);
} tenon_completion;

// Starts a run and returns. A session takes such runs in the order in which they were started.
// Until the run has ended the bindings take only tenon_wait, tenon_cancel and their release, which
// cancels and waits. If this fails, `done` is not called. `completion` may be NULL.
// [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_run_async(tenon_bindings* bindings,
                                          const tenon_completion* completion,
                                          const tenon_sink* errors);

// Returns when no run from tenon_run_async is left and its `done` has returned, with the result of
// the last such run. [any-thread]
TENON_EXPORT tenon_status tenon_wait(tenon_bindings* bindings, const tenon_sink* errors);

// Has the bindings' present run, of either kind, end with TENON_CANCELLED before its next kernel,
// unless it ends first. Does nothing if there is none. Accepts NULL. [any-thread]
TENON_EXPORT void tenon_cancel(tenon_bindings* bindings);

typedef uint32_t tenon_event_kind;  // The list is open.
enum { TENON_EVENT_KERNEL = 0, TENON_EVENT_TRANSFER = 1 };

// A step of a run that has ended.
typedef struct tenon_event {
  uint32_t struct_size;
  tenon_event_kind kind;
  const char* name;     // Of a kernel's first node, or of the value that was copied.
  const char* detail;   // A kernel's operators, as "Conv+Relu"; a transfer's ends, as "a -> b".
  const char* backend;  // "core" for what the core does itself.
  uint64_t bytes;       // Written.
  uint64_t start_ns;    // On the system's monotonic clock.
  uint64_t end_ns;
  uint32_t thread;  // Small numbers; 0 is the thread that began the run.
} tenon_event;

typedef struct tenon_observer {
  uint32_t struct_size;
  void* self;
  // Must not call into the session. [one-at-a-time]
  void (*on_event)(void* self, const tenon_event* event);
} tenon_observer;

// Has later runs report their steps; NULL ends that. The table is copied. An observed run waits for
// each queued kernel, so that its time is the device's. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_observer(tenon_bindings* bindings,
                                                      const tenon_observer* observer,
                                                      const tenon_sink* errors);

typedef struct tenon_profile_options {
  uint32_t struct_size;
  uint32_t runs;  // The most that each backend is timed for. 0: a default.
} tenon_profile_options;

// Times the model's operators and transfers on each of the session's backends with the bound
// inputs, and writes to `report` a cost table, which also keeps what still holds of the session's
// own. The session is unchanged. `options` may be NULL. [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_profile(tenon_bindings* bindings,
                                        const tenon_profile_options* options,
                                        const tenon_sink* report, const tenon_sink* errors);

// Plans for the bound inputs without running, and writes to `report` one JSON object: where each
// node is placed and why, the copies, and the memory. An input of fixed shape need not be bound.
// [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_explain(tenon_bindings* bindings, const tenon_sink* report,
                                        const tenon_sink* errors);

#endif
