// Stands between the host and the backend under test, as a plugin that is linked in.
#pragma once

#include <mutex>

#include "conform/argument_copier.hpp"
#include "conform/guarded_run.hpp"

namespace tenon::cli::conform {

/// What a child process leaves for its parent, in memory that they share.
struct CrashInfo {
  const char* entry = nullptr;  ///< The plugin's that is running. It is in static storage.
  char fault[120] = {};         ///< Of an access that a fence stopped.
};

/// How the plugin is called. Changed only while no call is running.
struct CallMode {
  bool guards_operands = false;
  bool works_in_place = false;
  uint32_t struct_growth = 0;
  bool poisons_arguments = false;  ///< Overwrites what was lent, once the call has returned.
};

/// One for the process, since an entry point has no argument to find it by.
struct Proxy {
  static Proxy& get();
  static tenon_status entry(const tenon_host* host, const tenon_plugin** out,
                            const tenon_sink* errors);

  /// Opens a library that a runtime has loaded, and reports its faults in `words` from now on.
  Status attach(const std::string& library, CrashInfo& info);
  /// Asks the instance that was made last.
  const void* extension(const char* id) const;
  void note(Fault found);

  CallMode mode;
  std::optional<Fault> fault;  ///< The first that has been seen.
  bool may_work_in_place = false;
  Copies poisoned;
  std::mutex mutex;  ///< Guards those three.

  CrashInfo* crash_info = nullptr;
  decltype(&tenon_plugin_entry) real_entry = nullptr;
  tenon_plugin plugin{};
  tenon_backend backend{};
  void* last_instance = nullptr;
};

}  // namespace tenon::cli::conform
