core_sources += files(
  'axis_rules.cpp',
  'dead_nodes.cpp',
  'decompose.cpp',
  'fix_inputs.cpp',
  'fold.cpp',
  'layout.cpp',
  'rewriter.cpp',
)
