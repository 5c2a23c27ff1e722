#include "session/profile.hpp"

#include "api/handles.hpp"

using namespace tenon::core;

tenon_status tenon_profile(tenon_bindings* bindings, const tenon_profile_options* options,
                           const tenon_sink* report, const tenon_sink* errors) {
  return idle_entry(bindings, report, errors, [&]() -> Result<> {
    TRY_ASSIGN(const BoundInputs inputs, bindings->object->host_inputs());
    return write_report(report,
                        profile(bindings->object->session(), inputs, read_struct(options).runs));
  });
}
