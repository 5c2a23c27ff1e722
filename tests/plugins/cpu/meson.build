cpu_test_sources = files(
  'arithmetic_test.cpp',
  'compare.cpp',
  'fusion_test.cpp',
  'spatial_test.cpp',
)
