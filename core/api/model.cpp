#include "api/handles.hpp"
#include "ir/printer.hpp"

using namespace tenon::core;

tenon_status tenon_model_load(tenon_runtime* runtime, const char* path,
                              const tenon_load_options* options, tenon_model** out,
                              const tenon_sink* errors) {
  return entry(runtime && path && out, errors, [&] {
    return hand_over(Model::load(runtime->object, path, text_or(read_struct(options).signature)),
                     out);
  });
}

tenon_status tenon_builder_create(const tenon_builder** out, const tenon_sink* errors) {
  return entry(out, errors, [&] {
    *out = (new BuilderTable())->table();
    return Result<>();
  });
}

void tenon_builder_release(const tenon_builder* builder) {
  if (builder) delete &BuilderTable::of(builder->self);
}

tenon_status tenon_model_create(tenon_runtime* runtime, const tenon_builder* builder,
                                tenon_model** out, const tenon_sink* errors) {
  return entry(runtime && builder && out, errors, [&] {
    return hand_over(Model::create(runtime->object, BuilderTable::of(builder->self)), out);
  });
}

void tenon_model_release(tenon_model* model) { delete model; }

const tenon_signature* tenon_model_signature(const tenon_model* model) {
  return model ? model->object->signature().get() : nullptr;
}

tenon_status tenon_model_print(const tenon_model* model, const tenon_sink* report,
                               const tenon_sink* errors) {
  return entry(model && report, errors,
               [&] { return write_report(report, print(model->object->graph())); });
}
