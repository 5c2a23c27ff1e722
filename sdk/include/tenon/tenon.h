// The application API. Create a runtime, load a model, create a session, bind tensors, and run.
//
// The caller owns each handle from a `create` or `load` function, and passes it to the matching
// `release` once. A handle keeps its dependencies alive, so handles may be released in any order. A
// `release` accepts NULL, and is [any-thread] once no call on that handle is running.
//
// A forked child may release every handle that it inherits, and use all but a session that another
// thread was running, or one with a device. Calls on those fail.
#ifndef TENON_TENON_H
#define TENON_TENON_H

#include <tenon/graph.h>
#include <tenon/plugin.h>

typedef struct tenon_runtime tenon_runtime;
typedef struct tenon_model tenon_model;
typedef struct tenon_session tenon_session;
typedef struct tenon_bindings tenon_bindings;
typedef struct tenon_device_buffer tenon_device_buffer;
typedef struct tenon_output_memory tenon_output_memory;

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

// Requires a plugin to have a given version and checksums, in hexadecimal. A NULL field is not
// checked. A runtime with pins uses only pinned or linked plugins to define operators, and only
// those or a session's own backends to fold constants. If it pins an importer, it uses no unpinned
// one.
typedef struct tenon_plugin_pin {
  uint32_t struct_size;
  const char* plugin;
  const char* version;
  const char* sha256;  // Of its library.
  // Since 1.1:
  const char* manifest_sha256;
  const char* const* libraries_sha256;  // Of each of its manifest's "libraries", in order.
  uint64_t library_count;
} tenon_plugin_pin;

// Writes the SHA-256 of a file to `report`, in lower-case hexadecimal. Since 1.1. [any-thread]
TENON_EXPORT tenon_status tenon_file_sha256(const char* path, const tenon_sink* report,
                                            const tenon_sink* errors);

// A plugin that is linked into the application.
typedef struct tenon_linked_plugin {
  uint32_t struct_size;
  const char* manifest;  // The JSON text. Its "library" is not used.
  tenon_status (*entry)(const tenon_host* host, const tenon_plugin** out, const tenon_sink* errors);
} tenon_linked_plugin;

// Resource limits for a model. Exceeding one gives TENON_INVALID, with the field's name in the
// message. A field that is 0 has its default.
typedef struct tenon_limits {
  uint32_t struct_size;
  uint64_t nodes;         // Nodes in a model, including subgraphs. Default 500,000.
  uint64_t nesting;       // Depth of nested If and Loop. Default 16, at most 24.
  uint64_t tensor_bytes;  // Size of any tensor not stored in the model's files. Default 2 GiB.
  uint64_t folded_bytes;  // Constants computed by one import or one session. Default 2 GiB.
  // The sum of a session's or trainer's arenas, packed and folded weights, state and outputs, on
  // all devices. The model's files and the caller's buffers do not count. No limit by default.
  // Since 1.1.
  uint64_t memory_bytes;
} tenon_limits;

typedef struct tenon_runtime_options {
  uint32_t struct_size;
  uint32_t threads;  // Includes the calling thread. 0: one per core that this process may use.
  uint32_t plugin_path_count;
  uint32_t plugin_option_count;
  const char* const* plugin_paths;  // Searched before TENON_PLUGIN_PATH and the installed folder.
  const tenon_plugin_option* const* plugin_options;
  // Kept until the last handle made from the runtime is released. May be NULL. [any-thread]
  void (*log)(void* log_self, tenon_log_level level, const char* message);
  void* log_self;
  uint32_t pin_count;
  uint32_t linked_plugin_count;
  const tenon_plugin_pin* const* pins;               // If one is not met, creation fails.
  const tenon_linked_plugin* const* linked_plugins;  // Found before any others.
  const tenon_limits* limits;                        // May be NULL.
} tenon_runtime_options;

// Reads the plugin manifests and starts the threads. A plugin's library is loaded when it is first
// needed. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_create(const tenon_runtime_options* options,
                                               tenon_runtime** out, const tenon_sink* errors);
TENON_EXPORT void tenon_runtime_release(tenon_runtime* runtime);

// Writes a JSON object to `report`: the folders searched and the plugins found, with whether each
// can run on this machine and whether it is loaded. Loads no plugin. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_describe_plugins(tenon_runtime* runtime,
                                                         const tenon_sink* report,
                                                         const tenon_sink* errors);

// Loads a plugin now, if it is not loaded. The error does not repeat its name. [any-thread]
TENON_EXPORT tenon_status tenon_runtime_load_plugin(tenon_runtime* runtime, const char* name,
                                                    const tenon_sink* errors);

