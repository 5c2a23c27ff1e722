core_sources += files(
  'control.cpp',
  'dataflow.cpp',
  'deferred.cpp',
  'engine.cpp',
  'host_tensor.cpp',
  'late_outputs.cpp',
  'linear.cpp',
  'parallel.cpp',
  'planned.cpp',
  'ready_tasks.cpp',
  'staged.cpp',
  'task_runner.cpp',
)
