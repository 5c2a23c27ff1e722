core_sources += files(
  'model.cpp',
  'runtime.cpp',
  'session.cpp',
  'session_options.cpp',
)
