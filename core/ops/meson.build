core_sources += files(
  'catalog.cpp',
  'expansion.cpp',
  'infer.cpp',
  'inference.cpp',
  'views.cpp',
)
