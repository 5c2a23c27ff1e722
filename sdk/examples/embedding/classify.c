// Runs a model on the raw bytes of its one input: classify MODEL < INPUT > OUTPUT
#include <stdio.h>
#include <tenon/tenon.h>

static _Alignas(64) char model_bytes[1 << 22], input_bytes[1 << 20], arena[1 << 22];

static void show(void* self, const char* text) { fprintf(self, "%s\n", text); }
static void show_log(void* self, tenon_log_level level, const char* text) {
  if (level >= TENON_LOG_INFO) show(self, text);
}

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) return show(stderr, "usage: classify MODEL < INPUT > OUTPUT"), 2;
  const size_t model_size = fread(model_bytes, 1, sizeof model_bytes, file);
  fclose(file);

  const tenon_sink errors = {TENON_SIZED(tenon_sink), stderr, show};
  const tenon_runtime_options logged = {TENON_SIZED(tenon_runtime_options), .log = show_log,
                                        .log_self = stderr};
  const tenon_session_options placed = {TENON_SIZED(tenon_session_options), .arena = arena,
                                        .arena_size = sizeof arena};
  tenon_runtime* runtime = NULL;
  tenon_model* model = NULL;
  tenon_session* session = NULL;
  tenon_bindings* bindings = NULL;
  const tenon_host_tensor* output = NULL;
  int failed = tenon_runtime_create(&logged, &runtime, &errors) ||
               tenon_model_load_memory(runtime, model_bytes, model_size, NULL, &model, &errors) ||
               tenon_session_create(model, &placed, &session, &errors) ||
               tenon_bindings_create(session, &bindings, &errors);
  if (!failed) {
    tenon_tensor_type type = *tenon_session_signature(session)->inputs[0]->type;
    int64_t dims[8] = {0};  // Dynamic dimensions, such as the batch, are set to 1.
    for (int i = 0; i < type.rank && i < 8; ++i) dims[i] = type.dims[i] < 0 ? 1 : type.dims[i];
    if (type.rank <= 8) type.dims = dims;
    const tenon_host_tensor input = {TENON_SIZED(tenon_host_tensor), &type, input_bytes,
                                     fread(input_bytes, 1, sizeof input_bytes, stdin)};
    failed = tenon_bindings_set_input(bindings, 0, &input, &errors) ||
             tenon_run(bindings, &errors) ||
             tenon_bindings_get_output(bindings, 0, &output, &errors);
  }
  if (!failed) fwrite(output->data, 1, output->size, stdout);
  tenon_bindings_release(bindings);
  tenon_session_release(session);
  tenon_model_release(model);
  tenon_runtime_release(runtime);
  return failed;
}
