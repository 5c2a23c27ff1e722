core_sources += files(
  'packer.cpp',
  'strategies.cpp',
)
