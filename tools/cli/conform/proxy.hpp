// A linked-in plugin that intercepts every call from the host to the backend under test.
#pragma once

#include <mutex>

#include "conform/argument_copier.hpp"
#include "conform/guarded_run.hpp"

namespace tenon::cli::conform {

/// Written by the child process to shared memory, so that the parent can explain a crash.
struct CrashInfo {
  const char* entry = nullptr;  ///< The name of the running plugin function; a string literal.
  char fault[120] = {};         ///< The error message for an access that hit a guard page.
};

/// How the plugin is called. Changed only while no call is running.
struct CallMode {
  bool guards_operands = false;
  bool works_in_place = false;
  uint32_t struct_growth = 0;
  bool poisons_arguments = false;  ///< Fills the arguments with garbage after each call returns.
};

/// A singleton, because a plugin's entry point has no user-data argument.
struct Proxy {
  static Proxy& get();
  static tenon_status entry(const tenon_host* host, const tenon_plugin** out,
                            const tenon_sink* errors);

  /// Finds a loaded library's entry point, and installs a SIGSEGV handler that writes to `info`.
  Status attach(const std::string& library, CrashInfo& info);
  /// Calls `get_extension` on the most recently created instance.
  const void* extension(const char* id) const;
  void note(Fault found);

  CallMode mode;
  std::optional<Fault> fault;  ///< The first fault detected.
  bool may_work_in_place = false;
  Copies poisoned;
  std::mutex mutex;  ///< Guards `fault`, `may_work_in_place` and `poisoned`.

  CrashInfo* crash_info = nullptr;
  decltype(&tenon_plugin_entry) real_entry = nullptr;
  tenon_plugin plugin{};
  tenon_backend backend{};
  void* last_instance = nullptr;
};

}  // namespace tenon::cli::conform
