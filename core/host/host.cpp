#include "host/host.hpp"

#include "base/abi.hpp"

namespace tenon::core {

Host::Host(size_t threads, Log log)
    : pool_(threads),
      log_(log),
      // Accept later minor versions: a plugin's manifest says which hosts it needs.
      table_{TENON_SIZED(tenon_host), .abi_min = TENON_MAKE_ABI(1, 0),
             .abi_max = TENON_MAKE_ABI(1, 0xffff), .worker_count = count_of(pool_), .self = this} {
  table_.log = [](void* self, tenon_log_level level, const char* message) {
    static_cast<Host*>(self)->log_(level, message);
  };
  table_.parallel_for = [](void* self, const tenon_parallel_for_args* args) {
    static_cast<Host*>(self)->pool_.parallel_for(args->count, args->task, args->self);
  };
  table_.get_extension = [](void*, const char*) -> const void* { return nullptr; };
}

}  // namespace tenon::core
