core_sources += files(
  'groups.cpp',
  'placed_graph.cpp',
  'placement.cpp',
  'placement_check.cpp',
  'pass_pipeline.cpp',
  'regions.cpp',
  'rules.cpp',
  'weight_casts.cpp',
)
