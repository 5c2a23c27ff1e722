core_sources += files(
  'strategies.cpp',
)
