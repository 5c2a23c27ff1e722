core_sources += files(
  'engine.cpp',
  'linear.cpp',
)
