plugin_entry = files('importer.cpp')
plugin_sources = files(
  'axes.cpp',
  'call.cpp',
  'codes.cpp',
  'control.cpp',
  'draft.cpp',
  'exporter.cpp',
  'formula.cpp',
  'fused.cpp',
  'loop.cpp',
  'operand.cpp',
  'order.cpp',
  'packed_weights.cpp',
  'proto.cpp',
  'qlinear.cpp',
  'resize.cpp',
  'rewriting.cpp',
  'scan.cpp',
  'scope.cpp',
  'sequences.cpp',
  'tensors.cpp',
  'translator.cpp',
  'upgrade.cpp',
)
# protozero is header-only, and has no pkg-config file.
cpp.has_header('protozero/pbf_reader.hpp', required: true)
plugin_deps = []
