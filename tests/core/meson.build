core_test_sources = files(
  'ir_test.cpp',
  'ops/carrying_test.cpp',
  'ops/decompositions_test.cpp',
  'ops/layers_test.cpp',
  'ops/one_node.cpp',
  'ops/operands_test.cpp',
  'ops/shapes_test.cpp',
  'passes_test.cpp',
  'planner_test.cpp',
  'quantization_test.cpp',
  'registry_test.cpp',
)
