gradient_test_sources = files(
  'cases.cpp',
  'cases/elementwise.cpp',
  'cases/layers.cpp',
  'cases/movements.cpp',
  'cases/networks.cpp',
  'cases/windows.cpp',
  'paths_test.cpp',
  'probe.cpp',
  'rule_names.cpp',
  'rules_test.cpp',
)
