#include "api/handles.hpp"
#include "api/session_options.hpp"

using namespace tenon::core;

tenon_status tenon_session_create(tenon_model* model, const tenon_session_options* options,
                                  tenon_session** out, const tenon_sink* errors) {
  return entry(model && out, errors, [&]() -> Result<> {
    TRY_ASSIGN(const SessionOptions read, read_options(read_struct(options)));
    return hand_over(Session::create(model->object, read), out);
  });
}

void tenon_session_release(tenon_session* session) { delete session; }

const tenon_signature* tenon_session_signature(const tenon_session* session) {
  return session ? session->object->signature().get() : nullptr;
}

int32_t tenon_session_compiles_per_shape(const tenon_session* session) {
  return session && session->object->compiles_per_shape() ? 1 : 0;
}

void tenon_session_reset(tenon_session* session) {
  if (session) session->object->reset();
}
