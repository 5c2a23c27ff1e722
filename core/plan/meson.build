core_sources += files(
  'arena_plan.cpp',
  'liveness.cpp',
  'plan.cpp',
  'task_graph.cpp',
)
