plugin_entry = files('importer.cpp')
plugin_sources = files(
  'format/model_file.cpp',
  'format/tensor_types.cpp',
  'import/decoder.cpp',
  'import/hyperparameters.cpp',
  'import/layers.cpp',
)
plugin_deps = []
