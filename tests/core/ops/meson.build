core_test_sources += files(
  'decompositions_test.cpp',
  'layers_test.cpp',
  'one_node.cpp',
  'shapes_test.cpp',
)
