core_sources += files(
  'cost_file.cpp',
  'costs.cpp',
  'kernel_kinds.cpp',
)
