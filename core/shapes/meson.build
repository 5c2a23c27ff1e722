core_sources += files(
  'input_shapes.cpp',
  'shape_flow.cpp',
  'stages.cpp',
)
