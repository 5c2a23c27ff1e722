plugin_sources = files(
  'draft.cpp',
  'importer.cpp',
  'order.cpp',
  'proto.cpp',
  'resize.cpp',
  'scope.cpp',
  'tensors.cpp',
  'upgrade.cpp',
)
# protozero is header-only, and has no pkg-config file.
cpp.has_header('protozero/pbf_reader.hpp', required: true)
plugin_deps = []
