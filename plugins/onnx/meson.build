plugin_entry = files('importer.cpp')
plugin_sources = files(
  'export/exporter.cpp',
  'export/proto_writer.cpp',
  'format/node_order.cpp',
  'format/proto.cpp',
  'format/tensors.cpp',
  'import/axes.cpp',
  'import/emitter.cpp',
  'import/graph_importer.cpp',
  'import/node_importer.cpp',
  'import/operand.cpp',
  'import/rewriter.cpp',
  'import/scope.cpp',
  'ops/control_flow.cpp',
  'ops/decoder.cpp',
  'ops/experimental.cpp',
  'ops/fused.cpp',
  'ops/fused_attention.cpp',
  'ops/legacy.cpp',
  'ops/loop.cpp',
  'ops/qlinear.cpp',
  'ops/recent.cpp',
  'ops/resize.cpp',
  'ops/scan.cpp',
  'ops/sequences.cpp',
  'ops/upgrade.cpp',
  'ops/weight_only.cpp',
  'ops/weight_parameters.cpp',
)
# protozero is header-only, and has no pkg-config file.
cpp.has_header('protozero/pbf_reader.hpp', required: true)
plugin_deps = []
