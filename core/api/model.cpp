#include "api/handles.hpp"

using namespace tenon::core;

tenon_status tenon_model_load(tenon_runtime* runtime, const char* path,
                              const tenon_load_options* options, tenon_model** out,
                              const tenon_sink* errors) {
  return entry(runtime && path && out, errors, [&] {
    const auto load = [&](const std::shared_ptr<const MappedFile>& file) {
      return Model::load(runtime->object, file, path, text_or(read_struct(options).signature));
    };
    return hand_over(with_context(MappedFile::open(path).and_then(load), [&] { return path; }),
                     out);
  });
}

tenon_status tenon_model_load_memory(tenon_runtime* runtime, const void* data, uint64_t size,
                                     const tenon_load_options* options, tenon_model** out,
                                     const tenon_sink* errors) {
  return entry(runtime && data && out, errors, [&]() -> Result<> {
    if (reinterpret_cast<uintptr_t>(data) % 16 != 0)
      return invalid("the model's address must be a multiple of 16");
    const auto file = MappedFile::borrow({static_cast<const std::byte*>(data), size});
    return hand_over(
        Model::load(runtime->object, file, "", text_or(read_struct(options).signature)), out);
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

const tenon_attribute* tenon_model_metadata(const tenon_model* model, const char* key) {
  return model && key ? model->object->metadata().find(key) : nullptr;
}
