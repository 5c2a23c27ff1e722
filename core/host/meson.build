core_sources += files(
  'builder_table.cpp',
  'foreign.cpp',
  'host.cpp',
  'import.cpp',
  'metadata.cpp',
  'parameter_store.cpp',
  'plugin_operators.cpp',
)
