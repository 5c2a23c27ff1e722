core_sources += files(
  'bindings.cpp',
  'device_buffer.cpp',
  'model.cpp',
  'profile.cpp',
  'runtime.cpp',
  'session.cpp',
  'session_options.cpp',
)