typedef struct tenon_load_options {
  uint32_t struct_size;
  const char* signature;  // One of the file's named entry points. NULL: its main one.
} tenon_load_options;

// Loads a model file, whose format is detected from its contents. A file over 1 MiB is
// memory-mapped. If that is then written or truncated, calls that use the model fail with
// TENON_FAILED; renaming another file over it is harmless. To survive truncation, tenon installs a
// SIGBUS handler, which passes other faults to the handler that it replaced. `options` may be NULL.
// [any-thread]
TENON_EXPORT tenon_status tenon_model_load(tenon_runtime* runtime, const char* path,
                                           const tenon_load_options* options, tenon_model** out,
                                           const tenon_sink* errors);

// Loads a model from the bytes of its file, which must be 16-byte aligned and have no external
// data. They are not copied: keep them unchanged until the model, and every handle made from it,
// has been released. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_model_load_memory(tenon_runtime* runtime, const void* data,
                                                  uint64_t size, const tenon_load_options* options,
                                                  tenon_model** out, const tenon_sink* errors);

// Starts an empty graph. [any-thread]
TENON_EXPORT tenon_status tenon_builder_create(const tenon_builder** out, const tenon_sink* errors);
TENON_EXPORT void tenon_builder_release(const tenon_builder* builder);

// Creates a model from a snapshot of a builder from tenon_builder_create. The caller still owns the
// builder. [one-at-a-time for the builder]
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
  const tenon_value* const* states;  // The model's own state, which the caller never binds.
} tenon_signature;

// The result belongs to the handle, and is valid until that is released. [any-thread]
TENON_EXPORT const tenon_signature* tenon_model_signature(const tenon_model* model);

// Returns an item of the model's metadata, such as a key of a GGUF file, or NULL if there is none.
// A string is followed by a NUL. The result belongs to the handle, and is valid until that is
// released. Since 1.1. [any-thread]
TENON_EXPORT const tenon_attribute* tenon_model_metadata(const tenon_model* model, const char* key);

// Fixes an input's dynamic dimensions for a whole session; TENON_OPEN_DIM leaves one dynamic.
// With "heft", or a backend for fixed shapes, a session that has a dynamic input which is not
// listed places its nodes when it runs, once for each set of shapes.
typedef struct tenon_input_shape {
  uint32_t struct_size;
  uint32_t rank;
  const char* name;
  const int64_t* dims;
} tenon_input_shape;

// Feeds an output back to an input, so that each run reads the previous run's result. After
// creation or a reset the input is whatever is bound to it, or else zeros. For the zeros, a dynamic
// dimension along which the output grows starts at 0, and any other at 1 or as `shapes` says. An
// output that only appends to its input, such as a KV cache, grows in place.
typedef struct tenon_feed {
  uint32_t struct_size;
  const char* output;
  const char* input;
} tenon_feed;

// Makes the feeds of a causal decoder, whose batch is 1, into a key-value cache of fixed capacity.
// The cache is written in place, in the memory of the backend that uses it, and shapes then depend
// only on the number of tokens in a run. The session gains inputs of type int64, after the model's:
// - "cache_length" [1]: how many positions of the cache are valid. A run writes its tokens after
//   them, so a smaller length cuts the cache back. A failed run changes nothing before the length.
// - "logits_rows" [n], if `logits` is set: the tokens of this run for which it is computed.
// A run's tokens may be padded on the right. If the model is not such a decoder, creating the
// session fails with TENON_UNSUPPORTED. Since 1.1.
typedef struct tenon_cache_options {
  uint32_t struct_size;
  // How keys and values are stored. 0: as float16 if the model's weights are 16-bit or quantised,
  // and otherwise as in the model.
  tenon_element element;
  uint64_t capacity;   // In positions.
  const char* mask;    // The input that masks padding, which then needs no binding. May be NULL.
  const char* logits;  // An output of shape [1, tokens, n]. May be NULL.
} tenon_cache_options;

// Offers the matching nodes to `backend` first, and then to the others in order. A backend that the
// session does not list is added last. Set exactly one of `op` and `nodes`. A rule for nodes
// overrides one for an operator, and a later rule overrides an earlier one of the same kind.
typedef struct tenon_placement_rule {
  uint32_t struct_size;
  const char* op;     // An operator's name, such as "Conv".
  const char* nodes;  // A pattern for node names, where * is any text and ? any one character.
  const char* backend;
} tenon_placement_rule;

// Declares that an input or output will be bound to a tenon_device_buffer of this backend.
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

