core_sources += files(
  'builder_table.cpp',
  'foreign.cpp',
  'host.cpp',
  'import.cpp',
  'metadata.cpp',
  'plugin_operators.cpp',
)
