core_sources += files(
  'control.cpp',
  'deferred.cpp',
  'engine.cpp',
  'host_tensor.cpp',
  'late_outputs.cpp',
  'linear.cpp',
  'planned.cpp',
  'staged.cpp',
)
