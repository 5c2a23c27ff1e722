core_sources += files(
  'groups.cpp',
  'placed_graph.cpp',
  'placement.cpp',
  'placement_check.cpp',
  'prepare.cpp',
  'regions.cpp',
  'rules.cpp',
)
