core_sources += files(
  'attribute.cpp',
  'builder.cpp',
  'constant.cpp',
  'graph.cpp',
  'printer.cpp',
  'tensor_type.cpp',
  'verifier.cpp',
  'views.cpp',
)
