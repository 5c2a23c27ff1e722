// The application API from C11: builds y = Relu(x + 1), runs it, and checks the answer.
#include <stdio.h>
#include <string.h>
#include <tenon/tenon.h>

static void print(void* self, const char* text) { fprintf(self, "%s\n", text); }

static tenon_status add_node(const tenon_builder* builder, const char* op,
                             const tenon_value_id* inputs, uint32_t input_count,
                             tenon_value_id* out, const tenon_sink* errors) {
  const tenon_new_value result = {TENON_SIZED(tenon_new_value)};
  const tenon_new_value* const outputs[] = {&result};
  const tenon_new_node node = {
      TENON_SIZED(tenon_new_node), .op = op,          .version = TENON_ONNX_OP_VERSION,
      .input_count = input_count,  .output_count = 1, .inputs = inputs,
      .outputs = outputs};
  return builder->add_node(builder->self, &node, out, errors);
}

int main(void) {
  const tenon_sink errors = {TENON_SIZED(tenon_sink), .self = stderr, .write = print};
  const int64_t dims[] = {3};
  const tenon_tensor_type type = {TENON_SIZED(tenon_tensor_type), .element = TENON_FLOAT32,
                                  .rank = 1, .dims = dims};
  const float ones[] = {1, 1, 1};
  float x[] = {-3, 0, 2};
  float y[] = {-1, -1, -1};
  const tenon_new_value input = {TENON_SIZED(tenon_new_value), .name = "x", .type = &type};
  const tenon_new_value constant = {TENON_SIZED(tenon_new_value), .type = &type, .data = ones,
                                    .size = sizeof ones};
  const tenon_host_tensor in = {TENON_SIZED(tenon_host_tensor), .type = &type, .data = x,
                                .size = sizeof x};
  const tenon_host_tensor out = {TENON_SIZED(tenon_host_tensor), .data = y, .size = sizeof y};

  const tenon_builder* builder = NULL;
  tenon_runtime* runtime = NULL;
  tenon_model* model = NULL;
  tenon_session* session = NULL;
  tenon_bindings* bindings = NULL;
  tenon_value_id values[4];
  const int failed = tenon_builder_create(&builder, &errors) ||
                     builder->add_input(builder->self, &input, &values[0], &errors) ||
                     builder->add_constant(builder->self, &constant, &values[1], &errors) ||
                     add_node(builder, "Add", values, 2, &values[2], &errors) ||
                     add_node(builder, "Relu", &values[2], 1, &values[3], &errors) ||
                     builder->add_output(builder->self, values[3], "y", &errors) ||
                     tenon_runtime_create(NULL, &runtime, &errors) ||
                     tenon_model_create(runtime, builder, &model, &errors) ||
                     tenon_session_create(model, NULL, &session, &errors) ||
                     tenon_bindings_create(session, &bindings, &errors) ||
                     tenon_bindings_set_input(bindings, 0, &in, &errors) ||
                     tenon_bindings_set_output(bindings, 0, &out, &errors) ||
                     tenon_run(bindings, &errors);
  const int is_right = !failed && y[0] == 0 && y[1] == 1 && y[2] == 3 &&
                       strcmp(tenon_model_signature(model)->outputs[0]->name, "y") == 0 &&
                       tenon_run(NULL, NULL) == TENON_INVALID;
  tenon_builder_release(builder);
  tenon_runtime_release(runtime);
  tenon_model_release(model);
  tenon_session_release(session);
  tenon_bindings_release(bindings);
  return is_right ? 0 : 1;
}