// One output of a kernel (`found`), and the checker's result for the same inputs (`expected`).
typedef struct tenon_checked_output {
  uint32_t struct_size;
  uint32_t node_count;  // How many nodes the kernel runs.
  const char* node;     // The node that produces the output.
  const char* detail;   // The kernel's operators, as "Conv+Relu".
  const char* backend;
  const tenon_host_tensor* found;
  const tenon_host_tensor* expected;  // NULL if the kernel could not be checked.
  const char* reason;                 // Why `expected` is NULL.
} tenon_checked_output;

// Checks each kernel by running its nodes again on other backends. Slow: kernels run one by one.
typedef struct tenon_checker {
  uint32_t struct_size;
  uint32_t backend_count;
  const char* const* backends;
  uint32_t splits_regions;  // Nonzero: run and check each layer of a claimed subgraph separately.
  void* self;
  // Kept for as long as the session. Must not call into it. [one-at-a-time]
  void (*on_output)(void* self, const tenon_checked_output* output);
} tenon_checker;

typedef struct tenon_session_options {
  uint32_t struct_size;
  uint32_t backend_count;  // 0: "cpu", then "reference", skipping one that is not installed.
  const char* const* backends;
  const char* scheduler;  // NULL or "ordered"; "heft".
  const char* executor;   // NULL or "linear"; "dataflow" or "parallel".
  const char* planner;    // NULL or "best"; "wic", "first_fit" or "bump".
  uint32_t strict;        // Nonzero: fail if a node would fall back from its first backend.
  uint32_t shape_count;
  // An input with a default is a constant of the session, unless it is listed here.
  const tenon_input_shape* const* shapes;
  uint32_t unoptimized;  // Nonzero: skip constant folding, fusion and layout passes.
  uint32_t feed_count;
  const tenon_feed* const* feeds;
  uint32_t rule_count;
  uint32_t device_port_count;
  const tenon_placement_rule* const* rules;
  const tenon_device_port* const* device_ports;
  // The path of a cost table from tenon_profile. An unreadable file is an error. If there is no
  // table, or it is for other devices, "heft" logs a warning and keeps the "ordered" placement.
  const char* costs;
  // Memory to use as the host arena, for intermediate tensors and scratch. It should be 64-byte
  // aligned, and must outlive the session. If it is too small, the error is TENON_INVALID and gives
  // the size needed. May be NULL.
  void* arena;
  uint64_t arena_size;
  uint64_t time_limit_ms;        // Nonzero: cancels a run, or constant folding, that takes longer.
  const tenon_checker* checker;  // May be NULL.
  // Nonzero: log nodes that backends decline as information and not as warnings, for a caller that
  // reports them itself from tenon_explain. Since 1.1.
  uint64_t quiet_fallbacks;
  const tenon_cache_options* cache;  // May be NULL. Since 1.1.
} tenon_session_options;

// Optimises the graph, assigns its nodes to backends and creates their kernels. If some nodes have
// no backend, the error lists them all. `options` may be NULL. [any-thread]
TENON_EXPORT tenon_status tenon_session_create(tenon_model* model,
                                               const tenon_session_options* options,
                                               tenon_session** out, const tenon_sink* errors);
TENON_EXPORT void tenon_session_release(tenon_session* session);

// As tenon_model_signature, with the session's shapes applied. [any-thread]
TENON_EXPORT const tenon_signature* tenon_session_signature(const tenon_session* session);

// Whether the session compiles its graph again for each new set of input shapes, as it does for a
// backend that takes only fixed shapes. The caller should then use few. Since 1.1. [any-thread]
TENON_EXPORT int32_t tenon_session_compiles_per_shape(const tenon_session* session);

// Resets the model's state and the fed inputs to their initial values. Accepts NULL. [any-thread]
TENON_EXPORT void tenon_session_reset(tenon_session* session);

// Makes an empty set of bindings. A session may have any number. [any-thread]
TENON_EXPORT tenon_status tenon_bindings_create(tenon_session* session, tenon_bindings** out,
                                                const tenon_sink* errors);
TENON_EXPORT void tenon_bindings_release(tenon_bindings* bindings);

// Binds an input to the caller's memory, which later runs read in place and never write. It must
// stay valid during those runs. The type is copied. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_input(tenon_bindings* bindings, uint32_t index,
                                                   const tenon_host_tensor* tensor,
                                                   const tenon_sink* errors);

// Binds an output to the caller's memory, which may be larger than needed but must not overlap
// another binding. `type` is not read. An output that is not bound, or is bound to NULL data, goes
// to memory that the bindings own. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_output(tenon_bindings* bindings, uint32_t index,
                                                    const tenon_host_tensor* tensor,
                                                    const tenon_sink* errors);

typedef struct tenon_device_buffer_args {
  uint32_t struct_size;
  const char* backend;
  uint64_t size;
} tenon_device_buffer_args;

