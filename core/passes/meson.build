core_sources += files(
  'axis_rules.cpp',
  'dead_nodes.cpp',
  'decompose.cpp',
  'fix_inputs.cpp',
  'fold.cpp',
  'layout.cpp',
  'qdq.cpp',
  'qdq_parameters.cpp',
  'qdq_targets.cpp',
  'quantized_constants.cpp',
  'quantized_types.cpp',
  'rewriter.cpp',
)
