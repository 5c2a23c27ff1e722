// The one symbol that a plugin exports, and the table that the host gives it in return.
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H

#include <tenon/types.h>

typedef struct tenon_parallel_for_args {
  uint32_t struct_size;
  uint64_t count;
  void* self;
  // Called once for each index below `count`, in any order, on any thread. `worker` is below the
  // host's `worker_count`, and no two running tasks of one parallel_for have the same.
  void (*task)(void* self, uint64_t index, uint32_t worker);
} tenon_parallel_for_args;

// Owned by the host. It stays valid until the plugin instance that received it is destroyed.
typedef struct tenon_host {
  uint32_t struct_size;
  uint32_t abi_min;  // The host runs plugins built for these versions, inclusive.
  uint32_t abi_max;
  uint32_t worker_count;
  void* self;
  // Hands a line to the application's log. [any-thread]
  void (*log)(void* self, tenon_log_level level, const char* message);
  // Runs the tasks on the runtime's threads and the caller's, and returns when all have ended.
  // Allocates nothing. [any-thread, also from inside a task]
  void (*parallel_for)(void* self, const tenon_parallel_for_args* args);
  // The table of an optional feature with an id such as "vendor.feature/1", or NULL. The host
  // owns it, for as long as this table. [any-thread]
  const void* (*get_extension)(void* self, const char* id);
} tenon_host;

typedef struct tenon_option {
  uint32_t struct_size;
  const char* name;
  const char* value;  // A string as it is; a number or a boolean as JSON spells it.
} tenon_option;

typedef struct tenon_instance_args {
  uint32_t struct_size;
  uint32_t option_count;
  const tenon_option* const* options;  // Every option of the manifest, as the user set it.
  const tenon_host* host;              // May be kept.
} tenon_instance_args;

// Owned by the plugin, in static storage.
typedef struct tenon_plugin {
  uint32_t struct_size;
  uint32_t abi_version;  // TENON_ABI_VERSION, as the plugin was compiled.
  // Makes the plugin's state for one runtime; a process may have several. The host hands `*out` to
  // `destroy`, once. NULL: the plugin has no state. [any-thread]
  tenon_status (*create)(const tenon_instance_args* args, void** out, const tenon_sink* errors);
  // Called after everything made from `instance` is gone. Joins the plugin's threads before it
  // returns. The library stays mapped. May be NULL. [any-thread]
  void (*destroy)(void* instance);
  // As the host's entry of this name; `instance` owns the table. May be NULL. [any-thread]
  const void* (*get_extension)(void* instance, const char* id);
  const struct tenon_backend* backend;    // Set when the manifest's kind is "backend".
  const struct tenon_importer* importer;  // Set when it is "importer".
} tenon_plugin;

// Defined by every plugin. Gives its descriptor, or refuses this host. Called once per runtime,
// before any other entry. A static build defines this name as a macro, to give it a prefix.
// [any-thread]
TENON_EXPORT tenon_status tenon_plugin_entry(const tenon_host* host, const tenon_plugin** out,
                                             const tenon_sink* errors);

#endif