// Allocates a backend's device memory for one dense tensor. Any session of the runtime can use it.
// Returns TENON_UNSUPPORTED if the backend has no device memory to share. [any-thread]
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

// Bind an input or output that the session lists in `device_ports`. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_device_input(tenon_bindings* bindings, uint32_t index,
                                                          const tenon_device_tensor* tensor,
                                                          const tenon_sink* errors);
TENON_EXPORT tenon_status tenon_bindings_set_device_output(tenon_bindings* bindings, uint32_t index,
                                                           const tenon_device_tensor* tensor,
                                                           const tenon_sink* errors);

// Returns an output of the last run. `*out` is valid until the bindings are next run, changed or
// released. For a fed output that is not bound, this call copies out the session's current state.
// For a device port it returns only the type. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_get_output(tenon_bindings* bindings, uint32_t index,
                                                    const tenon_host_tensor** out,
                                                    const tenon_sink* errors);

// Takes over the memory of an output that is not bound. The data that tenon_bindings_get_output
// returned then stays valid until `*out` is released, which keeps nothing else alive. The next run
// allocates new memory for that output. Since 1.1. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_take_output(tenon_bindings* bindings, uint32_t index,
                                                     tenon_output_memory** out,
                                                     const tenon_sink* errors);
TENON_EXPORT void tenon_output_memory_release(tenon_output_memory* memory);

// Runs inference, and returns when the outputs are written. New input shapes are planned first; the
// last eight plans are cached, and a run with a cached plan allocates nothing. A failed run leaves
// the state unchanged. Runs of one session are serialised, and different sessions run in parallel.
// [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_run(tenon_bindings* bindings, const tenon_sink* errors);

typedef struct tenon_completion {
  uint32_t struct_size;
  void* self;
  // Called once when the run ends, on the session's thread; `message` is "" on success. It may use,
  // run or release the bindings, but must not wait for a run of this session. If it releases the
  // last handle that keeps the runtime alive, the runtime is destroyed on that thread, and nothing
  // can wait for that. May be NULL.
  void (*done)(void* self, tenon_status status, const char* message);
} tenon_completion;

// Queues a run and returns. A session executes queued runs in order. Until the run ends, the
// bindings accept only tenon_wait, tenon_cancel and release, which cancels and waits. If this call
// fails, `done` is not called. `completion` may be NULL. [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_run_async(tenon_bindings* bindings,
                                          const tenon_completion* completion,
                                          const tenon_sink* errors);

// Blocks until the bindings' asynchronous runs and their `done` callbacks have finished, and
// returns the result of the last run. [any-thread]
TENON_EXPORT tenon_status tenon_wait(tenon_bindings* bindings, const tenon_sink* errors);

// Asks the current run, synchronous or not, to stop with TENON_CANCELLED before its next kernel.
// Does nothing if there is no run. Accepts NULL. [any-thread]
TENON_EXPORT void tenon_cancel(tenon_bindings* bindings);

typedef uint32_t tenon_event_kind;  // Later versions may add kinds.
enum { TENON_EVENT_KERNEL = 0, TENON_EVENT_TRANSFER = 1 };

// A kernel or a copy that has finished.
typedef struct tenon_event {
  uint32_t struct_size;
  tenon_event_kind kind;
  const char* name;     // The name of the kernel's first node, or of the copied value.
  const char* detail;   // A kernel's operators, as "Conv+Relu"; a transfer's ends, as "a -> b".
  const char* backend;  // "core" for what the core does itself.
  uint64_t bytes;       // The size of its outputs.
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

// Reports each step of later runs to a copy of `observer`; NULL turns that off. An observed run
// waits after each queued kernel, so that the event has its time on the device. [one-at-a-time]
TENON_EXPORT tenon_status tenon_bindings_set_observer(tenon_bindings* bindings,
                                                      const tenon_observer* observer,
                                                      const tenon_sink* errors);

typedef struct tenon_profile_options {
  uint32_t struct_size;
  uint32_t runs;  // The maximum number of timed runs per backend. 0: the default.
} tenon_profile_options;

// Times the model's operators and copies on each of the session's backends, using the bound inputs.
// Writes a cost table to `report`, merged with the still valid parts of the session's table. The
// session is unchanged. `options` may be NULL. [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_profile(tenon_bindings* bindings,
                                        const tenon_profile_options* options,
                                        const tenon_sink* report, const tenon_sink* errors);

// Plans for the bound inputs without running, and writes a JSON object to `report`: each node's
// backend and why, the copies, and the memory use. An input with a static shape need not be bound.
// [one-at-a-time for the bindings]
TENON_EXPORT tenon_status tenon_explain(tenon_bindings* bindings, const tenon_sink* report,
                                        const tenon_sink* errors);

#endif
