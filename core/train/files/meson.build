checkpoint_header = custom_target('checkpoint-schema',
  input: 'checkpoint.fbs',
  output: 'checkpoint_generated.h',
  command: [find_program('flatc'), '--cpp', '-o', '@OUTDIR@', '@INPUT@'],
)
# As in the tflite plugin: a system header, and nothing of FlatBuffers to link.
train_deps += [
  declare_dependency(
    sources: checkpoint_header,
    compile_args: ['-isystem' + meson.current_build_dir(), '-DFLATBUFFERS_LOCALE_INDEPENDENT=0'],
  ),
  dependency('flatbuffers', include_type: 'system').partial_dependency(compile_args: true, includes: true),
  dependency('zlib'),
]

train_sources += files(
  'changes.cpp',
  'checkpoint.cpp',
  'export_files.cpp',
  'model_file.cpp',
  'atomic_file.cpp',
)
