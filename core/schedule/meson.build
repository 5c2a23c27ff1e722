core_sources += files(
  'cost_estimate.cpp',
  'heft.cpp',
  'mixed_placement.cpp',
  'scheduler.cpp',
  'workload.cpp',
)
