core_sources += files(
  'backend_context.cpp',
  'backend_memory.cpp',
  'discovery.cpp',
  'library.cpp',
  'manifest.cpp',
  'plugin.cpp',
  'registry.cpp',
)
