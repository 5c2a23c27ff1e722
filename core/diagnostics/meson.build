core_sources += files(
  'events.cpp',
  'explain.cpp',
  'explain_memory.cpp',
  'reports.cpp',
  'timing_samples.cpp',
)
