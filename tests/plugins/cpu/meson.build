cpu_test_sources = files(
  'arithmetic_test.cpp',
  'attention_test.cpp',
  'compare.cpp',
  'dynamic_quantization_test.cpp',
  'formulas_test.cpp',
  'fusion_test.cpp',
  'narrow_weights_test.cpp',
  'quantized_test.cpp',
  'recurrent_test.cpp',
  'spatial_test.cpp',
  'training_ops_gradients_test.cpp',
  'training_ops_steps_test.cpp',
)
