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

void tenon_session_reset(tenon_session* session) {
  if (session) session->object->reset();
}

tenon_status tenon_bindings_create(tenon_session* session, tenon_bindings** out,
                                   const tenon_sink* errors) {
  return entry(session && out, errors,
               [&] { return hand_over(Bindings::create(session->object), out); });
}

void tenon_bindings_release(tenon_bindings* bindings) { delete bindings; }

tenon_status tenon_bindings_set_input(tenon_bindings* bindings, uint32_t index,
                                      const tenon_host_tensor* tensor, const tenon_sink* errors) {
  return entry(bindings && tensor, errors,
               [&] { return bindings->object->set_input(index, read_struct(tensor)); });
}

tenon_status tenon_bindings_set_output(tenon_bindings* bindings, uint32_t index,
                                       const tenon_host_tensor* tensor, const tenon_sink* errors) {
  return entry(bindings && tensor, errors,
               [&] { return bindings->object->set_output(index, read_struct(tensor)); });
}

tenon_status tenon_bindings_get_output(tenon_bindings* bindings, uint32_t index,
                                       const tenon_host_tensor** out, const tenon_sink* errors) {
  return entry(bindings && out, errors, [&]() -> Result<> {
    TRY_ASSIGN(*out, bindings->object->get_output(index));
    return {};
  });
}

tenon_status tenon_run(tenon_bindings* bindings, const tenon_sink* errors) {
  return entry(bindings, errors, [&] { return bindings->object->run(); });
}

tenon_status tenon_explain(tenon_bindings* bindings, const tenon_sink* report,
                           const tenon_sink* errors) {
  return entry(bindings && report, errors, [&]() -> Result<> {
    TRY_ASSIGN(const std::string text, bindings->object->explain());
    return write_report(report, text);
  });
}
