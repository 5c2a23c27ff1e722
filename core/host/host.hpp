#pragma once

#include <tenon/plugin.h>

#include "base/thread_pool.hpp"
#include "ir/views.hpp"

namespace tenon::core {

/// The application's log callback. Messages are dropped if it is null.
struct Log {
  void (*write)(void* self, tenon_log_level level, const char* message) = nullptr;
  void* self = nullptr;

  void operator()(tenon_log_level level, const char* message) const {
    if (write && message) write(self, level, message);
  }
};

/// Implements tenon_host, the services that plugins call: the thread pool and the log.
class Host : NonCopyable {
 public:
  Host(size_t threads, Log log);

  const tenon_host* table() const { return &table_; }
  ThreadPool& pool() { return pool_; }
  const Log& log() const { return log_; }

 private:
  ThreadPool pool_;
  Log log_;
  tenon_host table_;
};

}  // namespace tenon::core
