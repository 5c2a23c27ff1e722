train_sources = []
train_deps = []
subdir('gradients')
subdir('files')
train_sources += files(
  'api.cpp',
  'batch_graph.cpp',
  'batch_plan.cpp',
  'batch_rules.cpp',
  'weight_init.cpp',
  'caller_batch.cpp',
  'layers.cpp',
  'loss.cpp',
  'new_head.cpp',
  'optimizer.cpp',
  'rebatch.cpp',
  'step.cpp',
  'step_graph.cpp',
  'step_report.cpp',
  'trainable_model.cpp',
  'trainer.cpp',
)

train_objects = static_library('tenon-train-core', train_sources,
  dependencies: [core_deps, train_deps],
  kwargs: core_settings,
)

# libtenon exports only its C API, so this library links what it uses of the core's code itself.
libtenon_train = shared_library('tenon-train',
  link_whole: train_objects,
  link_with: [libtenon, core_objects],
  dependencies: [core_deps, train_deps],
  link_args: core_link_args + ordinary_link_args + '-Wl,--gc-sections',
  link_depends: core_exports,
  soversion: 1,
  install: true,
  install_dir: library_dir,
  install_tag: 'runtime',
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN',
)

train_dep = declare_dependency(link_with: libtenon_train, dependencies: tenon_dep)
train_internals_dep = declare_dependency(
  link_with: train_objects,
  dependencies: [core_internals_dep, train_deps],
)
