schema_header = custom_target('tflite-schema',
  input: 'schema.fbs',
  output: 'schema_generated.h',
  command: [find_program('flatc'), '--cpp', '--scoped-enums', '-o', '@OUTDIR@', '@INPUT@'],
)
# A system header, so that neither warnings nor linters look into it.
schema_dep = declare_dependency(
  sources: schema_header,
  compile_args: ['-isystem' + meson.current_build_dir()],
)
flatbuffers_dep = dependency('flatbuffers', include_type: 'system')

plugin_sources = files(
  'convolution.cpp',
  'elementwise.cpp',
  'image.cpp',
  'importer.cpp',
  'indexing.cpp',
  'matrix.cpp',
  'model_file.cpp',
  'operation.cpp',
  'reduction.cpp',
  'resize.cpp',
  'shape.cpp',
  'tensors.cpp',
)
# Reading needs only the headers, so the plugin links to nothing.
plugin_deps = [schema_dep, flatbuffers_dep.partial_dependency(compile_args: true, includes: true)]
