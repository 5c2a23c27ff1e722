schema_header = custom_target('tflite-schema',
  input: 'schema.fbs',
  output: 'schema_generated.h',
  command: [find_program('flatc'), '--cpp', '--scoped-enums', '-o', '@OUTDIR@', '@INPUT@'],
)
# A system header, so that neither warnings nor linters look into it.
schema_dep = declare_dependency(
  sources: schema_header,
  compile_args: ['-isystem' + meson.current_build_dir(), '-DFLATBUFFERS_LOCALE_INDEPENDENT=0'],
)
flatbuffers_dep = dependency('flatbuffers', include_type: 'system')

plugin_entry = files('importer.cpp')
plugin_sources = files(
  'complex.cpp',
  'control.cpp',
  'conversion.cpp',
  'convolution.cpp',
  'detection.cpp',
  'elementwise.cpp',
  'entry_point.cpp',
  'exporter.cpp',
  'formula.cpp',
  'gathering.cpp',
  'image.cpp',
  'lstm.cpp',
  'matrix.cpp',
  'model_file.cpp',
  'normalization.cpp',
  'operation.cpp',
  'patched_file.cpp',
  'pooling.cpp',
  'reduction.cpp',
  'resize.cpp',
  'rnn.cpp',
  'scattering.cpp',
  'sequence.cpp',
  'shape.cpp',
  'slicing.cpp',
  'sparsity.cpp',
  'subgraphs.cpp',
  'tensor_types.cpp',
  'tensors.cpp',
  'training_defaults.cpp',
  'variables.cpp',
  'weights.cpp',
  'zip_trailer.cpp',
)
# Reading needs only the headers, so the plugin links to nothing. Only parsing numbers in a locale
# of its own, which is switched off above, would need the library.
plugin_deps = [schema_dep, flatbuffers_dep.partial_dependency(compile_args: true, includes: true)]
